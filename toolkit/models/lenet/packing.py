"""Between a binary block as a network has it, `sign(inputs · signs + bias)`, and as the kernel reads it."""

import numpy as np

from bitintent.core.modelfile import Tensor
from bitintent.models.lenet.encoder import WORD, NetEncoder


def pack_block(signs: np.ndarray, bias: np.ndarray) -> tuple[Tensor, Tensor]:
    """`signs` is [filter, width, channel]. Of n inputs of which m differ, the product is n - 2m."""
    filters, width, depth = signs.shape
    bits = np.pad(signs < 0, ((0, 0), (0, 0), (0, -depth % WORD)))
    packed = np.ascontiguousarray(np.packbits(bits, axis=2, bitorder="little")).view("<i4")
    limits = np.floor((width * depth + bias.astype(np.float64)) / 2).clip(-1, width * depth)
    return Tensor.of(packed.reshape(filters // WORD, WORD, -1).swapaxes(1, 2)), Tensor.of(limits.astype(np.int32))


def unpack_block(encoder: NetEncoder, index: int) -> tuple[np.ndarray, np.ndarray]:
    """float32 signs, and a bias that makes every sum odd, so that no runtime's rounding can flip its sign."""
    width, filters, _ = encoder.shape.blocks[index]
    _, depth = encoder.shape.sizes(encoder.ngrams.dim)[index]
    packed = np.ascontiguousarray(encoder.weights[index].array().swapaxes(1, 2)).view(np.uint8)
    bits = np.unpackbits(packed, axis=-1, bitorder="little").reshape(filters, width, -1)[:, :, :depth]
    bias = 2.0 * encoder.offsets[index].array() + 1 - width * depth
    return 1 - 2 * bits.astype(np.float32), bias.astype(np.float32)
