"""A stack of convolutions over a sentence's HD vector. A dense layer is one as wide as its input."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple, Self

from bitintent.core.encoder import Encoder, Layer, Parts
from bitintent.core.modelfile import Tensor, expect
from bitintent.jit.image import build_image
from bitintent.models.head import Head
from bitintent.text.fold.table import FoldTable
from bitintent.text.ngrams.encoder import NgramEncoder

WORD = 32  # channels in a packed word, and filters that the kernel takes at once
_MAX_WORDS = 1 << 15  # of a layer's output, which the kernel keeps on its stack

NetField = IntEnum("NetField", "NGRAMS HEAD CHANNELS ROOM BLOCK_COUNT BLOCKS", start=0)
BlockField = IntEnum("BlockField", "WIDTH FILTERS POOL LENGTH WEIGHTS OFFSETS", start=0)


class Block(NamedTuple):
    """A convolution without padding, its activation, and the maximum of each `pool` positions."""

    width: int
    filters: int
    pool: int = 1


class Shape(NamedTuple):
    channels: int  # the vector is read as positions of this many channels
    blocks: tuple[Block, ...]

    def sizes(self, dim: int) -> list[tuple[int, int]]:
        """The positions and channels of the input, and of each block's output."""
        sizes = [(dim // self.channels, self.channels)]
        for block in self.blocks:
            sizes.append(((sizes[-1][0] - block.width + 1) // block.pool, block.filters))
        return sizes


def words(channels: int) -> int:
    """How many packed words hold a bit for each of `channels`."""
    return -(-channels // WORD)


@dataclass(frozen=True)
class NetEncoder(Encoder):
    """The kernel checks no bounds, so all that it relies on is checked here.

    A float block has float32 weights [filter, width, channel], offsets that are its biases, and a ReLU.
    A binary one has int32 weights [filter / 32, width * words, filter % 32], with a set bit for -1. It gives
    -1 where more input bits than its offset differ from those.
    """

    ngrams: NgramEncoder
    shape: Shape
    weights: tuple[Tensor, ...]
    offsets: tuple[Tensor, ...]

    def __post_init__(self) -> None:
        channels, blocks = self.shape
        numbers = [channels, *(number for block in blocks for number in block)]
        expect(0 < len(blocks) <= 16 and all(type(n) is int and n > 0 for n in numbers), "its shape is impossible")
        sizes = self.shape.sizes(self.ngrams.dim)
        expect(self.ngrams.dim % channels == 0 and (channels == 1 or channels % WORD == 0), "its input is misshapen")
        expect(all(0 < length * words(depth) <= _MAX_WORDS for length, depth in sizes), "a layer's size is impossible")
        expect(sizes[-1][0] == 1 and all(block.filters % WORD == 0 for block in blocks), "its layers do not join")
        for block, (_, depth), weights, offsets in zip(blocks, sizes, self.weights, self.offsets, strict=False):
            packed = weights.fits("int32", block.filters // WORD, block.width * words(depth), WORD)
            fits = packed if self.is_binary else weights.fits("float32", block.filters, block.width, depth)
            expect(fits and offsets.fits(weights.dtype, block.filters), "a layer's weights are misshapen")

    @property
    def fold(self) -> FoldTable:
        return self.ngrams.fold

    @property
    def is_binary(self) -> bool:
        return self.weights[0].dtype == "int32"

    @property
    def dim(self) -> int:
        return self.shape.blocks[-1].filters

    def names(self) -> list[str]:
        sizes = self.shape.sizes(self.ngrams.dim)
        kinds = [
            "dense" if block.width == size[0] else "conv" for block, size in zip(self.shape.blocks, sizes, strict=False)
        ]
        return [f"{kind}_{number}" for number, kind in enumerate(kinds, 1)]

    def image(self, head: Head) -> bytes:
        sizes = self.shape.sizes(self.ngrams.dim)
        room = max(length * words(depth) for length, depth in sizes)
        layers = zip(self.shape.blocks, sizes[1:], self.weights, self.offsets, strict=True)
        blocks = [build_image(*block, size[0], weights.data, offsets.data) for block, size, weights, offsets in layers]
        return build_image(
            self.ngrams.image, head.image(), self.shape.channels, room, len(blocks), build_image(*blocks)
        )

    @property
    def max_bytes(self) -> int:
        return self.fold.max_bytes

    def layers(self) -> list[Layer]:
        layers = self.ngrams.layers()
        sizes = self.shape.sizes(self.ngrams.dim)
        for index, (name, block) in enumerate(zip(self.names(), self.shape.blocks, strict=True)):
            size = len(self.weights[index].data) + len(self.offsets[index].data)
            layers.append(Layer(name, (block.filters, block.width, sizes[index][1]), 1 if self.is_binary else 32, size))
        return layers

    def parts(self) -> Parts:
        settings, tensors = self.ngrams.parts()
        for index, (weights, offsets) in enumerate(zip(self.weights, self.offsets, strict=True)):
            tensors |= {f"weights_{index}": weights, f"offsets_{index}": offsets}
        return settings | self.shape._asdict(), tensors

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> Self:
        shape = Shape(settings["channels"], tuple(Block(*block) for block in settings["blocks"]))
        weights, offsets = (
            tuple(tensors[f"{name}_{index}"] for index in range(len(shape.blocks))) for name in ("weights", "offsets")
        )
        return cls(NgramEncoder.restore(settings, tensors), shape, weights, offsets)
