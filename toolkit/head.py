"""The head: from a sentence's vector to an intent and a confidence, by cosine to one prototype an intent."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from bitintent.examples import is_intent_name
from bitintent.modelfile import Tensor, expect

if TYPE_CHECKING:
    import numpy as np

MAX_INTENTS = 10_000


class Calibration(NamedTuple):
    """confidence = logistic(top * best score + margin * (best - second best) + bias)"""

    top: float
    margin: float
    bias: float


@dataclass(frozen=True)
class Head:
    intents: tuple[str, ...]
    prototypes: Tensor  # int8 [intent, dim]
    norm: float  # the length that every prototype had before rounding
    calibration: Calibration
    threshold: float

    def __post_init__(self) -> None:
        check_intents(self.intents)
        shape = self.prototypes.shape
        expect(self.prototypes.dtype == "int8" and len(shape) == 2, "its prototypes are not an int8 matrix")
        expect(shape[0] == len(self.intents), f"it has {shape[0]} prototypes for {len(self.intents)} intents")
        expect(1 <= self.norm < 1e6, "its prototypes' length is out of range")
        expect(all(abs(value) < 1e6 for value in self.calibration), "its calibration is out of range")
        expect(0 <= self.threshold <= 1, "its threshold is not from 0 to 1")

    @classmethod
    def of(cls, intents: tuple[str, ...], directions: "np.ndarray", calibration: Calibration) -> Self:
        """A head whose prototypes point along the float rows of `directions`."""
        units = directions / (directions**2).sum(axis=1, keepdims=True) ** 0.5
        norm = int(127 / abs(units).max())
        return cls(intents, Tensor.of((units * norm).round().astype("int8")), norm, calibration, threshold=0.0)

    @property
    def dim(self) -> int:
        return self.prototypes.shape[1]

    def settings(self) -> dict[str, Any]:
        return {
            "intents": self.intents,
            "prototype_norm": self.norm,
            "calibration": self.calibration._asdict(),
            "threshold": self.threshold,
        }

    @classmethod
    def restore(cls, settings: dict[str, Any], prototypes: Tensor) -> Self:
        calibration = Calibration(**settings["calibration"])
        return cls(
            tuple(settings["intents"]), prototypes, settings["prototype_norm"], calibration, settings["threshold"]
        )


def check_intents(intents: tuple[str, ...]) -> None:
    expect(2 <= len(intents) <= MAX_INTENTS, f"it has {len(intents)} intents")
    expect(all(map(is_intent_name, intents)), "an intent's name is not a line of text")
    expect(len(set(intents)) == len(intents), "two intents have the same name")
