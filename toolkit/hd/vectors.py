"""The kernel's inner loops."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bitintent.hd.spec import MAX_WEIGHT, WAYS
from bitintent.head import BLOCK
from bitintent.machine.vectors import I8, I32, load_vector, shuffle, splat, store_vector

GROUP = 255 // MAX_WEIGHT  # this many weights fit in a byte

_BLOCK_BYTES = BLOCK // 8


@intrinsic
def find_way(_: Any, slots: Any, wanted: Any) -> Any:
    """The first of a bucket's slots that equals `wanted` but for its weight, or WAYS."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = ir.IntType(16)
        differences = builder.xor(load_vector(builder, arguments[0], item, WAYS), splat(builder, arguments[1], WAYS))
        matches = builder.icmp_unsigned("<=", differences, splat(builder, item(MAX_WEIGHT), WAYS))
        bits = builder.or_(builder.zext(builder.bitcast(matches, ir.IntType(WAYS)), I32), I32(1 << WAYS))
        return builder.cttz(bits, ir.IntType(1)(1))

    return types.uint32(slots, types.uint16), generate


@intrinsic
def add_rows(_: Any, sums: Any, table: Any, offsets: Any, weights: Any, count: Any) -> Any:
    """For each of at most GROUP blocks, at `table + offsets[i]`, add `weights[i]` to the `sums` of its set bits.

    Bit j of byte i is dimension 16 j + i, so that one test of a whole register serves sixteen dimensions.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, table, offsets, weights, count = arguments
        lanes = ir.VectorType(I8, BLOCK)
        planes = ir.Constant(lanes, [1 << lane // _BLOCK_BYTES for lane in range(BLOCK)])
        zero = ir.Constant(lanes, None)
        running = cgutils.alloca_once_value(builder, zero)
        with cgutils.for_range(builder, count) as loop:
            offset = builder.zext(builder.load(builder.gep(offsets, [loop.index])), count.type)
            block = load_vector(builder, builder.gep(table, [offset]), I8, _BLOCK_BYTES)
            bits = builder.and_(shuffle(builder, block, list(range(_BLOCK_BYTES)) * 8), planes)
            weight = splat(builder, builder.load(builder.gep(weights, [loop.index])), BLOCK)
            added = builder.select(builder.icmp_unsigned("!=", bits, zero), weight, zero)
            builder.store(builder.add(builder.load(running), added), running)
        wide = builder.zext(builder.load(running), ir.VectorType(I32, BLOCK))
        store_vector(builder, sums, builder.add(load_vector(builder, sums, I32, BLOCK), wide))

    return types.void(sums, table, offsets, weights, types.intp), generate
