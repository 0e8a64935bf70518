"""An xlsx workbook."""

import io
import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from functools import partial
from itertools import chain, islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from bitintent.core.errors import BitintentError
from bitintent.data.columns import HEADER_LINES, Record, find_header, no_header
from bitintent.data.dataset import Row
from bitintent.data.layouts import table_rows
from bitintent.data.reading import MAX_ROWS
from bitintent.data.source import Source


def read_workbook(source: Source) -> list[Row]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it does not keep
            return _read(source, openpyxl.load_workbook(io.BytesIO(source.data), read_only=True, data_only=True))
    except BitintentError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise BitintentError(f"{source.name} is a damaged workbook: {error}") from error


def _read(source: Source, book: Any) -> list[Row]:
    reading, wanted, tables = source.reading, source.reading.options.sheet, {}
    sheets = [
        sheet for sheet in book.worksheets if (sheet.title == wanted if wanted else sheet.sheet_state == "visible")
    ]
    if not sheets:
        raise BitintentError(f"{source.name} has no sheet {wanted!r}, only {', '.join(book.sheetnames)}")
    for sheet in sheets:
        records = _records(source.name, sheet)
        for place, cells in islice(records, HEADER_LINES):
            if columns := find_header(place, cells, reading):
                body = records if columns.header else chain([(place, cells)], records)
                tables[sheet.title] = partial(table_rows, body, columns)
                break
    if len(tables) > 1:
        raise BitintentError(f"{source.name} has sentences on the sheets {', '.join(tables)}. Choose with --sheet")
    if not tables:
        raise no_header(source.name, next(_records(source.name, sheets[0]), ("", []))[1], reading)
    source.note("a workbook")
    (read_table,) = tables.values()
    return list(read_table())


def _records(name: str, sheet: Any) -> Iterator[Record]:
    sheet.reset_dimensions()  # some programs write false ones
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > MAX_ROWS:
            raise BitintentError(f"{name} has more than the limit of {MAX_ROWS} rows")
        cells = list(map(_as_shown, row[:1000]))
        if any(cell.strip() for cell in cells):
            yield f"{name}, sheet {sheet.title}, row {number}", cells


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
