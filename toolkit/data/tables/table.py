"""From a table's cells to rows, with all that its other columns say of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from operator import itemgetter

from bitintent.data.annotations import are_tags, with_brackets, with_tags
from bitintent.data.dataset import Row
from bitintent.data.reading import NO_INTENT, Reading
from bitintent.data.selection import split_named
from bitintent.data.tables.columns import Columns, plain
from bitintent.data.tables.layouts import fill_down, split_lists

# What a spreadsheet shows for a formula that failed, and writes into a CSV.
_ERRORS = frozenset("#N/A #NAME? #REF! #VALUE! #DIV/0! #NUM! #NULL! #SPILL! #CALC! #ERROR!".split())
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@\t\r\n])")
_RULE = re.compile(r" *:?---+:? *")  # under the header of a Markdown table
_LANGUAGE = re.compile(r"[a-z]{2,3}([-_][A-Za-z0-9]{2,4})*")


@dataclass
class Table:
    """The cells under a header, and the place of each row. Rows may differ in length."""

    places: list[str]
    cells: list[list[str]]
    columns: Columns

    def column(self, index: int | None) -> list[str]:
        if index is None:
            return [""] * len(self.cells)
        try:
            return list(map(itemgetter(index), self.cells))
        except IndexError:
            return [cells[index] if index < len(cells) else "" for cells in self.cells]


def table_rows(table: Table, reading: Reading) -> list[Row]:
    """A row for each sentence in the table, however it is laid out."""
    columns = table.columns
    if columns.intents:
        return _without_errors(list(_under_intent_names(table)), reading)
    table = _without_headers(table)
    texts = table.column(columns.text)
    labels = _labels(table, reading)
    # Each column is handled whole, since a table may have millions of rows.
    fields = zip(table.places, texts, labels, repeat(()), repeat(""), _languages(table), _splits(table), strict=False)
    rows: list[Row] = list(map(partial(tuple.__new__, Row), fields))
    rows = _with_slots(rows, table)
    if columns.more:
        rows = list(_with_more_sentences(rows, table))
    if columns.optional("suggested") is not None:
        return _labelled_traffic(_without_errors(rows, reading), reading)
    if columns.verbatim:
        return rows
    if reading.labelled and not all(map(str.strip, set(labels))):
        rows = fill_down(rows, columns, reading)
    if columns.more or not _ERRORS.isdisjoint(texts) or not _ERRORS.isdisjoint(labels):
        rows = _without_errors(rows, reading)
    return split_lists(rows, columns.header[columns.text] if columns.header else "text", reading)


def _without_headers(table: Table) -> Table:
    """Files that were joined end to end repeat their header, and a Markdown table rules a line under it."""
    columns = table.columns
    if not columns.header or columns.verbatim:
        return table
    first = table.column(columns.text if columns.label is None else columns.label)
    suspects = {cell for cell in set(first) if plain(cell) in columns.header or _RULE.fullmatch(cell)} - {""}
    if not suspects:
        return table
    kept = [
        index
        for index, cells in enumerate(table.cells)
        if first[index] not in suspects or not _is_header(cells, columns.header)
    ]
    return Table([table.places[index] for index in kept], [table.cells[index] for index in kept], columns)


def _is_header(cells: Sequence[str], header: list[str]) -> bool:
    is_rule = all(_RULE.fullmatch(cell) for cell in cells if cell.strip())
    return is_rule or sorted(filter(None, map(plain, cells))) == sorted(filter(None, header))


def _labels(table: Table, reading: Reading) -> list[str]:
    """Where the labels are numbers and another column has their names, the names."""
    labels = table.column(table.columns.label)
    named = table.columns.optional("label_name")
    if named is None or reading.options.label_column or not all(label.strip().isdecimal() for label in set(labels)):
        return labels
    return table.column(named)


def _languages(table: Table) -> list[str]:
    index = table.columns.optional("language")
    cells = table.column(index)
    are_codes = index is None or all(_LANGUAGE.fullmatch(cell) for cell in set(cells) - {""})
    return cells if are_codes else table.column(None)


def _splits(table: Table) -> list[str]:
    """A column gives the split if its cells name splits, or if it is `training` and they are true or false."""
    index = table.columns.optional("split")
    if index is None:
        return table.column(None)
    cells = table.column(index)
    if table.columns.header[index] == "training":
        names = {cell: {"true": "train", "false": "test"}.get(cell.strip().lower(), "") for cell in set(cells)}
    else:
        names = {cell: split_named(cell) for cell in set(cells)}
    if 2 * sum(bool(names[cell]) for cell in cells) <= sum(bool(cell.strip()) for cell in cells):
        return table.column(None)
    return [names[cell] or cell.strip() for cell in cells]  # a mistyped name is a split of its own, and is counted


def _with_slots(rows: list[Row], table: Table) -> list[Row]:
    if (index := table.columns.optional("brackets")) is not None:
        return list(map(with_brackets, rows, table.column(index)))
    if (index := table.columns.optional("slots")) is not None:
        tags = [cell.split() for cell in table.column(index)]
        return [
            with_tags(row, row.text.split(), each) if are_tags(each) else row
            for row, each in zip(rows, tags, strict=True)
        ]
    return rows


def _with_more_sentences(rows: list[Row], table: Table) -> Iterator[Row]:
    for row, cells in zip(rows, table.cells, strict=True):
        yield row
        for index in table.columns.more:
            if index < len(cells) and cells[index].strip():
                yield row._replace(text=cells[index], spans=())


def _under_intent_names(table: Table) -> Iterator[Row]:
    intents = table.columns.intents
    for place, cells in zip(table.places, table.cells, strict=True):
        for index, cell in enumerate(cells):
            if cell.strip():
                yield Row(place, cell, intents[index] if index < len(intents) else "")


def _without_errors(rows: list[Row], reading: Reading) -> list[Row]:
    kept = []
    for row in rows:
        if row.text in _ERRORS or row.label in _ERRORS:
            reading.leave_out("rows with a spreadsheet's error, such as #N/A", row.place)
        else:
            kept.append(row)
    return kept


def _labelled_traffic(rows: list[Row], reading: Reading) -> list[Row]:
    """The sheet of traffic that bitintent writes for labelling, whose rows may be labelled in any order or never."""
    kept = []
    for row in rows:
        text = _FORMULA_GUARD.sub("", row.text)
        label = _FORMULA_GUARD.sub("", row.label).strip()
        if label or not reading.labelled:
            kept.append(row._replace(text=text, label=NO_INTENT if label.lower() == "(none)" else label))
        elif text.strip():
            reading.leave_out("rows not yet labelled", row.place)
    return kept
