"""The head: from a sentence's vector to an intent and a confidence, by cosine to one prototype an intent."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Self

from bitintent.core.encoder import Layer
from bitintent.core.errors import BitintentError
from bitintent.core.modelfile import Tensor, expect
from bitintent.core.names import check_known
from bitintent.core.predictor import is_intent_name
from bitintent.jit.image import build_image
from bitintent.models.judge import THRESHOLD, Calibration, Judge
from bitintent.models.verifier.tables import Verifier

if TYPE_CHECKING:
    import numpy as np

MAX_INTENTS = 10_000
BLOCK = 128  # a vector is a whole number of blocks
MAX_DIM = 1024  # keeps every score below 2**24, where float32 is exact

HeadField = IntEnum("HeadField", "DIM INTENT_COUNT DECOY_COUNT HAS_CENTRES PROTOTYPES CENTRES NORM JUDGE", start=0)

__all__ = ["BLOCK", "MAX_DIM", "MAX_INTENTS", "THRESHOLD", "Calibration", "Head", "HeadField", "check_intents"]


@dataclass(frozen=True)
class Head:
    """Prototypes that give a vector its scores, and the fields of the `Judge` that answers from those."""

    intents: tuple[str, ...]
    prototypes: Tensor  # int8 [intent, dim]
    norm: float  # the length that the prototypes had before rounding
    calibration: Calibration
    threshold: float
    centres: Tensor | None = None  # int8 [intent, dim]: 256 times the mean of its sentences' directions
    decoys: Tensor | None = None  # int8 [decoy, dim]: forgotten intents' prototypes. A sentence nearest one is refused
    thresholds: dict[str, float] = field(default_factory=dict)
    verifier: Verifier | None = None
    refuses_long: bool = False

    def __post_init__(self) -> None:
        check_intents(self.intents)
        expect(self.prototypes.fits("int8", len(self.intents), None), "it lacks an int8 prototype for each intent")
        expect(self.dim % BLOCK == 0 and self.dim <= MAX_DIM, f"its prototypes have {self.dim} dimensions")
        expect(not self.centres or self.centres.fits("int8", *self.prototypes.shape), "its centres are misshapen")
        expect(not self.decoys or self.decoys.fits("int8", None, self.dim), "its decoys are misshapen")
        expect(1 <= self.norm < 1e6, "its prototypes' length is out of range")
        self.judge()  # which checks its own fields

    @classmethod
    def of(cls, intents: tuple[str, ...], directions: "np.ndarray", calibration: Calibration) -> Self:
        """A head whose prototypes are the float rows of `directions`, all scaled alike."""
        units = directions / (directions**2).sum(axis=1).max() ** 0.5
        norm = int(127 / abs(units).max())
        return cls(intents, Tensor.of((units * norm).round().astype("int8")), norm, calibration, THRESHOLD)

    @property
    def dim(self) -> int:
        return self.prototypes.shape[1]

    def judge(self) -> Judge:
        return Judge(self.intents, self.calibration, self.threshold, self.thresholds, self.verifier, self.refuses_long)

    def image(self) -> bytes:
        rows = self.prototypes.data + (self.decoys.data if self.decoys else b"")
        decoy_count = self.decoys.shape[0] if self.decoys else 0
        centres = self.centres.data if self.centres and self.verifier else b""
        counts = (len(self.intents), decoy_count, int(bool(centres)))
        return build_image(self.dim, *counts, rows, centres, float(self.norm), self.judge().image())

    def without(self, intents: Sequence[str]) -> Self:
        """The head with `intents` removed. Their prototypes become decoys, lest other intents take their sentences."""
        import numpy as np

        check_known(intents, self.intents)
        is_kept = np.array([intent not in intents for intent in self.intents])
        if is_kept.sum() < 2:
            raise BitintentError("a model needs at least two intents")

        def kept_rows(tensor: Tensor) -> Tensor:
            return Tensor.of(tensor.array()[is_kept])

        decoys = [self.decoys.array()] if self.decoys else []
        decoys.append(self.prototypes.array()[~is_kept])
        return replace(
            self,
            intents=tuple(intent for intent in self.intents if intent not in intents),
            prototypes=kept_rows(self.prototypes),
            centres=self.centres and kept_rows(self.centres),
            decoys=Tensor.of(np.concatenate(decoys)) if intents else self.decoys,
            thresholds={intent: value for intent, value in self.thresholds.items() if intent not in intents},
            verifier=self.verifier and replace(self.verifier, traits=kept_rows(self.verifier.traits)),
        )

    def layers(self) -> list[Layer]:
        layers = [Layer.of(name, tensor) for name, tensor in self._own_tensors().items()]
        return layers + (self.verifier.layers() if self.verifier else [])

    def tensors(self) -> dict[str, Tensor]:
        return self._own_tensors() | self.judge().tensors()

    def settings(self) -> dict[str, Any]:
        return self.judge().settings() | {"prototype_norm": self.norm}

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> Self:
        return cls(
            prototypes=tensors["prototypes"],
            norm=settings["prototype_norm"],
            centres=tensors.get("centres"),
            decoys=tensors.get("decoys"),
            **vars(Judge.restore(settings, tensors)),
        )

    def _own_tensors(self) -> dict[str, Tensor]:
        tensors = {"prototypes": self.prototypes, "centres": self.centres, "decoys": self.decoys}
        return {name: tensor for name, tensor in tensors.items() if tensor}


def check_intents(intents: tuple[str, ...]) -> None:
    expect(2 <= len(intents) <= MAX_INTENTS, f"it has {len(intents)} intents")
    expect(all(map(is_intent_name, intents)), "an intent's name is not a line of text")
    expect(len(set(intents)) == len(intents), "two intents have the same name")
