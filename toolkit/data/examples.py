"""A user's sentences, labelled or not, from a data file or from Python."""

import gc
import os
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath
from bitintent.core.predictor import is_intent_name
from bitintent.data import DataFile
from bitintent.data.dataset import Dataset, Row, Span, counted
from bitintent.data.formats import read_rows
from bitintent.data.reading import MAX_BYTES, MAX_ROWS, NO_INTENT, Reading
from bitintent.data.selection import in_language, in_split
from bitintent.data.spans import read_markup, tidy_spans
from bitintent.data.values import slot_values

__all__ = [
    "Data",
    "Dataset",
    "Example",
    "Row",
    "Sentences",
    "Span",
    "collection_paused",
    "name_of",
    "read_columns",
    "read_dataset",
    "read_examples",
    "read_sentences",
]

MAX_TEXT = 1_000_000  # characters
MAX_LABEL = 250
_UNSEEN = "\ufeff\u200b\u200e\u200f"  # marks with no width, which come along when a label is pasted


class Example(NamedTuple):
    text: str
    intent: str


Data = StrPath | Dataset | Iterable[tuple[str, str]] | Iterable[Row]
Sentences = Data | Iterable[str]


def read_dataset(data: Sentences, *, test: bool = False, labelled: bool = True, lesson: bool = False) -> Dataset:
    """Read examples with their slots, and warn of whatever is left out.

    Args:
        data: A file or folder in any known format, (text, intent) pairs, rows, or a `Dataset`, which is returned as is.
        test: Whether the data is for judging a model. A row with no label is then a negative, and of several splits
            the test split is read.
        labelled: If false, labels are neither needed nor kept, and every sentence is among the rows.
        lesson: Whether the data is for a model that exists. Negatives alone are then enough.

    Example:
        >>> read_dataset([("dim the [hall](room)", "dim")]).rows[0].spans
        (Span(name='room', start=8, end=12, value=None),)
    """
    if isinstance(data, Dataset):
        return data if labelled else Dataset([row._replace(label="") for row in data.rows + data.negatives])
    options = data if isinstance(data, DataFile) else DataFile(name_of(data))
    reading = Reading(options, labelled, test)
    with collection_paused():
        if isinstance(data, str | os.PathLike):
            found = _within_limits(read_rows(reading), reading)
            found = in_split(in_language(found, reading), reading)
        else:
            found = _within_limits(_given(data, reading), reading)
        rows, negatives = _sort_out(found, reading)
    values, ranges = slot_values(filter(attrgetter("spans"), rows), reading)
    left_out = [
        f"{counted(count, reason)}, {'at' if count == 1 else 'the first at'} {place}"
        for reason, (count, place) in reading.left_out.items()
    ]
    if not rows and not ((test or lesson) and negatives):
        causes = [counted(len(negatives), "sentences that should get no intent")] if negatives else []
        but = f", only {'; '.join(causes + left_out)}" if causes or left_out else ""
        raise BitintentError(f"{options} holds no examples{but}")
    for each in left_out:
        warnings.warn(f"left out {each}", stacklevel=2)
    return Dataset(rows, negatives, values, ranges, reading.left_out, list(reading.formats) or ["pairs"])


def read_examples(data: Data) -> list[Example]:
    """The (text, intent) pairs in `data`, without slots or negatives."""
    return [Example(row.text, row.label) for row in read_dataset(data).rows]


def read_columns(data: Data) -> tuple[list[str], list[str]]:
    """The examples' texts, and their intents."""
    rows = read_dataset(data).rows
    return [row.text for row in rows], [row.label for row in rows]


def read_sentences(data: Sentences, *, test: bool = False) -> list[str]:
    """The sentences in a data file, in a file with one a line, or in a list. Any labels are passed over."""
    return [row.text for row in read_dataset(data, test=test, labelled=False).rows]


def name_of(data: Sentences) -> str:
    """What to call `data` in a message."""
    return os.fspath(data) if isinstance(data, str | os.PathLike) else "the data"


@contextmanager
def collection_paused() -> Iterator[None]:
    """Rows hold no cycles, yet Python's search for cycles among them would take as long as making them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _given(items: Iterable[Any], reading: Reading) -> Iterator[Row]:
    for number, item in enumerate(items, 1):
        place = f"example {number}"
        match item:
            case Row():
                yield item if item.label else item._replace(label=NO_INTENT)
            case (str(text), str(label)):
                yield Row(place, text, label)
            case (str(text), None) if reading.test:
                yield Row(place, text, "")
            case str(text) if not reading.labelled:
                yield Row(place, text, "")
            case _:
                raise BitintentError(f"{place} is not a (text, intent) pair of strings: {item!r:.80}")


def _within_limits(found: Iterable[Row], reading: Reading) -> list[Row]:
    rows: list[Row] = []
    size = 0
    remaining = iter(found)
    while batch := list(islice(remaining, 1000)):
        rows += batch
        lengths = list(map(len, map(attrgetter("text"), batch)))
        size += sum(lengths)
        if len(rows) > MAX_ROWS or size > MAX_BYTES:
            limits = f"{MAX_ROWS} rows or {MAX_BYTES // 10**6} MB of text"
            raise BitintentError(f"{reading.options} has more than the limit of {limits}")
        if (longest := max(lengths)) > MAX_TEXT:
            place = batch[lengths.index(longest)].place
            raise BitintentError(f"{place}: a text of {longest} characters, past the limit of {MAX_TEXT}")
    return rows


def _sort_out(found: list[Row], reading: Reading) -> tuple[list[Row], list[Row]]:
    """The examples and the negatives, trimmed and checked, with their markup read."""
    rows, negatives = [], []
    labels: dict[str, str] = {}  # as written, and as read
    sound: set[str] = set()  # the intents that are read as they are written
    for row in found:
        text = row.text
        if row.label in sound and text and "]" not in text and not row.spans and text == text.strip():
            rows.append(row)  # as nearly all are
            continue
        if "]" in row.text and not row.spans:
            row = read_markup(row, reading)
        if row.spans or row.text != row.text.strip():
            row = tidy_spans(row, reading)
        if not row.text:
            if reading.labelled and row.label.strip():
                reading.leave_out("rows with a label and no text", row.place)
            continue
        label = labels.get(row.label)
        if label is None:
            label = labels[row.label] = _read_label(row, reading)
        if label != row.label:
            row = row._replace(label=label)
        elif label or not reading.labelled:
            sound.add(label)
        if label or not reading.labelled:
            rows.append(row)
        else:
            negatives.append(row)
    return rows, negatives


def _read_label(row: Row, reading: Reading) -> str:
    """The row's intent, or "" if it should get none."""
    if row.label == NO_INTENT or not reading.labelled:
        return ""
    # Accents are composed because macOS decomposes them in the names of files.
    label = unicodedata.normalize("NFC", row.label.strip().strip(_UNSEEN).strip())
    if not label and not reading.test:
        raise BitintentError(f"{row.place}: {row.text[:40]!r} has no label")
    if len(label) > MAX_LABEL:
        limit = f"the limit of {MAX_LABEL} characters"
        raise BitintentError(f"{row.place}: the label {label[:40]!r} is longer than {limit}")
    if label and not is_intent_name(label):
        raise BitintentError(f"{row.place}: the label {label[:40]!r} holds a line break or a control character")
    return label
