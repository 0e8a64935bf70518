"""Picks the sentences of a model's traffic that are most worth labelling, and writes them as a spreadsheet."""

import csv
import io
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath, check_output, write_file
from bitintent.core.predictor import Predictor, to_utf8
from bitintent.data.examples import Sentences, name_of, read_sentences
from bitintent.evaluation.answers import before_rejection
from bitintent.evaluation.folds import plain_form
from bitintent.evaluation.spreadsheets import as_csv, as_workbook
from bitintent.loading.opening import load

COUNT = 100
_HEADERS = ("text", "label", "suggested", "confidence")
_WIDTHS = (70, 28, 28, 12)
_LONGEST_TEXT = 32_767  # characters in a cell of Excel
_REFUSED_DOUBT = 0.02  # lets a sentence that is flatly refused count once it has been said a dozen times
_VARIETY = 0.25  # how quickly further sentences of one intent lose their worth


@dataclass(frozen=True)
class Unlabelled:
    text: str
    suggested: str  # the top intent, even if it was refused
    confidence: float
    times: int  # that it, or a copy, stands in the traffic


def write_sheet(
    model: Predictor | StrPath, traffic: Sentences, path: StrPath, *, count: int = COUNT
) -> list[Unlabelled]:
    """Write a spreadsheet of the sentences most worth labelling. Once its `label` column is filled, it is data.

    Args:
        model: A model, or any file that `load` opens.
        traffic: A data file, a file with a sentence a line, or a list of sentences.
        path: The file to write, whose name ends in `.csv` or `.xlsx`. Only an unfilled sheet is ever replaced.
        count: The most sentences to write.

    Returns:
        The sentences that were written, the most worth labelling first.

    Example:
        >>> write_sheet("home.bit", "traffic.txt", "to_label.xlsx", count=50)
    """
    if count < 1:
        raise BitintentError(f"a sheet needs at least one sentence, not {count}")
    check_sheet(path)
    predictor = model if isinstance(model, Predictor) else load(model)
    chosen = most_worth_labelling(predictor, read_sentences(traffic))[:count]
    if not chosen:
        raise BitintentError(f"no sentence in {name_of(traffic)} has words to label")
    rows = [_HEADERS, *((each.text, "", each.suggested, round(each.confidence, 3)) for each in chosen)]
    if Path(path).suffix.lower() == ".xlsx":
        write_file(path, as_workbook(rows, _WIDTHS))
    else:
        write_file(path, as_csv(rows).encode("utf-8-sig"))  # without the mark, Excel does not read it as UTF-8
    return chosen


def check_sheet(path: StrPath) -> None:
    """Refuse a sheet that could not be written, or that would replace someone's labels."""
    check_output(path)
    if Path(path).suffix.lower() not in (".csv", ".xlsx"):
        raise BitintentError(f"cannot write {path}: a sheet's name ends in .csv or .xlsx")
    if Path(path).exists() and not _is_untouched(Path(path)):
        raise BitintentError(f"cannot write {path}: it holds labels or other data, which would be lost")


def most_worth_labelling(model: Predictor, texts: Iterable[str]) -> list[Unlabelled]:
    """Each different sentence once. Those come first that the model is least sure of and that are said most often.

    A sentence is worth less the more sentences of its intent stand above it, so that one intent cannot fill a sheet.
    """
    times = Counter[str]()
    firsts: dict[str, str] = {}
    for text, repeats in Counter(texts).items():
        if len(text) <= _LONGEST_TEXT:
            form = plain_form(text)
            times[form] += repeats
            firsts.setdefault(form, to_utf8(text).decode())
    sentences = [
        Unlabelled(text, top.intent, top.confidence, times[form])
        for (form, text), top in zip(firsts.items(), before_rejection(model, list(firsts.values())), strict=True)
        if top.intent is not None
    ]
    above = Counter[str]()
    worths = {}
    for sentence in sorted(sentences, key=_worth, reverse=True):
        above[sentence.suggested] += 1
        worths[sentence] = _worth(sentence) / above[sentence.suggested] ** _VARIETY
    return sorted(worths, key=worths.__getitem__, reverse=True)


def _worth(sentence: Unlabelled) -> float:
    """Highest at a confidence of a half. Sentences near 0 are mostly about other things, and teach little."""
    return sentence.times * (1 - sentence.confidence) * (sentence.confidence + _REFUSED_DOUBT)


def _is_untouched(path: Path) -> bool:
    """Whether the file is empty, or a sheet of ours in which no label has been written."""
    try:
        if path.suffix.lower() == ".xlsx" and path.stat().st_size:
            from openpyxl import load_workbook

            rows: list[Any] = [row for sheet in load_workbook(path) for row in sheet.values]
        else:
            rows = list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))
    except (ValueError, KeyError, csv.Error, BadZipFile):
        return False
    return not rows or (tuple(rows[0]) == _HEADERS and not any(any(row[1:2]) for row in rows[1:]))
