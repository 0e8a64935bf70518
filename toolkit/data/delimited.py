"""CSV and TSV, with any common separator."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from bitintent.core.errors import BitintentError
from bitintent.data.columns import HEADER_LINES, Columns, Record, find_columns, find_header, no_header
from bitintent.data.dataset import Row
from bitintent.data.layouts import table_rows
from bitintent.data.reading import MAX_BYTES
from bitintent.data.source import Source

_SEPARATORS = "\t,;|"


def read_delimited(source: Source) -> Iterable[Row]:
    csv.field_size_limit(MAX_BYTES)
    lines, reading = io.StringIO(source.text), source.reading
    is_table = reading.labelled or source.suffix in (".csv", ".tsv")
    find = find_header if is_table else find_columns
    for number, line in enumerate(islice(lines, HEADER_LINES if is_table else 1), 1):
        for separator in _likeliest(line):
            if columns := find(f"{source.name}, line {number}", _split(line, separator), reading):
                source.note("a table")
                rest, first_number = (lines, number + 1) if columns.header else (chain([line], lines), number)
                return table_rows(_records(source.name, rest, first_number, separator, columns), columns)
    if not reading.labelled:
        source.note("plain lines")
        return (Row(place, line, "") for place, line in source.lines())
    first = next(source.lines(), ("", ""))[1]
    if not first:
        raise BitintentError(f"{source.name} is empty")
    raise no_header(source.name, _split(first, _likeliest(first)[0]), reading)


def _likeliest(line: str) -> list[str]:
    """The separators that `line` has, then the others. Of those, tabs and bars are the least likely in a sentence."""
    return sorted("\t|;,", key=lambda mark: mark not in line) if any(mark in line for mark in _SEPARATORS) else [","]


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.lstrip("\ufeff").rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def _records(name: str, lines: Iterator[str], number: int, separator: str, columns: Columns) -> Iterator[Record]:
    width, taken = len(columns.header), list[str]()
    while width and not columns.header[width - 1] and width - 1 not in columns.used and not columns.intents:
        width -= 1

    def taking() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(taking(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        place = f"{name}, line {number}"
        try:
            records = [(place, next(reader))]
        except StopIteration:
            return
        except csv.Error:
            records = _loosely(name, number, taken, separator)
        for place, cells in records:
            width = width or len(cells)
            if len(cells) > width and "".join(cells[width:]).strip():
                raise BitintentError(
                    f"{place}: {len(cells)} cells, but the table has {width} columns. "
                    f"Put double quotes around text that holds {separator!r}"
                )
            if "".join(cells).strip():
                yield place, cells
        number += len(taken)
        taken.clear()


def _loosely(name: str, number: int, lines: list[str], separator: str) -> list[tuple[str, list[str]]]:
    """Lines whose quotes break the rules. Tabs need no quoting, and quotes that close on their own line do no harm."""
    if separator == "\t":
        return [(f"{name}, line {at}", line.rstrip("\n").split("\t")) for at, line in enumerate(lines, number)]
    if len(lines) == 1 and lines[0].count('"') % 2 == 0:
        return [(f"{name}, line {number}", _split(lines[0], separator))]
    raise BitintentError(
        f"{name}, line {number}: a double quote opens here and never closes. Write one inside text as two"
    )
