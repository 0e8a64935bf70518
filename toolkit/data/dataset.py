"""What reading gives: rows with their slots, and the data set that holds them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple


class Span(NamedTuple):
    """A slot in a sentence: `text[start:end]`, counted in code points of the text without its markup."""

    name: str
    start: int
    end: int
    value: str | None = None  # the canonical value, where the data gives one


class Row(NamedTuple):
    """One sentence of the data."""

    place: str  # for messages: the file, and where in it
    text: str
    label: str  # the intent, or "" where there is none
    spans: tuple[Span, ...] = ()  # in order, and never overlapping once the data is read
    group: str = ""  # shared by the sentences that one template gave
    language: str = ""
    split: str = ""  # such as "train" or "test", where the file says


class LeftOut(NamedTuple):
    """How many rows were not read for one reason, and where the first of them is."""

    rows: int
    place: str


def counted(count: int, things: str) -> str:
    """`things` after their count, as in "2 rows with no text". After 1, the first plural is made singular."""
    if count == 1:
        things = re.sub(r"ies\b|s\b", lambda plural: "y" if plural[0] == "ies" else "", things, count=1)
    return f"{count} {things}"


@dataclass(frozen=True)
class Dataset:
    """All that was read from a user's data. It is itself accepted wherever data is.

    Attributes:
        rows: The examples, each with an intent.
        negatives: Sentences that should get no intent. Their label is "".
        values: For each slot's name, the words that may be said and the canonical value of each.
        ranges: For each slot that holds a number, its lowest and highest value.
        left_out: What was not read, by reason.
        formats: The formats that the data was read as.
    """

    rows: list[Row]
    negatives: list[Row] = field(default_factory=list)
    values: dict[str, dict[str, str]] = field(default_factory=dict)
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    left_out: dict[str, LeftOut] = field(default_factory=dict)
    formats: list[str] = field(default_factory=list)
