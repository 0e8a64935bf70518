"""What `parse` finds in a sentence."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Slot:
    """A value in a command, such as the room or the minutes.

    Attributes:
        name: The slot's name in the training data.
        text: The words as they were said, which are `sentence[start:end]`.
        value: The canonical value of a listed synonym, a number, or a duration in seconds. Otherwise `text`.
        start: The offset of its first code point, or of its first byte where the sentence was given as bytes.
        end: The offset past its last.
    """

    name: str
    text: str
    value: str | int | float
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Command:
    """One request in a sentence.

    Attributes:
        intent: What is asked for.
        confidence: The chance that the intent is right.
        start: The offset of its first word, counted as a slot's is.
        end: The offset past its last word.
        slots: Its values, in the order in which they were said.
    """

    intent: str
    confidence: float
    start: int
    end: int
    slots: tuple[Slot, ...] = ()
