"""The parts that every template language is parsed into. A plain string is a part too: words to be said."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

from bitintent.core.errors import BitintentError


@dataclass(eq=False)
class Series:
    """All of its parts, in order."""

    parts: list[Part]


@dataclass(eq=False)
class Choice:
    """One of its parts. An optional part is a choice between itself and ""."""

    parts: list[Part]


@dataclass(eq=False)
class AnyOrder:
    """All of its parts, in any order."""

    parts: list[Part]


@dataclass(eq=False)
class Slot:
    """What `body` says is the slot `name`."""

    name: str
    body: Part


@dataclass(eq=False)
class Meaning:
    """What `body` says stands for the canonical `value`."""

    body: Part
    value: str


@dataclass(eq=False)
class Numbers:
    """A whole number from `low` to `high`, both included."""

    low: int
    high: int
    step: int = 1

    @classmethod
    def checked(cls, place: str, low: int, high: int, step: int) -> Self:
        if low > high or step < 1:
            raise BitintentError(f"{place}: there are no numbers from {low} to {high} in steps of {step}")
        return cls(low, high, step)


@dataclass(eq=False)
class StandIn:
    """Words for a slot whose values the data does not list. `hints` are its type and names, the most telling first."""

    hints: tuple[str, ...]


@dataclass(eq=False)
class Reference:
    """A rule, which is looked up when it is said, since it may be defined later in the file."""

    name: str
    find: Callable[[str], Part | None]


Part = str | Series | Choice | AnyOrder | Slot | Meaning | Numbers | StandIn | Reference


class Template(NamedTuple):
    place: str
    text: str  # as written
    part: Part
    intent: str
    language: str = ""
