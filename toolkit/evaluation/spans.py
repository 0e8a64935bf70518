"""Scores the slots that a tagger finds against those that the data marks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

Extent = tuple[str, int, int]  # a slot's name, start and end


@dataclass(frozen=True)
class SlotScores:
    """A slot is right only if its name, its start and its end all are."""

    slot_f1: float  # over all slots together, whether or not the sentence's intent was right
    exact_match: float  # the share of sentences with the right intent and exactly the right slots

    @classmethod
    def of(
        cls,
        labels: Sequence[str],
        marked: Sequence[Iterable[Extent]],
        answers: Sequence[str | None],
        found: Sequence[Iterable[Extent]],
    ) -> Self:
        """From each sentence's intent and slots in the data, and those that a model gave before rejection."""
        shared = total = exact = 0
        for label, wanted, answer, given in zip(labels, map(set, marked), answers, map(set, found), strict=True):
            shared += len(wanted & given)
            total += len(wanted) + len(given)
            exact += label == answer and wanted == given
        return cls(slot_f1=2 * shared / total if total else 1.0, exact_match=exact / len(labels))
