"""The tables that turn a sentence into a vector."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Self

from bitintent.fold.table import FoldTable
from bitintent.hd import spec
from bitintent.head import Head
from bitintent.machine.image import build_image
from bitintent.model import Encoder, Layer, Parts
from bitintent.modelfile import Tensor, expect

Field = IntEnum("Field", "DIM ROW_COUNT FOLD HEAD WEIGHTS ROWS", start=0)


@dataclass(frozen=True)
class HdEncoder(Encoder):
    """The kernel checks no bounds, so all that it relies on is checked here."""

    fold: FoldTable
    rows: Tensor  # uint8 [row, dim / 8]: one bit a dimension
    weights: Tensor  # uint8 [row]

    def __post_init__(self) -> None:
        expect(self.rows.fits("uint8", None, None), "its rows are not a matrix of bytes")
        expect(self.rows.shape[0] <= spec.MAX_ROWS, f"it has {self.rows.shape[0]} rows")
        expect(self.weights.fits("uint8", self.rows.shape[0]), "it lacks a weight for each row")
        expect(not self.weights.data.translate(None, bytes(range(spec.MAX_WEIGHT + 1))), "a weight is too large")

    @property
    def dim(self) -> int:
        return 8 * self.rows.shape[1]

    def image(self, head: Head) -> bytes:
        tables = (self.fold.image(), head.image(), self.weights.data, self.rows.data)
        return build_image(self.dim, self.rows.shape[0], *tables)

    def layers(self) -> list[Layer]:
        return [
            Layer("fold table", self.fold.blocks.shape, 32, self.fold.size_bytes),
            Layer("token rows", (self.rows.shape[0], self.dim), 1, len(self.rows.data)),
            Layer.of("row weights", self.weights),
        ]

    def parts(self) -> Parts:
        return {"max_bytes": self.fold.max_bytes}, self.fold.tensors() | {"rows": self.rows, "weights": self.weights}

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> Self:
        return cls(FoldTable.restore(settings, tensors), tensors["rows"], tensors["weights"])
