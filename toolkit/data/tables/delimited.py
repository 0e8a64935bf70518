"""CSV and TSV, with any common separator. Sentences that need no labels may also be plain lines."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row
from bitintent.data.reading import MAX_BYTES, MAX_ROWS
from bitintent.data.source import Source
from bitintent.data.tables.columns import (
    HEADER_LINES,
    SAMPLE_ROWS,
    Columns,
    find_columns,
    find_header,
    guess_columns,
    no_header,
)
from bitintent.data.tables.table import Table, table_rows

SUFFIXES = (".csv", ".tsv")
_SEPARATORS = "\t|;,"  # the least likely in a sentence comes first
_NAME = re.compile(r"\d\d?|[^\W\d][^\s,;!?]*( \w+){0,3}(?<!\.)")  # what a label looks like


def read(source: Source) -> Iterable[Row]:
    csv.field_size_limit(MAX_BYTES)
    reading = source.reading
    is_table = reading.labelled or source.suffix in SUFFIXES
    opening = source.text.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
    find = find_header if is_table else find_columns
    for index, line in enumerate(opening[: HEADER_LINES if is_table else 1]):
        for separator in _likeliest(line):
            if columns := find(f"{source.name}, line {index + 1}", _split(line, separator), reading):
                source.note("a table")
                _count_rows_above(source, opening[:index], separator)
                return _read_table(source, index + bool(columns.header), separator, columns)

    filled = [line for line in opening if line.strip()]
    if is_table and filled:
        for separator in _likeliest(filled[0]):
            if columns := guess_columns([_split(line, separator) for line in filled], reading):
                source.note("a table with no header")
                return _read_table(source, 0, separator, columns)
    if not reading.labelled:
        source.note("plain lines")
        return (Row(place, line, "") for place, line in source.lines())
    if not filled:
        raise BitintentError(f"{source.name} is empty")
    raise no_header(source.name, _split(filled[0], _likeliest(filled[0])[0]), reading)


def _likeliest(line: str) -> list[str]:
    """The separators that `line` has, then the others."""
    present = [mark for mark in _SEPARATORS if mark in line]
    return present + [mark for mark in _SEPARATORS if mark not in line] if present else [","]


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.lstrip("\ufeff").rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def _count_rows_above(source: Source, lines: list[str], separator: str) -> None:
    """A title has one cell. A line with more may be data."""
    for number, line in enumerate(lines, 1):
        if sum(bool(cell.strip()) for cell in _split(line, separator)) > 1:
            source.reading.leave_out("rows above the header", f"{source.name}, line {number}")


def _read_table(source: Source, skipped: int, separator: str, columns: Columns) -> list[Row]:
    """The rows after the first `skipped` lines."""
    lines = source.text.removesuffix("\n").split("\n", skipped + MAX_ROWS + 1)[skipped:]
    if '"' not in source.text:  # then each line is a row, and too many can be refused unparsed
        _check_count(source, len(lines) - lines.count(""))
    prefix = f"{source.name}, line "
    cells = _one_line_each(lines, separator)
    if cells is None:
        records = list(islice(_records(source, skipped, separator, columns), MAX_ROWS + 1))
        places = [f"{prefix}{number}" for number, _ in records]
        cells = [each for _, each in records]
    else:
        places = [f"{prefix}{number}" for number in range(skipped + 1, skipped + 1 + len(cells))]
    _check_count(source, len(cells))
    table = Table(places, cells, columns)
    _check_width(table, separator)
    return table_rows(table, source.reading)


def _check_count(source: Source, rows: int) -> None:
    if rows > MAX_ROWS:
        raise BitintentError(f"{source.name} has more than the limit of {MAX_ROWS} rows")


def _one_line_each(lines: list[str], separator: str) -> list[list[str]] | None:
    """The quick way, for the usual table: each line is one row, quoted by the rules."""
    if len(lines) <= MAX_ROWS:
        with suppress(csv.Error):
            cells = list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
            if len(cells) == len(lines):
                return cells
    return None


def _records(source: Source, skipped: int, separator: str, columns: Columns) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line and its cells, where cells may span lines and quotes may be stray."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in islice(io.StringIO(source.text), skipped, None):
            taken.append(line)
            yield line

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    number = skipped + 1
    while True:
        try:
            cells: list[str] | None = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        swallowed = len(taken) > 1 and not source.reading.options.multiline and _are_rows(taken, separator, columns)
        if cells is not None and not swallowed:
            if cells:
                yield number, cells
        elif separator == "\t":  # most programs that write tabs quote nothing
            yield from ((at, line.rstrip("\n").split("\t")) for at, line in enumerate(taken, number))
        elif len(taken) == 1 and taken[0].count('"') % 2 == 0:  # quotes that close on their own line do no harm
            yield number, _split(taken[0], separator)
        else:
            raise _stray_quote(source, number, None if cells is None else number + len(taken) - 1)
        number += len(taken)
        taken.clear()


def _are_rows(lines: list[str], separator: str, columns: Columns) -> bool:
    """Whether the lines of one quoted cell are really rows: each has a full row's cells, with a name for its label."""
    width = max(_width(columns), 2)
    rows = [line.rstrip("\n").split(separator) for line in lines if line.strip(f"{separator} \n")]
    if len(rows) < 2 or any(len(cells) < width for cells in rows):
        return False
    label = width - 1 if columns.label is None else columns.label
    if label < columns.text:
        labels = [cells[label] for cells in rows[1:]]
        second_cells = [cells[1] for cells in rows[1:]]
    else:
        labels = [cells[label - width] for cells in rows[:-1]]  # from the right, as a text may hold separators
        second_cells = labels
    names = sum(bool(_NAME.fullmatch(cell.strip())) for cell in labels)
    # In prose a space follows each comma, so one such line is no evidence.
    is_spaced = any(cell.startswith(" ") for cell in second_cells)
    return 2 * names > len(labels) and (not is_spaced or names == len(labels) > 2)


def _stray_quote(source: Source, first: int, last: int | None) -> BitintentError:
    opens = f"{source.name}, line {first}: a double quote opens here and"
    if last is None:
        return BitintentError(f"{opens} never closes. Write one inside text as two")
    return BitintentError(
        f"{opens} takes in the rows up to line {last}. Write one inside text as two. "
        "If those lines are one cell, give --multiline"
    )


def _width(columns: Columns) -> int:
    """How many columns the header names. Spreadsheets pad it with empty cells."""
    if columns.intents:
        return len(columns.header)
    named = [index for index, name in enumerate(columns.header) if name]
    return max(*named, *columns.used, 0) + 1


def _check_width(table: Table, separator: str) -> None:
    """A row with too many cells has a separator in its text, which would pass for the label."""
    width = _width(table.columns) if table.columns.header else len(next(filter(None, table.cells), []))
    if max(map(len, table.cells), default=0) <= width:
        return
    for place, cells in zip(table.places, table.cells, strict=True):
        if "".join(cells[width:]).strip():
            raise BitintentError(
                f"{place}: {len(cells)} cells, but the table has {width} columns. "
                f"Put double quotes around text that holds {separator!r}"
            )
