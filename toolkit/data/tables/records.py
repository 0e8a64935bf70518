"""Tables in JSON, JSON Lines and YAML, in their usual shapes. A chatbot's `intents.json` is one of them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import Any

from bitintent.data.annotations import are_tags, find_words, read_offsets, with_tags
from bitintent.data.dataset import Row
from bitintent.data.documents import Entry
from bitintent.data.reading import NO_EXAMPLES, Reading
from bitintent.data.selection import split_named
from bitintent.data.tables.columns import Columns, find_columns, no_header, plain
from bitintent.data.tables.table import Table, table_rows

_OUT_OF_SCOPE_SPLIT = re.compile(r"oos_(\w+)")  # as in CLINC150's `oos_train`


def read(documents: list[Entry], reading: Reading) -> Iterable[Row]:
    return _whole_file(documents[0], reading) if len(documents) == 1 else read_records(documents, reading)


def _whole_file(document: Entry, reading: Reading) -> Iterable[Row]:
    if not isinstance(document.value, dict):
        return read_records(list(document), reading)
    parts = dict(document.pairs())
    if document.has("columns", "data"):  # pandas's "split" form
        return read_records([document["columns"], *document["data"]], reading)
    if columns := find_columns(document.place, list(parts), reading):
        return read_records(_transposed(document, columns), reading)
    if parts and all(_is_list_of(part.value, str) for part in parts.values()):
        return chain.from_iterable(_sentences_of(part, intent, reading) for intent, part in parts.items())
    tables = {key: part for key, part in parts.items() if part and _is_list_of(part.value, (dict, list))}
    if any(map(split_named, tables)):
        return _splits(tables, reading)
    if isinstance(document["intents"].value, dict):
        return _whole_file(document["intents"], reading)
    if "intents" in tables and not _are_sentences(tables["intents"], reading):
        del tables["intents"]  # it only declares them
    if len(tables) > 1:
        tables = {key: part for key, part in tables.items() if _are_sentences(part, reading)}
    if len(tables) == 1:
        return read_records(list(*tables.values()), reading)
    if parts and all(isinstance(part.value, dict) for part in parts.values()):  # an object for each intent
        named = [Entry({"intent": key} | part.value, part.place, part.source) for key, part in parts.items()]
        return read_records(named, reading)
    raise document.error(f"expected one list of examples, but its keys are {list(parts)!r:.100}")


def _is_list_of(value: Any, kind: type | tuple[type, ...]) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)


def _are_sentences(records: Entry, reading: Reading) -> bool:
    first = records.value[0]
    return isinstance(first, list) or bool(_columns_of(records.place, tuple(first), reading))


def _transposed(document: Entry, columns: Columns) -> list[Entry]:
    """The records of a table that is stored by column, as pandas does. Any other object is one record."""
    used = [list(document.value.values())[index] for index in columns.used]
    if all(isinstance(column, dict) for column in used):
        whole = {key: column for key, column in document.value.items() if isinstance(column, dict)}
        records = [{key: column.get(row) for key, column in whole.items()} for row in dict.fromkeys(chain(*used))]
    elif all(isinstance(column, list) for column in used) and len(set(map(len, used))) == 1:
        lists = {key: part for key, part in document.value.items() if isinstance(part, list)}
        lists = {key: column for key, column in lists.items() if len(column) == len(used[0])}
        records = [dict(zip(lists, cells, strict=True)) for cells in zip(*lists.values(), strict=True)]
    else:
        return [document]
    return list(Entry(records, document.place, document.source))


def _splits(tables: dict[str, Entry], reading: Reading) -> Iterator[Row]:
    for key, records in tables.items():
        outside = _OUT_OF_SCOPE_SPLIT.fullmatch(key)
        name = outside[1] if outside else key
        for row in read_records(list(records), reading):
            label = reading.fallback_label(row.label) if outside else row.label
            yield row._replace(label=label, split=split_named(name) or name)


def _sentences_of(texts: Entry, intent: str, reading: Reading) -> list[Row]:
    if not texts:
        reading.leave_out(NO_EXAMPLES, texts.place)
    return [Row(text.place, text.text, intent) for text in texts]


def read_records(records: list[Entry], reading: Reading) -> Iterator[Row]:
    """Objects are read by their keys. Lists are a table's rows, which are (text, label) if there is no header."""
    known: dict[tuple[str, ...], Columns | None] = {}
    for keys, alike in groupby(records, lambda record: tuple(record.value) if record.has() else None):
        run = list(alike)
        if keys is None:
            yield from _lists(run, reading)
            continue
        columns = known[keys] = known.get(keys) or _columns_of(run[0].place, keys, reading)
        if not columns:
            raise no_header(run[0].place, keys, reading)
        yield from _objects(run, keys, columns, reading)


