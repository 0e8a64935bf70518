"""The tables that turn a sentence into a vector."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Self

from bitintent.core.encoder import Encoder, Layer, Parts
from bitintent.core.modelfile import Tensor, expect
from bitintent.jit.division import reciprocal
from bitintent.jit.image import build_image
from bitintent.models.hd.spec import MAX_BUCKETS, WAYS
from bitintent.models.head import Head
from bitintent.text.fold.table import FoldTable

Field = IntEnum("Field", "DIM BUCKET_COUNT RECIPROCAL SHIFT UNKNOWN FOLD HEAD ENTRIES ROWS", start=0)


@dataclass(frozen=True)
class HdEncoder(Encoder):
    """The kernel checks no bounds, so all that it relies on is checked here."""

    fold: FoldTable
    entries: Tensor  # uint16 [bucket, WAYS]: a tag and a weight for each row, the most useful first
    rows: Tensor  # uint8 [bucket * WAYS, dim / 8]: one bit a dimension
    unknown: float  # what each feature without a row adds to a dimension of its own, which lowers every cosine

    def __post_init__(self) -> None:
        expect(
            self.entries.fits("uint16", None, WAYS) and self.entries.shape[0] <= MAX_BUCKETS,
            "its entries are misshapen",
        )
        expect(self.rows.fits("uint8", self.entries.shape[0] * WAYS, None), "it lacks a row for each entry")
        expect(0 <= self.unknown <= 1000, "its weight for unknown words is out of range")

    @property
    def dim(self) -> int:
        return 8 * self.rows.shape[1]

    def image(self, head: Head) -> bytes:
        buckets = self.entries.shape[0]
        tables = (self.fold.image(), head.image(), self.entries.data, self.rows.data)
        return build_image(self.dim, buckets, *reciprocal(buckets), float(self.unknown), *tables)

    @property
    def max_bytes(self) -> int:
        return self.fold.max_bytes

    def layers(self) -> list[Layer]:
        return [
            Layer("fold table", self.fold.blocks.shape, 32, self.fold.size_bytes),
            Layer.of("tags and weights", self.entries),
            Layer("token rows", (self.rows.shape[0], self.dim), 1, len(self.rows.data)),
        ]

    def parts(self) -> Parts:
        settings = {"max_bytes": self.fold.max_bytes, "unknown": self.unknown}
        return settings, self.fold.tensors() | {"slots": self.entries, "rows": self.rows}

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> Self:
        return cls(FoldTable.restore(settings, tensors), tensors["slots"], tensors["rows"], settings["unknown"])
