"""Finds a table's columns of sentences and intents, whichever format it came in."""

import re
import string
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from bitintent.core.errors import BitintentError
from bitintent.data.reading import Reading

HEADER_LINES = 30  # a spreadsheet may have a title above its header
# The second names count only where none of the first is there.
_TEXT = ("text sentence utterance phrase query", "example question message input trainingphrase usersays")
_LABEL = ("label intent category", "intentname intentlabel labeltext class tag target")

Record = tuple[str, Sequence[str]]  # a place and its cells


class Columns(NamedTuple):
    text: int
    label: int | None
    header: list[str]  # empty where the columns were given by number
    more: tuple[int, ...] = ()  # further columns of sentences, as in `Example 1`, `Example 2`
    intents: tuple[str, ...] = ()  # where every column is an intent's, their names

    @property
    def used(self) -> tuple[int | None, ...]:
        return self.text, self.label, *self.more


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
    names, options = list(map(plain, cells)), reading.options
    wanted = [("text", options.text_column, _TEXT), ("label", options.label_column, _LABEL)]
    found = [_candidates(names, given, usual) for _, given, usual in wanted]
    if options.text_column:
        found[1] = [index for index in found[1] if index not in found[0]]
    numbered = []
    if not found[0] and not options.text_column:
        numbered = _candidates([name.rstrip(string.digits) for name in names], None, _TEXT)
        found[0] = numbered[:1]
    if not found[0] or (reading.labelled and not found[1]):
        return None
    for (role, _, _), indices in zip(wanted[: 1 + reading.labelled], found, strict=False):
        if len(indices) > 1:
            both = " and ".join(f"{cells[index].strip()!r} ({index + 1})" for index in indices)
            raise BitintentError(f"{place}: the columns {both} could each be the {role}. Choose with --{role}-column")
    if found[0] == found[1]:
        raise BitintentError(f"{place}: the text and the label cannot be the same column")
    chosen = [index for indices in found for index in indices[:1]]
    by_number = all(
        str(given).isdecimal() and plain(str(given)) not in names for _, given, _ in wanted[: 1 + reading.labelled]
    )
    is_header = not by_number or any(
        _candidates([names[index]], None, usual) for index in chosen for usual in (_TEXT, _LABEL)
    )
    return Columns(found[0][0], found[1][0] if reading.labelled else None, names if is_header else [], (*numbered[1:],))


def no_header(name: str, first: Sequence[str], reading: Reading) -> BitintentError:
    given = [repr(column) for column in (reading.options.text_column, reading.options.label_column) if column]
    return BitintentError(
        f"{name} has no header that names {' and '.join(given) or 'a text and a label column'}: it begins "
        f"{list(first)!r:.100}. Give --text-column and --label-column, as names or as numbers. "
        "If each column is an intent's, give --intent-columns"
    )


def _candidates(names: list[str], given: str | int | None, usual: tuple[str, ...]) -> list[int]:
    if given:
        named = [index for index, name in enumerate(names) if name == plain(str(given))]
        return named or [index for index in range(len(names)) if str(index + 1) == str(given)]
    singulars = [re.sub("ies$", "y", name) if name.endswith("ies") else name.removesuffix("s") for name in names]
    tiers = (
        [index for index, name in enumerate(names) if {name, singulars[index]} & set(tier.split())] for tier in usual
    )
    return next(filter(None, tiers), [])


def plain(name: str) -> str:
    return _letters(name[:100])


@lru_cache(maxsize=1 << 14)
def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
