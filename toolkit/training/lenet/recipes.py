"""Each network's shape and training settings: ours, and the paper's."""

import math
from dataclasses import dataclass

from bitintent.models.lenet.encoder import Block, Shape

# The paper's shape.
_FILTERS = (128, 256, 512)
_POOLS = (3, 2, 3)
_HIDDEN = 128


@dataclass(frozen=True)
class Recipe:
    dim: int
    shape: Shape
    binary: bool
    steps: int
    batch: int
    rate: float
    is_paper: bool = False  # RMSprop at a constant rate, clipped gradients, and plain logits
    dropout: float = 0.0  # before the classifier
    word_dropout: float = 0.0
    word_mixing: float = 0.0  # the chance, for each word, of adding one from any sentence
    flips: float = 0.0  # the share of the input's signs that are flipped


def choose_recipe(kind: str, dim: int | None, examples: int, is_paper: bool) -> Recipe:
    """`examples` counts them as balanced, with every intent as large as the largest."""
    binary = kind != "text-lenet"
    dim = dim or (512 if is_paper else 4096)
    if is_paper:
        shape = _shape(kind, dim, 1, _POOLS, _HIDDEN)
        batch = 4 if examples < 1000 else 64
        steps = math.ceil(15 * examples / batch)
        return Recipe(dim, shape, binary, steps, batch, rate=1e-3, is_paper=True, dropout=0.5)
    # Neighbouring dimensions of an HD vector are unrelated, so few positions and little pooling lose least.
    shape = _shape(kind, dim, dim // 8, (1, 1, 2), 256)
    batch = 32 if examples < 2000 else 128
    steps = max(400, 12 * examples // batch)
    return Recipe(
        dim, shape, binary, steps, batch, 3e-3 if binary else 1e-3, word_dropout=0.2, word_mixing=0.2, flips=0.1
    )


def _shape(kind: str, dim: int, channels: int, pools: tuple[int, ...], hidden: int) -> Shape:
    if kind == "binary-mlp":
        return Shape(dim, (Block(1, hidden),))
    shape = Shape(channels, tuple(Block(3, *pair) for pair in zip(_FILTERS, pools, strict=True)))
    return shape._replace(blocks=(*shape.blocks, Block(shape.sizes(dim)[-1][0], hidden)))
