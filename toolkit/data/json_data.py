"""JSON and JSON Lines: tables in their usual shapes, and the exports of Rasa, LUIS, CLU and Snips."""

import json
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.data.columns import Columns, find_columns, no_header
from bitintent.data.dataset import Row, Span
from bitintent.data.layouts import sentence_rows
from bitintent.data.source import Source

MAX_JSON_BYTES = 100 * 10**6

Items = Iterable[tuple[str, Any]]  # each with its place


def parse_json(source: Source) -> list[tuple[int, Any]]:
    """Each value in the file, with its line. Numbers stay as they are written, since labels are text."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(mapping := dict(pairs)) < len(pairs):
            twice = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise BitintentError(f"{source.name}, from line {line}: one object has the key {twice!r} twice")
        return mapping

    if len(source.data) > MAX_JSON_BYTES:
        raise BitintentError(f"{source.name} is larger than the limit of {MAX_JSON_BYTES // 10**6} MB for JSON")
    decoder = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=unique, strict=False
    )
    text, values, line, start, end = source.text, list[tuple[int, Any]](), 1, 0, 0
    try:
        while True:
            while text[end : end + 1].isspace() or text.startswith("\ufeff", end):
                end += 1
            if end == len(text):
                return values
            line, start = line + text.count("\n", start, end), end
            value, end = decoder.raw_decode(text, start)
            values.append((line, value))
    except json.JSONDecodeError as error:
        raise BitintentError(f"{source.name}, line {error.lineno}: not valid JSON ({error.msg})") from error
    except RecursionError as error:
        raise BitintentError(f"{source.name}, line {line}: nested past the limit of some hundreds of levels") from error


def read_json(source: Source) -> Iterable[Row]:
    values = parse_json(source)
    if len(values) != 1:
        source.note("JSON Lines")
        return _records(source, ((f"{source.name}, line {line}", value) for line, value in values))
    rows = read_product(source, values[0][1])
    if rows is None:
        source.note("JSON")
        return _table(source, values[0][1])
    return rows


def read_product(source: Source, value: Any) -> Iterable[Row] | None:
    """The rows of another product's export, or None if `value` is none."""
    match value:
        case {"rasa_nlu_data": dict(data)}:
            items = list(_numbered(source, data.get("common_examples", [])))
            # Rasa lets an example show entities alone.
            kept = [(place, item) for place, item in items if not isinstance(item, dict) or item.get("intent")]
            if len(kept) < len(items):
                warnings.warn(f"{source.name}: skipped {len(items) - len(kept)} examples with no intent", stacklevel=2)
            form, rows = "Rasa JSON", _utterances(kept)
        case {"luis_schema_version": _, "utterances": list(items)}:
            if value.get("patterns"):
                warnings.warn(f"{source.name}: skipped its patterns, which are not sentences", stacklevel=2)
            form, rows = "a LUIS export", _utterances(_numbered(source, items))
        case {"assets": {"utterances": list(items)}}:
            if tests := sum(isinstance(item, dict) and item.get("dataset") == "Test" for item in items):
                warnings.warn(f"{source.name}: also read the {tests} utterances that are marked Test", stacklevel=2)
            form, rows = "a CLU export", _utterances(_numbered(source, items))
        case {"intents": dict(intents), "language": _}:
            form = "Snips JSON"
            rows = chain.from_iterable(_snips(source, *pair) for pair in intents.items())
        case _:
            return None
    source.note(form)
    return rows


def joined(place: str, phrase: Any) -> str:
    """The text of a phrase that Snips or Dialogflow has cut into pieces at its entities."""
    match phrase:
        case {"data": list(pieces)} if all(isinstance(piece, dict) for piece in pieces):
            return "".join(_cell(place, piece.get("text")) for piece in pieces)
    raise BitintentError(f"{place}: expected a phrase with its pieces under 'data', not {phrase!r:.60}")


def _snips(source: Source, intent: str, entry: Any) -> Iterator[Row]:
    for place, phrase in _numbered(source, entry.get("utterances") if isinstance(entry, dict) else None, f"{intent}, "):
        yield Row(place, joined(place, phrase), intent)


