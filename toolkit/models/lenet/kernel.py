"""A binary network by XNOR and popcount, from UTF-8 to an intent. A set bit is -1."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numba.types import float32, int8, int32, intp, uint8, uint32

from bitintent.jit.bindings import bind
from bitintent.jit.intrinsics import Pointer, compiled, field, stack, table, view
from bitintent.jit.vectors import I32, load_vector, sign_bits, splat
from bitintent.models.hd.hashing import hash_words
from bitintent.models.head_kernel import score
from bitintent.models.judge_kernel import answering
from bitintent.models.lenet.encoder import WORD, BlockField, NetField
from bitintent.text.ngrams.encoder import NgramField
from bitintent.text.ngrams.kernel import bundle, pack_signs


@intrinsic
def _fire(_: Any, inputs: Any, weights: Any, count: Any, limits: Any) -> Any:
    """A bit for each of 32 filters, set if more than its limit of `count` words' bits differ from its weights."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        inputs, weights, count, limits = arguments
        lanes = ir.VectorType(I32, WORD)
        popcount = builder.module.declare_intrinsic(f"llvm.ctpop.v{WORD}i32", (), ir.FunctionType(lanes, [lanes]))
        total = cgutils.alloca_once_value(builder, ir.Constant(lanes, None))
        with cgutils.for_range(builder, count) as loop:
            word = splat(builder, builder.load(builder.gep(inputs, [loop.index])), WORD)
            row = load_vector(builder, builder.gep(weights, [builder.mul(loop.index, count.type(WORD))]), I32, WORD)
            builder.store(builder.add(builder.load(total), builder.call(popcount, [builder.xor(word, row)])), total)
        return sign_bits(
            builder, builder.icmp_signed(">", builder.load(total), load_vector(builder, limits, I32, WORD))
        )

    return uint32(inputs, weights, intp, limits), generate


@compiled
def _convolve(block: Pointer, inputs: Pointer, depth: int, outputs: Pointer) -> int:
    """From positions of `depth` words to the block's output, whose depth it gives."""
    width = field(block, BlockField.WIDTH)
    pool = field(block, BlockField.POOL)
    groups = field(block, BlockField.FILTERS) // WORD
    span = width * depth
    length = field(block, BlockField.LENGTH)
    for group in range(groups):
        weights = view(table(block, BlockField.WEIGHTS, uint32), group * span * WORD, uint32)
        limits = view(table(block, BlockField.OFFSETS, int32), group * WORD, int32)
        for position in range(length):
            bits = uint32(0xFFFFFFFF)  # a maximum is -1 only if all are
            for step in range(position * pool, (position + 1) * pool):
                bits &= _fire(view(inputs, step * depth, uint32), weights, span, limits)
            outputs[position * groups + group] = bits
    return groups


@compiled
def _read(image: Pointer, text: Pointer, size: int, words: Pointer, scores: Pointer) -> tuple[int, Any]:
    ngrams = table(image, NetField.NGRAMS, uint8)
    channels = field(image, NetField.CHANNELS)
    dim = field(ngrams, NgramField.DIM)
    sums = stack(dim, int32)
    has_words = bundle(ngrams, text, size, stack(4 * size + 8, int32), sums) > 0
    inputs = stack(field(image, NetField.ROOM), uint32)
    outputs = stack(field(image, NetField.ROOM), uint32)
    if channels == 1:
        for lane in range(dim):
            inputs[lane] = sums[lane] < 0
    else:
        pack_signs(sums, dim, inputs)

    depth = (channels + WORD - 1) // WORD
    blocks = table(image, NetField.BLOCKS, uint8)
    for index in range(field(image, NetField.BLOCK_COUNT)):
        depth = _convolve(view(blocks, view(blocks, 0, int32)[index], uint8), inputs, depth, outputs)
        inputs, outputs = outputs, inputs

    vector = stack(depth * WORD, int8)
    for word in range(depth):
        for bit in range(WORD):
            vector[word * WORD + bit] = has_words * (1 - 2 * int32(inputs[word] >> bit & 1))
    fold, head = _parts(image)
    return hash_words(fold, text, size, words), score(head, vector, float32(0), scores)


@compiled
def _parts(image: Pointer) -> tuple[Pointer, Pointer]:
    return table(table(image, NetField.NGRAMS, uint8), NgramField.FOLD, uint8), table(image, NetField.HEAD, uint8)


classify, rank = answering(_read, _parts)


def entry_points() -> dict[str, Any]:
    return bind(classify, rank)
