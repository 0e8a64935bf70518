"""An xlsx workbook."""

import io
import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row
from bitintent.data.reading import MAX_ROWS
from bitintent.data.selection import split_named
from bitintent.data.source import Source
from bitintent.data.tables.columns import HEADER_LINES, SAMPLE_ROWS, Columns, find_header, guess_columns, no_header
from bitintent.data.tables.table import Table, table_rows

_MAX_COLUMNS = 1000
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell +ref=.([A-Z]+[0-9]+:[A-Z]+[0-9]+)")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")

Cells = dict[int, list[str]]  # of each row that is not empty, by its number


def read(source: Source) -> list[Row]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that openpyxl does not keep
            tables = _find_tables(source)
    except BitintentError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise BitintentError(f"{source.name} is a damaged workbook: {error}") from error
    source.note("a workbook")
    if len(tables) == 1:
        return table_rows(next(iter(tables.values())), source.reading)
    if not all(map(split_named, tables)):
        raise BitintentError(f"{source.name} has sentences on the sheets {', '.join(tables)}. Choose with --sheet")
    return [
        row._replace(split=split_named(title))
        for title, table in tables.items()
        for row in table_rows(table, source.reading)
    ]


def _open(source: Source, *, results: bool) -> Any:
    """The workbook, whose cells hold either their formulas or the results that were saved with them."""
    return openpyxl.load_workbook(io.BytesIO(source.data), read_only=True, data_only=results)


def _find_tables(source: Source) -> dict[str, Table]:
    """The table on each sheet that has one, by the sheet's title."""
    reading = source.reading
    book = _open(source, results=True)
    if wanted := reading.options.sheet:
        sheets = [sheet for sheet in book.worksheets if sheet.title == wanted]
    else:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if not sheets:
        raise BitintentError(f"{source.name} has no sheet {wanted!r}, only {', '.join(book.sheetnames)}")

    tables = {}
    without_header = {}
    for sheet in sheets:
        cells = _cells(source, sheet)
        for number in islice(cells, HEADER_LINES):
            if columns := find_header(_place(source, sheet, number), cells[number], reading):
                first = number + bool(columns.header)
                tables[sheet.title] = _table(source, sheet, {at: cells[at] for at in cells if at >= first}, columns)
                break
        else:
            without_header[sheet] = cells
    for sheet, cells in without_header.items():
        if columns := guess_columns(list(cells.values())[:SAMPLE_ROWS], reading):
            tables[sheet.title] = _table(source, sheet, cells, columns)
        elif len(cells) > 1:
            reading.leave_out("rows on a sheet with no header", _place(source, sheet, min(cells)), len(cells))
    if not tables:
        first_rows = (row for cells in without_header.values() for row in cells.values())
        raise no_header(source.name, next(first_rows, []), reading)
    return tables


def _place(source: Source, sheet: Any, number: int) -> str:
    return f"{source.name}, sheet {sheet.title}, row {number}"


def _rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs write false ones
    return enumerate((row[:_MAX_COLUMNS] for row in sheet.iter_rows()), 1)


def _cells(source: Source, sheet: Any) -> Cells:
    cells = {}
    for number, row in _rows(sheet):
        if number > MAX_ROWS:
            raise BitintentError(f"{source.name} has more than the limit of {MAX_ROWS} rows")
        shown = list(map(_as_shown, row))
        source.reading.spend(len(shown))  # a cell far to the right makes a long row out of a few bytes
        if any(cell.strip() for cell in shown):
            cells[number] = shown
    return cells


def _table(source: Source, sheet: Any, cells: Cells, columns: Columns) -> Table:
    xml = sheet._get_source().read()  # a sheet that is opened to be read quickly does not list its merged cells
    if _FORMULA.search(xml):
        _check_formulas(source, sheet, columns)
    if columns.label is not None:
        _fill_merged([merged.decode() for merged in _MERGED.findall(xml)], cells, columns.label)
    return Table([_place(source, sheet, number) for number in cells], list(cells.values()), columns)


def _fill_merged(ranges: list[str], cells: Cells, column: int) -> None:
    """Give each row of a merged cell in `column` its label, which only the top row holds."""
    bottoms = {}
    for merged in ranges:
        left, top, _, bottom = range_boundaries(merged)
        if left == column + 1:
            bottoms[top] = bottom or 0
    label = ""
    last = 0
    for number, row in cells.items():
        row += [""] * (column + 1 - len(row))
        if number in bottoms:
            label = row[column]
            last = bottoms[number]
        elif number <= last:
            row[column] = label


def _check_formulas(source: Source, sheet: Any, columns: Columns) -> None:
    """A program that writes formulas but cannot calculate saves no result, or saves 0 and asks for a calculation."""
    settings = ZipFile(io.BytesIO(source.data)).read("xl/workbook.xml")
    unsaved = (None, 0) if b'fullCalcOnLoad="1"' in settings else (None,)
    used = range(len(columns.intents)) if columns.intents else columns.used
    formulas = _open(source, results=False)[sheet.title]
    for (number, written), (_, results) in zip(_rows(formulas), _rows(sheet), strict=True):
        for index in used:
            is_formula = index < len(written) and written[index].data_type == "f"
            if is_formula and results[index].value in unsaved and results[index].data_type == "n":
                raise BitintentError(
                    f"{_place(source, sheet, number)}: the formula in {written[index].coordinate} has no saved result. "
                    "Open the workbook in a spreadsheet program, and save it"
                )


def _as_shown(cell: Any) -> str:
    """A spreadsheet turns `007`, `TRUE` and `2024-05-01` into values as they are typed."""
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).upper()
        case int(value) | float(value) if value == int(value):
            return str(int(value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)
        case datetime() as value if value.time() == time():
            return value.date().isoformat()
        case value:
            return unescape(str(value))
