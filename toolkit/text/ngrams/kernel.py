"""Binds and bundles trigrams on packed bits. `export/ngram_graph.py` computes the same sums."""

import math
from typing import Any

from llvmlite import ir
from numba import cfunc, types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.types import CPointer, float32, int32, intp, uint8, uint32, void

from bitintent.jit.intrinsics import BYTES, OPTIONS, Pointer, compiled, field, stack, table, view
from bitintent.jit.vectors import I8, I32, load_vector, sign_bits, store_vector
from bitintent.text.fold.kernel import fold
from bitintent.text.fold.table import SOLO
from bitintent.text.ngrams.encoder import COLUMN, Form, NgramField

_GROUP = 255  # this many trigrams are counted in bytes


@intrinsic
def _subtract_bits(_: Any, sums: Any, stride: Any, items: Any, offsets: Any, count: Any) -> Any:
    """For `count` trigrams, each three `offsets` into `items`, take 2 from the sum of each bit that is set.

    It covers COLUMN bytes, whose bit p belongs to the sums from `p * stride`.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, stride, items, offsets, count = arguments
        lanes, wide = ir.VectorType(I8, COLUMN), ir.VectorType(I32, COLUMN)
        zero = ir.Constant(lanes, None)
        planes = [cgutils.alloca_once_value(builder, zero) for _ in range(8)]
        with cgutils.for_range(builder, count) as loop:
            bound, first = zero, builder.mul(loop.index, count.type(3))
            for place in range(3):
                offset = builder.load(builder.gep(offsets, [builder.add(first, count.type(place))]))
                bound = builder.xor(bound, load_vector(builder, builder.gep(items, [offset]), I8, COLUMN))
            for bit, plane in enumerate(planes):
                is_set = builder.icmp_unsigned("!=", builder.and_(bound, ir.Constant(lanes, [1 << bit] * COLUMN)), zero)
                builder.store(builder.add(builder.load(plane), builder.zext(is_set, lanes)), plane)
        for bit, plane in enumerate(planes):
            part = builder.gep(sums, [builder.mul(stride, stride.type(bit))])
            counts = builder.zext(builder.load(plane), wide)
            before = load_vector(builder, part, I32, COLUMN)
            store_vector(builder, part, builder.sub(before, builder.add(counts, counts)))

    return types.void(sums, intp, items, offsets, intp), generate


@intrinsic
def _negatives(_: Any, sums: Any) -> Any:
    """A bit for each of 32 sums, set if it is negative."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = load_vector(builder, arguments[0], I32, 32)
        return sign_bits(builder, builder.icmp_signed("<", values, ir.Constant(values.type, None)))

    return uint32(sums), generate


@compiled
def bundle(image: Pointer, text: Pointer, size: int, scratch: Pointer, sums: Pointer) -> int:
    """Write the sum of the text's trigrams, and give their count. `scratch` is `4 * size + 8` int32."""
    dim, item_count = field(image, NgramField.DIM), field(image, NgramField.ITEM_COUNT)
    symbols, offsets = view(scratch, 1, int32), view(scratch, size + 4, int32)
    length = fold(table(image, NgramField.FOLD, uint8), text, size, symbols)
    symbols[-1] = symbols[length] = 0
    count, row = 0, (dim >> 3) + COLUMN
    lift = -SOLO // item_count * item_count + item_count  # makes every symbol positive, and keeps its remainder
    for index in range(length):
        if symbols[index] != 0:
            for place in range(3):
                symbol = symbols[index - 1 + place]
                # Only letters see their neighbours, and those only if letters too.
                seen = symbol if place == 1 or min(symbol, symbols[index]) > 0 else 0
                offsets[3 * count + place] = intp(uint32(seen + lift) % uint32(item_count)) * row + COLUMN - place
            count += 1

    for lane in range(dim):
        sums[lane] = count
    for column in range(0, dim >> 3, COLUMN):
        items = view(table(image, NgramField.ITEMS, uint8), column, uint8)
        for start in range(0, count, _GROUP):
            group = view(offsets, 3 * start, int32)
            _subtract_bits(view(sums, column, int32), dim >> 3, items, group, min(_GROUP, count - start))
    return count


@compiled
def pack_signs(sums: Pointer, dim: int, words: Pointer) -> None:
    for word in range(dim >> 5):
        words[word] = _negatives(view(sums, 32 * word, int32))


def _encode(
    image: Pointer, text: Pointer, sizes: Pointer, count: int, scratch: Pointer, form: int, out: Pointer, seen: Pointer
) -> None:
    dim = field(image, NgramField.DIM)
    sums = stack(dim, int32)
    for index in range(count):
        seen[index] = bundle(image, text, sizes[index], scratch, sums) > 0
        text, vector = view(text, sizes[index], uint8), view(out, 4 * dim * index, float32)
        if form == Form.PACKED.value:
            pack_signs(sums, dim, view(out, (dim >> 3) * index, uint32))
        elif form == Form.SIGNS.value:
            for lane in range(dim):
                vector[lane] = float32(-1) if sums[lane] < 0 else float32(1)
        else:
            squares = 0
            for lane in range(dim):
                squares += sums[lane] * sums[lane]
            scale = float32(math.sqrt(dim / max(squares, 1)))
            for lane in range(dim):
                vector[lane] = float32(sums[lane]) * scale


def _symbols(image: Pointer, text: Pointer, size: int, out: Pointer) -> int:
    return fold(image, text, size, out)


def entry_points() -> dict[str, Any]:
    encode = cfunc(void(BYTES, BYTES, CPointer(intp), intp, CPointer(int32), intp, BYTES, BYTES), **OPTIONS)(_encode)
    return {"encode": encode, "symbols": cfunc(intp(BYTES, BYTES, intp, CPointer(int32)), **OPTIONS)(_symbols)}
