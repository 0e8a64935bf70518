"""Finds a table's columns of sentences and intents, whichever format it came in."""

import re
import string
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from bitintent.core.errors import BitintentError
from bitintent.data.reading import Reading

HEADER_LINES = 30  # a spreadsheet may have a title above its header
SAMPLE_ROWS = 5000  # how much of a table with no header is looked at

# A later group of names counts only where no name of an earlier one is there.
_TEXT = (
    "text sentence utterance phrase query",
    "example question message input trainingphrase usersays",
    "pattern utt sample sampleutterance trainingexample userinput instruction command transcription token",
)
_LABEL = ("label intent category", "intentname intentlabel labeltext labelname class tag target")
_OPTIONAL = {
    "split": "split partition dataset set training",
    "language": "language locale lang",
    "brackets": "annotutt",
    "slots": "slots entities slotlabels slottags tags nertags",
    "label_name": "labeltext labelname intentname intentstr",
    "suggested": "suggested",
}


class Columns(NamedTuple):
    """Where a table has what, as indices into a row's cells."""

    text: int
    label: int | None
    header: list[str]  # the names in their `plain` form. Empty where the table has no header
    more: tuple[int, ...] = ()  # further columns of sentences, as in `Example 1`, `Example 2`
    intents: tuple[str, ...] = ()  # where every column is an intent's, their names
    verbatim: bool = False  # each cell is one sentence with its own label, as in JSON, and no layout is guessed

    @property
    def used(self) -> tuple[int, ...]:
        """The columns of sentences and labels."""
        return (self.text, *self.more) if self.label is None else (self.text, self.label, *self.more)

    @property
    def known(self) -> list[int]:
        """All columns that are read."""
        return sorted({*self.used, *(index for index in map(self.optional, _OPTIONAL) if index is not None)})

    def optional(self, role: str) -> int | None:
        """The column that says something more of each row, such as its "split", if there is one."""
        found = (self.header.index(name) for name in _OPTIONAL[role].split() if name in self.header)
        return next((index for index in found if index not in self.used), None)


def find_header(place: str, cells: Sequence[str], reading: Reading) -> Columns | None:
    """As `find_columns`, for a spreadsheet, which may also have a column for each intent."""
    if not reading.options.intent_columns:
        return find_columns(place, cells, reading)
    if not reading.labelled and (columns := find_columns(place, cells, reading)):
        return columns  # the option was meant for another of the command's files
    is_header = sum(bool(cell.strip()) for cell in cells) > 1
    return Columns(0, None, list(map(plain, cells)), intents=tuple(cells)) if is_header else None


def find_columns(place: str, cells: Sequence[str], reading: Reading) -> Columns | None:
    """The columns, if `cells` is a header that has those which are needed."""
    options = reading.options
    names = list(map(plain, cells))
    texts = _candidates(names, options.text_column, _TEXT)
    labels = _candidates(names, options.label_column, _LABEL) if reading.labelled else []
    numbered = []
    if options.text_column and not options.label_column:
        labels = [index for index in labels if index not in texts]
    if not texts and not options.text_column:
        numbered = _candidates([name.rstrip(string.digits) for name in names], None, _TEXT)
        texts = numbered[:1]
    if not texts or (reading.labelled and not labels):
        return None
    for role, indices in (("text", texts), ("label", labels)):
        if len(indices) > 1:
            both = " and ".join(f"{cells[index].strip()!r} ({index + 1})" for index in indices)
            raise BitintentError(f"{place}: the columns {both} could each be the {role}. Choose with --{role}-column")
    if texts == labels:
        raise BitintentError(f"{place}: the text and the label cannot be the same column")

    given = [options.text_column, options.label_column] if reading.labelled else [options.text_column]
    by_number = all(str(column).isdecimal() and str(column) not in names for column in given)
    chosen = [names[index] for index in texts + labels]
    is_header = not by_number or _candidates(chosen, None, _TEXT + _LABEL)
    return Columns(texts[0], labels[0] if labels else None, names if is_header else [], tuple(numbered[1:]))


def guess_columns(rows: Sequence[Sequence[str]], reading: Reading) -> Columns | None:
    """The columns of a table with no header, if it has two and only one of them can be the labels."""
    options = reading.options
    pairs = [[cell.strip() for cell in cells[:2]] for cells in rows if len(cells) > 1]
    is_two_wide = sum(not "".join(cells[2:]).strip() for cells in rows if len(cells) > 1) > 0.9 * len(rows)
    if options.text_column or options.label_column or len(pairs) < 2 or not is_two_wide:
        return None
    for text, label in ((0, 1), (1, 0)):
        if len({pair[label] for pair in pairs}) == len(pairs) and not reading.labelled:
            continue  # as likely to be plain sentences, each with a comma
        if _are_sentences_and_labels([pair[text] for pair in pairs], [pair[label] for pair in pairs]):
            return Columns(text, label, [])
    return None


def _are_sentences_and_labels(texts: list[str], labels: list[str]) -> bool:
    """The first row must be like the others, or it may be a header with names that are not known."""
    if sum(text.count(" ") for text in texts) <= sum(label.count(" ") for label in labels):
        return False
    labels_recur = len(set(labels)) <= 0.75 * len(set(texts))
    labels_are_names = all(re.fullmatch(r"[^\W\d][\w./-]*", label) for label in labels)
    first_is_sentence = labels_are_names and len(texts[0].split()) >= 3 and not texts[0].istitle()
    if labels_recur:
        return labels[0] in labels[1:] or (first_is_sentence and not _candidates([plain(labels[0])], None, _LABEL))
    are_numbered = len({label.rstrip(string.digits) for label in labels}) == 1  # such as q1, q2: ids, not intents
    return first_is_sentence and not are_numbered and len(labels) < 5 and labels[0].islower()


def no_header(name: str, first: Sequence[str], reading: Reading) -> BitintentError:
    given = [repr(column) for column in (reading.options.text_column, reading.options.label_column) if column]
    return BitintentError(
        f"{name} has no header that names {' and '.join(given) or 'a text and a label column'}: it begins "
        f"{list(first)!r:.100}. Give --text-column and --label-column, as names or as numbers. "
        "If each column is an intent's, give --intent-columns"
    )


def _candidates(names: list[str], given: str | int | None, usual: tuple[str, ...]) -> list[int]:
    """The columns that the user's name or number means, or else those with a usual name, singular or plural."""
    if given:
        named = [index for index, name in enumerate(names) if name == plain(str(given))]
        return named or [index for index in range(len(names)) if str(index + 1) == str(given)]
    singulars = [name[:-3] + "y" if name.endswith("ies") else name.removesuffix("s") for name in names]
    for group in usual:
        wanted = group.split()
        if found := [index for index, name in enumerate(names) if name in wanted or singulars[index] in wanted]:
            return found
    return []


def plain(name: str) -> str:
    """A column's name in lower case, with only its letters and digits."""
    return _letters(name[:100])


@lru_cache(maxsize=1 << 14)
def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
