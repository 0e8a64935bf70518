"""The head: from a sentence's vector to an intent and a confidence, by cosine to one prototype an intent."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from bitintent.core.encoder import Layer
from bitintent.core.errors import BitintentError
from bitintent.core.modelfile import Tensor, expect
from bitintent.core.predictor import check_known, is_intent_name
from bitintent.jit.image import build_image

if TYPE_CHECKING:
    import numpy as np

MAX_INTENTS = 10_000
THRESHOLD = 0.3
BLOCK = 128  # a vector is a whole number of blocks
MAX_DIM = 1024  # keeps every score below 2**24, where float32 is exact

HeadField = IntEnum("HeadField", "DIM INTENT_COUNT PROTOTYPES SUMS NORM STEEPNESS EDGE MARGIN BIAS THRESHOLD", start=0)


class Calibration(NamedTuple):
    """Confidence is the chance that a sentence has one of the intents, times the chance that it is the top one.

    The first is logistic(steepness * (best score - edge)), the second logistic(margin * (best - second) + bias).
    """

    steepness: float
    edge: float
    margin: float
    bias: float


@dataclass(frozen=True)
class Head:
    intents: tuple[str, ...]
    prototypes: Tensor  # int8 [intent, dim]
    norm: float  # the length that the prototypes had before rounding
    calibration: Calibration
    threshold: float
    centres: Tensor | None = None  # int8 [intent, dim]: 256 times the mean of its sentences' directions, for teaching
    thresholds: dict[str, float] = field(default_factory=dict)  # of the intents that have their own

    def __post_init__(self) -> None:
        check_intents(self.intents)
        expect(self.prototypes.fits("int8", len(self.intents), None), "it lacks an int8 prototype for each intent")
        expect(self.dim % BLOCK == 0 and self.dim <= MAX_DIM, f"its prototypes have {self.dim} dimensions")
        expect(not self.centres or self.centres.fits("int8", *self.prototypes.shape), "its centres are misshapen")
        expect(1 <= self.norm < 1e6, "its prototypes' length is out of range")
        expect(all(abs(value) < 1e6 for value in self.calibration), "its calibration is out of range")
        expect(0 <= self.threshold <= 1, "its threshold is not from 0 to 1")

    @classmethod
    def of(cls, intents: tuple[str, ...], directions: "np.ndarray", calibration: Calibration) -> Self:
        """A head whose prototypes are the float rows of `directions`, all scaled alike."""
        units = directions / (directions**2).sum(axis=1).max() ** 0.5
        norm = int(127 / abs(units).max())
        return cls(intents, Tensor.of((units * norm).round().astype("int8")), norm, calibration, THRESHOLD)

    @property
    def dim(self) -> int:
        return self.prototypes.shape[1]

    def image(self) -> bytes:
        values = memoryview(self.prototypes.data).cast("b")
        sums = array("i", (sum(values[start : start + self.dim]) for start in range(0, len(values), self.dim)))
        numbers = map(float, (self.norm, *self.calibration, self.threshold))
        return build_image(self.dim, len(self.intents), self.prototypes.data, sums.tobytes(), *numbers)

    def without(self, intents: Sequence[str]) -> Self:
        """The head with `intents` removed."""
        check_known(intents, self.intents)
        kept = [number for number, intent in enumerate(self.intents) if intent not in intents]
        if len(kept) < 2:
            raise BitintentError("a model needs at least two intents")
        return replace(
            self,
            intents=tuple(self.intents[number] for number in kept),
            prototypes=Tensor.of(self.prototypes.array()[kept]),
            centres=self.centres and Tensor.of(self.centres.array()[kept]),
            thresholds={intent: value for intent, value in self.thresholds.items() if intent not in intents},
        )

    def layers(self) -> list[Layer]:
        return [Layer.of(name, tensor) for name, tensor in self.tensors().items()]

    def tensors(self) -> dict[str, Tensor]:
        return {"prototypes": self.prototypes} | ({"centres": self.centres} if self.centres else {})

    def settings(self) -> dict[str, Any]:
        return {
            "intents": self.intents,
            "prototype_norm": self.norm,
            "calibration": self.calibration._asdict(),
            "threshold": self.threshold,
        }

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> Self:
        intents, calibration = tuple(settings["intents"]), Calibration(**settings["calibration"])
        numbers = (settings["prototype_norm"], calibration, settings["threshold"])
        return cls(intents, tensors["prototypes"], *numbers, tensors.get("centres"))


def check_intents(intents: tuple[str, ...]) -> None:
    expect(2 <= len(intents) <= MAX_INTENTS, f"it has {len(intents)} intents")
    expect(all(map(is_intent_name, intents)), "an intent's name is not a line of text")
    expect(len(set(intents)) == len(intents), "two intents have the same name")
