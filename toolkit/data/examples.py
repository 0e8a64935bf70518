"""A user's sentences, labelled or not, from a data file or from Python."""

import os
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath
from bitintent.core.predictor import is_intent_name
from bitintent.data import DataFile
from bitintent.data.formats import read_rows
from bitintent.data.source import MAX_BYTES, MAX_ROWS, Reading, Row

MAX_TEXT = 1_000_000  # characters
MAX_LABEL = 250


class Example(NamedTuple):
    text: str
    intent: str


Data = StrPath | Iterable[tuple[str, str]]
Sentences = Data | Iterable[str]


def read_examples(data: Data) -> list[Example]:
    """The examples in a data file or folder, or in (text, intent) pairs."""
    return [Example(row.text, row.label) for row in read_data(data)[0]]


def read_columns(data: Data) -> tuple[list[str], list[str]]:
    """The examples' texts, and their intents."""
    rows = read_data(data)[0]
    return [row.text for row in rows], [row.label for row in rows]


def read_sentences(data: Sentences) -> list[str]:
    """The sentences in a data file, in a file with one a line, or in a list. Any labels are passed over."""
    return [row.text for row in read_data(data, labelled=False)[0]]


def read_data(data: Sentences, *, labelled: bool = True) -> tuple[list[Row], list[str]]:
    """The rows, checked and trimmed, and the formats that they were read as."""
    source = name_of(data)
    reading = Reading(data if isinstance(data, DataFile) else DataFile(source), labelled)
    found = read_rows(reading) if isinstance(data, str | os.PathLike) else _given(data, labelled)
    rows, blank, checked, size = list[Row](), list[str](), set[str](), 0
    for row in found:
        size += len(row.text)
        if len(rows) + len(blank) >= MAX_ROWS or size > MAX_BYTES:
            limits = f"{MAX_ROWS} rows or {MAX_BYTES // 10**6} MB of text"
            raise BitintentError(f"{source} has more than the limit of {limits}")
        if len(row.text) > MAX_TEXT:
            raise BitintentError(f"{row.place}: a text of {len(row.text)} characters, past the limit of {MAX_TEXT}")
        text, label = row.text.strip(), _trim(row.label) if labelled else ""
        if text and labelled and label not in checked:
            _check_label(row.place, text, label)
            checked.add(label)
        if text:
            rows.append(row if text == row.text and label == row.label else Row(row.place, text, label, row.language))
        elif label:
            blank.append(row.place)
    if not rows:
        raise BitintentError(f"{source} holds no examples")
    if blank:
        warnings.warn(f"skipped {len(blank)} with a label and no text, the first at {blank[0]}", stacklevel=3)
    return _in_language(rows, reading), list(reading.formats) or ["pairs"]


def name_of(data: Sentences) -> str:
    """What to call `data` in a message."""
    return os.fspath(data) if isinstance(data, str | os.PathLike) else "the data"


def _given(items: Iterable[Any], labelled: bool) -> Iterator[Row]:
    for number, item in enumerate(items, 1):
        match item:
            case (str(text), str(label)):
                yield Row(f"example {number}", text, label)
            case str(text) if not labelled:
                yield Row(f"example {number}", text, "")
            case _:
                raise BitintentError(f"example {number} is not a (text, intent) pair of strings: {item!r:.80}")


@lru_cache(maxsize=1 << 14)
def _trim(label: str) -> str:
    """Without the spaces around it, seen or unseen, and with its accents composed, as macOS leaves them not."""
    return unicodedata.normalize("NFC", label.strip().strip("\ufeff\u200b\u200e\u200f").strip())


def _check_label(place: str, text: str, label: str) -> None:
    if not label:
        raise BitintentError(f"{place}: {text[:40]!r} has no label")
    if len(label) > MAX_LABEL:
        raise BitintentError(f"{place}: the label {label[:40]!r} is longer than the limit of {MAX_LABEL} characters")
    if not is_intent_name(label):
        raise BitintentError(f"{place}: the label {label[:40]!r} holds a line break or a control character")


def _in_language(rows: list[Row], reading: Reading) -> list[Row]:
    languages = Counter(row.language.lower() for row in rows if row.language)
    listed = ", ".join(f"{language} ({count})" for language, count in languages.most_common(20))
    wanted = (reading.options.language or "").lower()
    if not wanted or not languages:
        if len(languages) > 1:
            message = f"{reading.options} has several languages, and all were read: {listed}. For one, give --language"
            warnings.warn(message, stacklevel=4)
        return rows
    fitting = {"", *(language for language in languages if wanted in (language, language.partition("-")[0]))}
    kept = [row for row in rows if row.language.lower() in fitting]
    if not kept:
        raise BitintentError(f"{reading.options} has nothing in {wanted!r}, only {listed}")
    return kept
