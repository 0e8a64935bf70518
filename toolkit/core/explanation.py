"""What `explain` gives."""

from dataclasses import dataclass

from bitintent.core.ranking import Ranked


@dataclass(frozen=True)
class WordEffect:
    """What the top intent would lose if one word were left out. A word that counts against it has less than 0."""

    word: str
    start: int  # in code points
    end: int
    score: float
    confidence: float
    note: str  # what the verifier knows of the word, or ""


@dataclass(frozen=True)
class Explanation:
    text: str
    intent: str | None  # as `predict` gives it
    top_intent: str | None  # before rejection. None only for a text with no words
    confidence: float
    threshold: float  # the top intent's
    words: list[WordEffect]
    runners_up: list[Ranked]
    reasons: list[str]  # why it was refused, a sentence each. Empty if it was not
