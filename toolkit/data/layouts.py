"""From a table's cells to examples, in each of the ways that people lay them out in a spreadsheet."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from bitintent.data.columns import Columns, Record, plain
from bitintent.data.dataset import Row
from bitintent.data.reading import MAX_ROWS


def table_rows(records: Iterable[Record], columns: Columns) -> Iterable[Row]:
    if columns.intents:
        return (Row(place, *pair) for place, cells in records for pair in _under_names(cells, columns.intents))
    rows = list(islice(sentence_rows(records, columns), MAX_ROWS + 1))
    if _is_labelled_once(rows):
        return _fill_down(rows)
    if columns.header and _has_lists(rows, columns.header[columns.text]):
        return (row._replace(text=line) for row in rows for line in _lines(row.text))
    return rows


def sentence_rows(records: Iterable[Record], columns: Columns) -> Iterator[Row]:
    """A row for each cell that holds a sentence."""
    at_text, at_label, header = columns.text, columns.label, columns.header
    for place, cells in records:
        text = cells[at_text] if at_text < len(cells) else ""
        label = cells[at_label] if at_label is not None and at_label < len(cells) else ""
        # Files that were joined end to end repeat their header, and a Markdown table rules a line under it.
        if header and plain(text if at_label is None else label) in header and list(map(plain, cells)) == header:
            continue
        if "--" in text and _is_rule(text) and _is_rule(label):
            continue
        yield Row(place, text, label)
        for index in columns.more:
            if index < len(cells) and cells[index].strip():
                yield Row(place, cells[index], label)


def _under_names(cells: Iterable[str], intents: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for index, cell in enumerate(cells):
        if cell.strip():
            yield cell, intents[index] if index < len(intents) else ""


def _is_labelled_once(rows: list[Row]) -> bool:
    """Whether each intent is named beside its first sentence only, as merged cells leave it.

    Data that is partly labelled differs: its labels recur, or most have no unlabelled sentence after them.
    """
    if not rows or not rows[0].label.strip() or all(row.label.strip() for row in rows):
        return False
    labels = [row.label.strip() for row in rows if row.text.strip() or row.label.strip()]
    given = list(filter(None, labels))
    followed = sum(bool(label) and not after for label, after in pairwise(labels))
    return 1 < len(given) == len(set(given)) < 2 * followed


def _fill_down(rows: list[Row]) -> Iterator[Row]:
    label = ""
    for row in rows:
        label = row.label.strip() or label
        if row.text.strip():
            yield row._replace(label=label)


def _has_lists(rows: list[Row], name: str) -> bool:
    """Whether cells of several lines, in the column called `name`, are lists of sentences and not long texts."""
    if 3 * sum("\n" in row.text.strip() for row in rows) < len(rows):
        return False
    return name.endswith("s") or (name != "text" and len({row.label for row in rows}) == len(rows))


def _lines(cell: str) -> Iterator[str]:
    """The sentences of a cell that lists them."""
    lines = (line.strip() for line in cell.splitlines())
    return (line[2:] if line.startswith(("- ", "* ", "• ")) else line for line in lines if line)


def _is_rule(cell: str) -> bool:
    return cell.startswith(("---", ":--")) and not cell.strip("-: ")
