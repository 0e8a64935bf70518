"""The judge: the part of a head that turns a sentence's scores and words into a confidence and an answer."""

import struct
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple, Self

from bitintent.core.modelfile import Tensor, expect
from bitintent.jit.image import build_image
from bitintent.models.verifier.tables import Verifier

THRESHOLD = 0.3
VETO = -1e9  # added to the first logit of a sentence that must get no intent, whatever its words

JudgeField = IntEnum(
    "JudgeField",
    "INTENT_COUNT REFUSES_LONG HAS_VERIFIER STEEPNESS EDGE MARGIN BIAS LENIENCY THRESHOLDS VERIFIER",
    start=0,
)


class Calibration(NamedTuple):
    """Confidence is the chance that a sentence asks for the intent at all, times the chance that no other fits better.

    Two logits come from the scores: the closeness, steepness * (score - edge), and the lead, margin * (score - the
    runner-up's) + bias. The second chance is logistic(lead). The first is logistic(the verifier's output + leniency),
    or logistic(closeness) in a model without a verifier.
    """

    steepness: float
    edge: float
    margin: float
    bias: float
    leniency: float = 0.0


@dataclass(frozen=True)
class Judge:
    intents: tuple[str, ...]
    calibration: Calibration
    threshold: float
    thresholds: dict[str, float]  # of the intents that have their own
    verifier: Verifier | None
    refuses_long: bool  # whether a text that the model cannot read to its end gets no intent

    def __post_init__(self) -> None:
        expect(all(abs(value) < 1e6 for value in self.calibration), "its calibration is out of range")
        expect(self.thresholds.keys() <= set(self.intents), "it has a threshold for an intent that it lacks")
        values = (self.threshold, *self.thresholds.values())
        expect(all(0 <= value <= 1 for value in values), "its threshold is not from 0 to 1")
        expect(not self.verifier or self.verifier.traits.shape[0] == len(self.intents), "its verifier lacks an intent")

    def each_threshold(self) -> list[float]:
        """The threshold in force for each intent."""
        return [self.thresholds.get(intent, self.threshold) for intent in self.intents]

    def image(self) -> bytes:
        count = len(self.intents)
        thresholds = struct.pack(f"{count}f", *self.each_threshold())
        verifier = self.verifier.image(self.intents) if self.verifier else b""
        flags = (int(self.refuses_long), int(bool(verifier)))
        return build_image(count, *flags, *map(float, self.calibration), thresholds, verifier)

    def tensors(self) -> dict[str, Tensor]:
        return self.verifier.tensors() if self.verifier else {}

    def settings(self) -> dict[str, Any]:
        return {
            "intents": self.intents,
            "calibration": self.calibration._asdict(),
            "threshold": self.threshold,
            "thresholds": self.thresholds,
            "refuses_long": self.refuses_long,
        }

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> Self:
        """Format 1 has no thresholds by intent and no verifier, and answers a long text by its start."""
        return cls(
            tuple(settings["intents"]),
            Calibration(**settings["calibration"]),
            settings["threshold"],
            dict(settings.get("thresholds", {})),
            Verifier.restore(tensors),
            bool(settings.get("refuses_long", False)),
        )
