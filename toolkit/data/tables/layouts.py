"""The layouts in which people save typing: an intent named once for many rows, and many sentences in one cell."""

import ast
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row
from bitintent.data.reading import Reading
from bitintent.data.tables.columns import SAMPLE_ROWS, Columns

_BULLETS = ("- ", "* ", "• ")
_LONGEST_LITERAL = 100_000  # characters that Python's parser is given


def fill_down(rows: list[Row], columns: Columns, reading: Reading) -> list[Row]:
    """Give rows with no label the label above, if the user asks or the table is plainly an outline."""
    filled = [row for row in rows if row.text.strip() or row.label.strip()]
    unlabelled = next((row for row in filled if not row.label.strip()), None)
    if not unlabelled:
        return rows
    if reading.options.fill_down or _has_headings(filled):
        return list(_with_label_above(filled))
    if reading.test:
        return rows
    if _is_outline(filled, columns):
        message = f"rows with no label were given the label above them, the first at {unlabelled.place}"
        warnings.warn(message, stacklevel=2)
        return list(_with_label_above(filled))
    cure = "If such rows belong to the label above them, give --fill-down"
    raise BitintentError(f"{unlabelled.place}: {unlabelled.text[:40]!r} has no label. {cure}")


def _has_headings(rows: list[Row]) -> bool:
    """Whether every label stands alone on its row, above its sentences."""
    return bool(rows[0].label.strip()) and not any(row.label.strip() and row.text.strip() for row in rows)


def _is_outline(rows: list[Row], columns: Columns) -> bool:
    """Whether each intent is named once, to the left of the first of several sentences, as merged cells export.

    Data that is partly labelled differs: a label recurs, or two labelled rows are adjacent.
    """
    labels = [row.label.strip() for row in rows]
    given = list(filter(None, labels))
    followed = sum(bool(label) and not after for label, after in pairwise(labels))
    is_left = columns.label is not None and columns.label < columns.text
    return is_left and bool(labels[0]) and 1 < len(given) == len(set(given)) == followed


def _with_label_above(rows: list[Row]) -> Iterator[Row]:
    label = ""
    for row in rows:
        label = row.label.strip() or label
        if row.text.strip():
            yield row._replace(label=label)


def split_lists(rows: list[Row], column: str, reading: Reading) -> list[Row]:
    """A row for each sentence, where the cells of the column with the name `column` list several."""
    split = _list_splitter(rows[:SAMPLE_ROWS], column, reading)
    if not split:
        return rows
    return [row._replace(text=text, spans=()) for row in rows for text in split(row.text) or [""]]


def _list_splitter(rows: list[Row], column: str, reading: Reading) -> Callable[[str], list[str]] | None:
    """A cell is a list if its column's name is plural, or if each intent has only that cell."""
    if reading.options.list_separator:
        return partial(_parts, separator=reading.options.list_separator)
    cells = [row.text.strip() for row in rows if row.text.strip()]
    if not cells:
        return None
    if all(cell.startswith(("['", '["', "[]")) for cell in cells):
        return _literal_items
    is_plural = column.endswith("s")
    one_each = len({row.label for row in rows if row.text.strip()}) == len(cells)
    if column == "text" or not (is_plural or one_each):
        return None
    if 3 * sum("\n" in cell for cell in cells) >= len(cells):
        return partial(_parts, separator="\n")
    for separator in ";|":
        if 2 * sum(separator in cell for cell in cells) > len(cells):
            return partial(_parts, separator=separator)
    if is_plural and one_each and 2 * sum("," in cell for cell in cells) > len(cells):
        place = next(row.place for row in rows if "," in row.text)
        raise BitintentError(
            f"{place}: this cell may be one sentence or a list of them. If it is a list, give --list-separator ','. "
            "If not, name its column 'text'"
        )
    return None


def _parts(cell: str, separator: str) -> list[str]:
    parts = (part.strip() for part in cell.split(separator))
    return [part[2:] if part.startswith(_BULLETS) else part for part in parts if part]


def _literal_items(cell: str) -> list[str]:
    """The items of a list as pandas writes it into a cell: `['hi', 'hello']`."""
    try:
        items = ast.literal_eval(cell.strip()[:_LONGEST_LITERAL])
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return [cell]
    return items if isinstance(items, list) and all(isinstance(item, str) for item in items) else [cell]