def _columns_of(place: str, keys: tuple[str, ...], reading: Reading) -> Columns | None:
    """An object that lists several sentences may call its intent `name`."""
    if columns := find_columns(place, keys, reading):
        return columns
    columns = find_columns(place, ["intent" if key == "name" else key for key in keys], reading)
    return columns if columns and plain(keys[columns.text]).endswith("s") else None


def _lists(records: list[Entry], reading: Reading) -> list[Row]:
    cells = [record.texts for record in records]
    columns = find_columns(records[0].place, cells[0], reading)
    if not columns:
        for record, each in zip(records, cells, strict=True):
            if len(each) > 2:
                raise no_header(record.place, each, reading)
    return table_rows(Table([record.place for record in records], cells, columns or Columns(0, 1, [])), reading)


def _objects(records: list[Entry], keys: tuple[str, ...], columns: Columns, reading: Reading) -> Iterator[Row]:
    """Objects with the same keys. Their plain values make a table, and their lists are read here."""
    slots_at = columns.optional("slots")
    table = Table([], [], columns._replace(verbatim=True))
    with_slots = {}
    for record in records:
        values = list(record.value.values())
        cells = [value if isinstance(value, str) else _cell(record[key]) for key, value in record.value.items()]
        if columns.label is not None and not isinstance(values[columns.label], str):
            label = reading.one_label(record.place, record[keys[columns.label]].each())
            cells[columns.label] = label.text if label is not None else ""
        slots = None if slots_at is None else values[slots_at]
        if slots and isinstance(slots, list | dict):
            with_slots[record.place] = record[keys[slots_at or 0]]
        for place, text in _texts(record, keys[columns.text], slots, reading):
            table.places.append(place)
            table.cells.append([*cells[: columns.text], text, *cells[columns.text + 1 :]])
    for row in table_rows(table, reading):
        yield _with_slots(row, with_slots[row.place]) if row.place in with_slots else row


def _cell(entry: Entry) -> str:
    return "" if isinstance(entry.value, list | dict) else entry.text


def _texts(record: Entry, key: str, slots: Any, reading: Reading) -> list[tuple[str, str]]:
    """The place and text of each sentence under `key`. A list holds sentences, unless it holds one's tokens."""
    entry = record[key]
    if not isinstance(entry.value, list):
        return [(record.place, entry.text)]
    if plain(key) == "tokens" or (isinstance(slots, list) and are_tags(slots)):
        return [(record.place, " ".join(entry.texts))]
    if not entry:
        reading.leave_out(NO_EXAMPLES, record.place)
    return [(item.place, item["text"].text if item.has("text") else item.text) for item in entry]


def _with_slots(row: Row, slots: Entry) -> Row:
    """Slots may be tags, objects with offsets, spaCy's [start, end, name], or each name with its words."""
    if slots.has():
        return row._replace(spans=tuple(find_words(row.text, slots)))
    if are_tags(slots.value):
        return with_tags(row, row.text.split(), slots.value)
    if _is_list_of(slots.value, list):
        keyed = [dict(zip(("start", "end", "name"), slot, strict=False)) for slot in slots.value]
        slots = Entry(keyed, slots.place, slots.source)
    return row._replace(spans=read_offsets(row.text, slots)) if _is_list_of(slots.value, dict) else row
