"""From a sentence to the sum of its bound trigrams.

Each symbol has a random ±1 vector, its item. A token is wrapped in separators, and each of its trigrams is
the product of its three items, the j-th rotated by j. A text is the sum of its trigrams.
"""

import ctypes
import hashlib
from collections.abc import Iterable, Sequence
from ctypes import c_char_p, c_ssize_t, c_void_p
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from bitintent.core.encoder import Encoder, Layer, Parts
from bitintent.core.errors import BitintentError
from bitintent.core.modelfile import Tensor, expect
from bitintent.core.predictor import Text, to_utf8
from bitintent.jit.image import build_image
from bitintent.jit.loader import entry_points
from bitintent.text.fold.table import FoldTable
from bitintent.text.ngrams.tokenizers import Tokenizer

if TYPE_CHECKING:
    import numpy as np

COLUMN = 64  # bytes of an item that the kernel takes at once
MAX_DIM = 16384
MAX_ITEMS = 4093
KERNEL = "bitintent.text.ngrams.kernel"

NgramField = IntEnum("NgramField", "DIM ITEM_COUNT FOLD ITEMS", start=0)
Form = IntEnum("Form", "FLOAT SIGNS PACKED", start=0)

_Symbols = ctypes.CFUNCTYPE(c_ssize_t, c_char_p, c_char_p, c_ssize_t, c_void_p)
_Encode = ctypes.CFUNCTYPE(None, c_char_p, c_char_p, c_void_p, c_ssize_t, c_void_p, c_ssize_t, c_void_p, c_void_p)


@dataclass(frozen=True)
class NgramEncoder(Encoder):
    tokenizer: Tokenizer
    fold: FoldTable
    width: int  # the dimensions
    item_count: int  # a symbol's item is the symbol modulo this
    seed: int  # from which the items are made anew, so that no file need hold them

    def __post_init__(self) -> None:
        expect(all(type(value) is int for value in (self.width, self.item_count, self.seed)), "a size is no integer")
        expect(_is_width(self.width) and 0 < self.item_count <= MAX_ITEMS, "its item memory is misshapen")

    @classmethod
    def fit(
        cls,
        texts: Sequence[str],
        tokenizer: Tokenizer,
        dim: int,
        max_bytes: int,
        seed: int,
        labels: Sequence[int] | None = None,
    ) -> Self:
        """An encoder with the fewest items that tell all the symbols of `texts` apart, up to MAX_ITEMS.

        With the texts' `labels`, it chooses which accents and marks count.
        """
        import numpy as np

        from bitintent.text.fold.building import build_fold_table
        from bitintent.text.fold.spelling import Spelling, choose_spelling

        if not _is_width(dim):
            raise BitintentError(f"dim must be a multiple of {8 * COLUMN} up to {MAX_DIM}, not {dim}")
        spelling = Spelling() if labels is None else choose_spelling(texts, labels)
        fold = build_fold_table(texts, max_bytes, spelling=spelling)
        text = to_utf8(" ".join(texts))
        symbols = np.empty(len(text) + 1, np.int32)
        count = _Symbols(entry_points(KERNEL)["symbols"])(fold.image(), text, len(text), symbols.ctypes.data)
        alphabet = np.union1d(symbols[:count], list(b"\0abcdefghijklmnopqrstuvwxyz0123456789"))
        counts = (count for count in range(127, MAX_ITEMS) if len(np.unique(alphabet % count)) == len(alphabet))
        return cls(tokenizer, fold, dim, next(counts, MAX_ITEMS), seed)

    @property
    def dim(self) -> int:
        return self.width

    def items(self) -> Tensor:
        """uint8 [item, dim / 8]. Bit p of byte k is dimension `p * dim / 8 + k`, and is set for -1."""
        shape = (self.item_count, self.dim // 8)
        return Tensor("uint8", shape, hashlib.shake_128(b"%d" % self.seed).digest(shape[0] * shape[1]))

    @cached_property
    def image(self) -> bytes:
        """Each item follows the bytes that wrap around, so that to rotate it by j is to start j bytes earlier."""
        size = self.dim // 8
        items = self.items().data
        wrap = bytes((byte << 1 | byte >> 7) & 0xFF for byte in range(256))
        rows = (items[start : start + size] for start in range(0, len(items), size))
        table = b"".join(row[-COLUMN:].translate(wrap) + row for row in rows)
        return build_image(self.dim, self.item_count, self.fold.image(), table)

    def spell(self, text: Text) -> Text:
        return self.tokenizer.spell(text, self.fold.max_bytes)

    def encode(self, texts: Iterable[Text], form: Form) -> tuple["np.ndarray", "np.ndarray"]:
        """As `bundle`, of as much of each sentence as a model reads."""
        return self.bundle([to_utf8(self.spell(text))[: self.fold.max_bytes] for text in texts], form)

    def bundle(self, spelled: Sequence[bytes], form: Form) -> tuple["np.ndarray", "np.ndarray"]:
        """A vector for each text of tokens, and whether the text had any.

        FLOAT is the sum at length √dim, and SIGNS its signs with 0 as +1, both float32. PACKED is those signs
        as uint8 [text, dim / 8], the first in the lowest bit, which is set for -1.
        """
        import numpy as np

        count, sizes = len(spelled), list(map(len, spelled))
        vectors = np.empty((count, self.dim // 8), "u1") if form == Form.PACKED else np.empty((count, self.dim), "f4")
        has_words, scratch = np.empty(count, bool), np.empty(4 * max(sizes, default=0) + 8, np.int32)
        lengths = np.array(sizes, np.intp)
        arrays = (lengths.ctypes.data, count, scratch.ctypes.data, form, vectors.ctypes.data, has_words.ctypes.data)
        _Encode(entry_points(KERNEL)["encode"])(self.image, b"".join(spelled), *arrays)
        return vectors, has_words

    @property
    def max_bytes(self) -> int:
        return self.fold.max_bytes

    def layers(self) -> list[Layer]:
        stored = [
            Layer.of(f"{self.tokenizer.name} {name}", tensor) for name, tensor in self.tokenizer.tensors().items()
        ]
        fold = Layer("fold table", self.fold.blocks.shape, 32, self.fold.size_bytes)
        return [*stored, fold, Layer("item memory, from its seed", (self.item_count, self.dim), 1, 0)]

    def parts(self) -> Parts:
        settings = {"tokenizer": self.tokenizer.name, "max_bytes": self.fold.max_bytes, "dim": self.dim}
        settings |= {"item_count": self.item_count, "item_seed": self.seed}
        return settings, self.fold.tensors() | self.tokenizer.tensors()

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> Self:
        sizes = (settings["dim"], settings["item_count"], settings["item_seed"])
        return cls(Tokenizer.restore(settings, tensors), FoldTable.restore(settings, tensors), *sizes)


def _is_width(dim: int) -> bool:
    return 0 < dim <= MAX_DIM and dim % (8 * COLUMN) == 0
