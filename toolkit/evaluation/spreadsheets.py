"""Writes tables for spreadsheet programs, in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """CSV in which text that would be run as a formula has an apostrophe before it, as OWASP advises."""
    text = io.StringIO()
    csv.writer(text).writerows([_guarded(cell) for cell in row] for row in rows)
    return text.getvalue()


def _guarded(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell


def as_workbook(rows: Iterable[Sequence[object]], widths: Sequence[int]) -> bytes:
    """An xlsx file whose first row stays in view. `widths` are the columns', in characters."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.utils import get_column_letter

    workbook = Workbook()
    sheet = workbook.worksheets[0]
    for row_number, row in enumerate(rows, 1):
        for column_number, value in enumerate(row, 1):
            cell = sheet.cell(row_number, column_number)
            if isinstance(value, str):
                cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value).replace("\ufffe", " ").replace("\uffff", " ") or None
                cell.data_type = "s"  # openpyxl takes "=..." for a formula, and "#N/A" for an error
                cell.number_format = "@"  # so that a label typed as 007 stays that
            elif isinstance(value, int | float):
                cell.value = value
    for column_number, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column_number)].width = width
    sheet.freeze_panes = "A2"
    workbook.save(data := io.BytesIO())
    return data.getvalue()
