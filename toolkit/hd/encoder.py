"""The tables that turn a sentence into a vector, and their layout in the kernel's memory."""

import struct
from dataclasses import dataclass
from enum import IntEnum

from bitintent.hd import spec
from bitintent.head import Head
from bitintent.modelfile import Tensor, expect


@dataclass(frozen=True)
class Encoder:
    """The kernel checks no bounds, so all that it relies on is checked here."""

    pages: Tensor  # uint16: a block number for each page of code points
    blocks: Tensor  # int32 [block, PAGE]: fold entries
    rows: Tensor  # uint8 [row, dim / 8]: one bit a dimension
    weights: Tensor  # uint8 [row]
    max_bytes: int

    def __post_init__(self) -> None:
        layout = [(tensor.dtype, len(tensor.shape)) for tensor in self.tensors().values()]
        expect(layout == [("uint16", 1), ("int32", 2), ("uint8", 2), ("uint8", 1)], "a table has the wrong type")
        expect(type(self.max_bytes) is int and 0 < self.max_bytes <= spec.MAX_BYTES, "its text length is out of range")
        count = self.rows.shape[0]
        expect(0 < count <= spec.MAX_ROWS, f"it has {count} rows")
        expect(self.weights.shape == (count,), f"it has {self.weights.shape[0]} weights for {count} rows")
        expect(self.dim % spec.BLOCK_BITS == 0 and 0 < self.dim <= spec.MAX_DIM, f"its rows have {self.dim} bits")
        expect(not self.weights.data.translate(None, bytes(range(spec.MAX_WEIGHT + 1))), "a weight is too large")
        self._check_fold_table()

    def _check_fold_table(self) -> None:
        pages, entries = memoryview(self.pages.data).cast("H"), memoryview(self.blocks.data).cast("i")
        expect(self.blocks.shape[1] == spec.PAGE and 2 < len(pages) <= 0x4401, "its fold table has the wrong shape")
        expect(max(page & ~spec.RELATIVE for page in set(pages)) < self.blocks.shape[0], "a page has no block")
        last = entries[pages[-1] * spec.PAGE :][: spec.PAGE]
        expect(pages[-1] < spec.RELATIVE and not any(last), "its last page is not all separators")
        # The kernel reads ASCII straight from the first two blocks, and has room for one symbol a byte.
        kinds = {entry % (1 << spec.KIND_BITS) for entry in entries[:128]}
        expect(list(pages[:2]) == [0, 1] and kinds <= {spec.SYMBOL, spec.MARK}, "its ASCII entries are misplaced")

    @property
    def dim(self) -> int:
        return 8 * self.rows.shape[1]

    def tensors(self) -> dict[str, Tensor]:
        return {"pages": self.pages, "blocks": self.blocks, "rows": self.rows, "weights": self.weights}


class Field(IntEnum):
    """The 32-bit words that open an image."""

    MAX_BYTES = 0
    PAGE_COUNT = 1
    ROW_COUNT = 2
    DIM = 3
    INTENT_COUNT = 4
    # Where each table starts, in bytes.
    PAGES = 5
    BLOCKS = 6
    ROWS = 7
    WEIGHTS = 8
    PROTOTYPES = 9  # as uint8, 128 more than their values
    # float32
    NORM = 10
    TOP = 11
    MARGIN = 12
    BIAS = 13
    THRESHOLD = 14


def build_image(encoder: Encoder, head: Head) -> bytes:
    """A model as one block of memory, with each table on a cache line."""
    expect(head.dim == encoder.dim, f"its prototypes have {head.dim} dimensions and its rows {encoder.dim}")
    image, starts = bytearray(4 * len(Field)), []
    prototypes = head.prototypes.data.translate(bytes(value ^ 0x80 for value in range(256)))
    for table in (*(tensor.data for tensor in encoder.tensors().values()), prototypes):
        image += bytes(-len(image) % 64)
        starts.append(len(image))
        image += table
    counts = (encoder.max_bytes, encoder.pages.shape[0], encoder.rows.shape[0], encoder.dim, len(head.intents))
    struct.pack_into("10i5f", image, 0, *counts, *starts, head.norm, *head.calibration, head.threshold)
    return bytes(image)
