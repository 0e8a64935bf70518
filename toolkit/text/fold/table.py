"""The fold table, which maps a code point to an entry, `value << KIND_BITS | kind`. See docs/format.md."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Self

from bitintent.core.modelfile import Tensor, expect
from bitintent.jit.image import build_image

PAGE_BITS = 6
PAGE = 1 << PAGE_BITS
RELATIVE = 0x8000  # set on a page whose values count from its first code point, so that such pages share a block
KIND_BITS = 2
SYMBOL = 0  # the value is the next symbol: 0 separates, positive is a letter, negative is a word by itself
MARK = 1  # the value is added to the last symbol
PAIR = 2  # the value is two letters, such as ss for ß
PAIR_BITS = 14
SOLO = -(1 << 28)  # added to a code point to make its symbol negative
MAX_MARK = 1 << 18  # small enough that a text full of marks cannot overflow an int32
MAX_BYTES = 4096

FoldField = IntEnum("FoldField", "MAX_BYTES PAGE_COUNT PAGES BLOCKS", start=0)


@dataclass(frozen=True)
class FoldTable:
    """Kernels check no bounds, so all that they rely on is checked here."""

    pages: Tensor  # uint16: a block number for each page of code points
    blocks: Tensor  # int32 [block, PAGE]: entries
    max_bytes: int  # of a sentence's UTF-8; the rest is not read

    def __post_init__(self) -> None:
        expect(type(self.max_bytes) is int and 0 < self.max_bytes <= MAX_BYTES, "its text length is out of range")
        expect(self.pages.fits("uint16", None) and self.blocks.fits("int32", None, PAGE), "its fold table is misshapen")
        pages = memoryview(self.pages.data).cast("H")
        entries = memoryview(self.blocks.data).cast("i")
        expect(2 < len(pages) <= 0x4401, "its fold table has too few pages or too many")
        expect(max(page & ~RELATIVE for page in set(pages)) < self.blocks.shape[0], "a page has no block")
        last = entries[pages[-1] * PAGE :][:PAGE]
        expect(pages[-1] < RELATIVE and not any(last), "its last page is not all separators")
        # Kernels read ASCII straight from the first two blocks, and have room for one symbol a byte.
        kinds = {entry % (1 << KIND_BITS) for entry in entries[:128]}
        expect(list(pages[:2]) == [0, 1] and kinds <= {SYMBOL, MARK}, "its ASCII entries are misplaced")

    @property
    def size_bytes(self) -> int:
        return len(self.pages.data) + len(self.blocks.data)

    def image(self) -> bytes:
        return build_image(self.max_bytes, self.pages.shape[0], self.pages.data, self.blocks.data)

    def tensors(self) -> dict[str, Tensor]:
        return {"pages": self.pages, "blocks": self.blocks}

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> Self:
        return cls(tensors["pages"], tensors["blocks"], settings["max_bytes"])
