"""A model's verifier as it is stored: what it knows of words, and the network that weighs that. See docs/format.md."""

import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate
from typing import Self

from bitintent.core.encoder import Layer
from bitintent.core.modelfile import Tensor, expect
from bitintent.jit.division import reciprocal
from bitintent.jit.image import build_image
from bitintent.models.verifier.codes import CODES

KEY_MASK = (1 << 29) - 1
WAYS = 4  # entries in a bucket
MIN_BUCKETS = 512  # keys of one bucket differ by at least this, so an entry less another key is never taken for a code
EMPTY = -1024

LANES = 32  # of a word's vector
TRAITS = 15  # numbers that describe an intent's examples
INPUTS = LANES + TRAITS + 3  # the last are the head's two logits, and the surplus
HIDDEN = 32
VERDICT_LOGITS = (1e4, -1e4, 0.0)  # what each verdict adds to the network's output

VerifierField = IntEnum("VerifierField", "BUCKETS RECIPROCAL SHIFT ENTRIES SALTS TRAITS VECTORS HIDDEN OUTPUT", start=0)
_PREFIX = "verifier_"


def salt(intent: str) -> int:
    """What is added to a hash to make the key of its entry for `intent`."""
    return zlib.crc32(intent.encode()) & KEY_MASK


def sentence_hash(words: Sequence[int]) -> int:
    """The sum of the running sums of the words and the 0 that ends them, which depends on their order."""
    return sum(accumulate([*words, 0]))


@dataclass(frozen=True)
class Verifier:
    """The kernel checks no bounds, so all that it relies on is checked here."""

    entries: Tensor  # int32 [bucket, WAYS]: a key plus its code. A key's bucket is the key modulo their count
    traits: Tensor  # int8 [intent, TRAITS]
    vectors: Tensor  # int8 [code, 2, LANES]: what a code adds at its own word, and from there to the sentence's end
    hidden: Tensor  # float32 [INPUTS + 1, HIDDEN]: weights, then biases
    output: Tensor  # float32 [HIDDEN + 2]: the hidden units' weights, that of the head's first logit, and a bias

    def __post_init__(self) -> None:
        expect(self.entries.fits("int32", None, WAYS), "its verifier's entries are misshapen")
        expect(MIN_BUCKETS <= self.buckets <= KEY_MASK, "its verifier has too few entries")
        expect(self.traits.fits("int8", None, TRAITS), "its verifier's traits are misshapen")
        is_network = (
            self.vectors.fits("int8", CODES, 2, LANES)
            and self.hidden.fits("float32", INPUTS + 1, HIDDEN)
            and self.output.fits("float32", HIDDEN + 2)
        )
        expect(is_network, "its verifier's network is misshapen")
        weights = memoryview(self.hidden.data + self.output.data).cast("f")
        expect(sum(map(abs, weights)) < 1e6, "its verifier's weights are out of range")

    @property
    def buckets(self) -> int:
        return self.entries.shape[0]

    def find(self, hashed: int, missing: int) -> int:
        """The code of a hash, as the kernel finds it. `missing` is the last code of the range that is wanted."""
        key = hashed & KEY_MASK
        bucket = struct.unpack_from(f"{WAYS}i", self.entries.data, 4 * WAYS * (key % self.buckets))
        return min([entry - key for entry in bucket if entry >= key] + [missing])

    def image(self, intents: Sequence[str]) -> bytes:
        salts = struct.pack(f"{len(intents)}i", *map(salt, intents))
        tables = (self.entries.data, salts, self.traits.data, self.vectors.data, self.hidden.data, self.output.data)
        return build_image(self.buckets, *reciprocal(self.buckets), *tables)

    def layers(self) -> list[Layer]:
        network_bytes = sum(len(tensor.data) for tensor in (self.traits, self.vectors, self.hidden, self.output))
        network = Layer("verifier's network", self.vectors.shape, 8, network_bytes)
        return [Layer.of("verifier's words", self.entries), network]

    def tensors(self) -> dict[str, Tensor]:
        return {_PREFIX + name: tensor for name, tensor in vars(self).items()}

    @classmethod
    def restore(cls, tensors: dict[str, Tensor]) -> Self | None:
        """None for a model without a verifier, as are all of format 1."""
        own = {name.removeprefix(_PREFIX): tensor for name, tensor in tensors.items() if name.startswith(_PREFIX)}
        return cls(**own) if own else None
