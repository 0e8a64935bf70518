"""Labelled sentences, from a CSV file or from pairs."""

import csv
import gzip
import io
import os
import warnings
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bitintent.errors import BitintentError
from bitintent.files import StrPath, read_file
from bitintent.predictor import is_intent_name

MAX_FILE_BYTES = 500 * 10**6
_HEADER_LINES = 20  # a spreadsheet may have a title above its header
_SEPARATORS = ",;\t|"


class Example(NamedTuple):
    text: str
    intent: str


Data = StrPath | Iterable[tuple[str, str]]


def read_examples(data: Data) -> list[Example]:
    """The examples in a CSV file with `text` and `label` columns, or in (text, intent) pairs."""
    source = name_of(data)
    examples, blank = [], []
    for place, text, label in _csv_rows(data) if isinstance(data, str | os.PathLike) else _pairs(data):
        text, label = text.strip(), label.strip()
        if not label:
            raise BitintentError(f"{source}, {place}: {text[:40]!r} has no label")
        if not is_intent_name(label):
            raise BitintentError(
                f"{source}, {place}: the label {label[:40]!r} holds a line break or a control character"
            )
        if text:
            examples.append(Example(text, label))
        else:
            blank.append(place)
    if not examples:
        raise BitintentError(f"{source} holds no examples")
    if blank:
        warnings.warn(f"{source}: skipped {len(blank)} with no text, the first at {blank[0]}", stacklevel=2)
    return examples


def name_of(data: Data) -> str:
    """What to call `data` in a message."""
    return os.fspath(data) if isinstance(data, str | os.PathLike) else "the data"


def _pairs(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str, str]]:
    for number, pair in enumerate(pairs, 1):
        match pair:
            case (str(text), str(label)):
                yield f"example {number}", text, label
            case _:
                raise BitintentError(f"example {number} is not a (text, intent) pair of strings: {pair!r:.80}")


def _csv_rows(path: StrPath) -> Iterator[tuple[str, str, str]]:
    try:
        lines = io.StringIO(
            (gzip.decompress if str(path).endswith(".gz") else bytes)(read_file(path, MAX_FILE_BYTES)).decode(
                "utf-8-sig"
            ),
            newline="",
        )
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BitintentError(f'{path}, line {line}: not UTF-8 text. Save it as "CSV UTF-8"') from None
    csv.field_size_limit(MAX_FILE_BYTES)
    header_line, separator, names = _find_header(lines, path)
    text_column, label_column = names.index("text"), names.index("label")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(names) :]):
                raise BitintentError(
                    f"{path}, line {line}: {len(cells)} cells, but the header has {len(names)}. "
                    f"Put double quotes around text that holds {separator!r}"
                )
            cells += [""] * (len(names) - len(cells))
            text, label = cells[text_column], cells[label_column]
            # Files that were joined end to end repeat their header.
            if (text + label).strip() and _names([text, label]) != ["text", "label"]:
                yield f"line {line}", text, label
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise BitintentError(f"{path}, line {line}: unbalanced double quotes ({error})") from None


def _find_header(lines: io.StringIO, path: StrPath) -> tuple[int, str, list[str]]:
    """Consume `lines` through the header. Gives its line number, separator and column names."""
    for number, line in zip(range(1, _HEADER_LINES + 1), lines, strict=False):
        for separator in _SEPARATORS:
            names = _names(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
            if "text" in names and "label" in names:
                if names.count("text") + names.count("label") > 2:
                    raise BitintentError(f"{path}, line {number}: two columns are both 'text' or both 'label'")
                while not names[-1]:
                    names.pop()
                return number, separator, names
    raise BitintentError(f"{path} has no header that names a 'text' and a 'label' column")


def _names(cells: list[str]) -> list[str]:
    return [cell.removeprefix("\ufeff").strip().lower() for cell in cells]