def _utterances(items: Items) -> Iterator[Row]:
    for place, item in items:
        if not isinstance(item, dict):
            raise BitintentError(f"{place}: expected an object with a text and an intent, not {item!r:.60}")
        yield Row(
            place,
            _cell(place, item.get("text")),
            _cell(place, item.get("intent")),
            language=_cell(place, item.get("language")),
        )


def _table(source: Source, value: Any) -> Iterable[Row]:
    match value:
        case {"columns": list(header), "data": list(rows)}:  # pandas's "split"
            return _records(source, _numbered(source, [header, *rows]))
        case dict() if columns := find_columns(source.name, list(value), source.reading):
            parts = {key: part for index, (key, part) in enumerate(value.items()) if index in columns.used}
            if all(isinstance(part, dict) for part in parts.values()):  # pandas's default
                value = [
                    {key: part.get(row) for key, part in parts.items()} for row in dict.fromkeys(chain(*parts.values()))
                ]
            elif all(isinstance(part, list) for part in parts.values()) and len(set(map(len, parts.values()))) == 1:
                value = [dict(zip(parts, cells, strict=True)) for cells in zip(*parts.values(), strict=True)]
            else:
                value = [value]
        case dict() if value and all(
            isinstance(part, list) and all(isinstance(text, str) for text in part) for part in value.values()
        ):
            return (
                Row(place, text, key)
                for key, part in value.items()
                for place, text in _numbered(source, part, f"{key}, ")
            )
        case dict():
            lists = [
                key for key, part in value.items() if isinstance(part, list) and part and not isinstance(part[0], str)
            ]
            if len(lists) != 1:
                raise BitintentError(
                    f"{source.name}: expected one list of examples, but its keys are {list(value)!r:.100}"
                )
            value = value[lists[0]]
    return _records(source, _numbered(source, value))


def _records(source: Source, items: Items) -> Iterator[Row]:
    """Objects by their keys. Lists as a table's rows, which are (text, label) if there is no header."""
    reading, known, table = source.reading, dict[tuple[str, ...], Columns | None](), None
    for place, item in items:
        if isinstance(item, dict):
            keys = tuple(item)
            columns = known[keys] = known.get(keys) or find_columns(place, keys, reading)
            if not columns:
                raise no_header(place, keys, reading)
            text, label, *more = (None if index is None else item[keys[index]] for index in columns.used)
            intent = _cell(place, reading.one_label(place, label) if isinstance(label, list) else label)
            language = item.get("language")
            for each in [*(text if isinstance(text, list) else [text]), *filter(None, more)]:
                yield Row(
                    place,
                    _cell(place, each),
                    intent,
                    _slots(place, item),
                    language=language if isinstance(language, str) else "",
                )
        else:
            cells = [_cell(place, cell) for cell in (item if isinstance(item, list) else [item])]
            table = table or find_columns(place, cells, reading) or (Columns(0, 1, []) if len(cells) <= 2 else None)
            if not table:
                raise no_header(place, cells, reading)
            yield from sentence_rows([(place, cells)], table)


def _slots(place: str, item: dict[str, Any]) -> tuple[Span, ...]:
    spans = []
    for slot in item["slots"] if isinstance(item.get("slots"), list) else ():
        match slot:
            case {"name": str(name), "start": str(start), "end": str(end)} if (start + end).isdecimal():
                spans.append(Span(name, int(start), int(end), _cell(place, slot.get("value")) or None))
            case _:
                raise BitintentError(f"{place}: expected a slot with a name, a start and an end, not {slot!r:.60}")
    return tuple(spans)


def _numbered(source: Source, items: Any, prefix: str = "") -> Items:
    if not isinstance(items, list):
        raise BitintentError(f"{source.name}, {prefix}expected a list of examples, not {items!r:.60}")
    return ((f"{source.name}, {prefix}item {number}", item) for number, item in enumerate(items, 1))


def _cell(place: str, value: Any) -> str:
    if isinstance(value, list | dict):
        raise BitintentError(f"{place}: expected text, not {value!r:.60}")
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else value
