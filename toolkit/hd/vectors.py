"""The kernel's inner loops, on LLVM's vector types, which lower to AVX, NEON or WebAssembly SIMD."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bitintent.hd.spec import BLOCK_BITS, MAX_WEIGHT
from bitintent.machine.intrinsics import load_vector, pin, shuffle, splat, store_vector, sum_lanes

GROUP = 255 // MAX_WEIGHT  # this many weights fit in a byte

_I8, _I32 = ir.IntType(8), ir.IntType(32)
_BLOCK_BYTES = BLOCK_BITS // 8


@intrinsic
def add_rows(_: Any, sums: Any, table: Any, offsets: Any, weights: Any, count: Any) -> Any:
    """For each of at most GROUP blocks, at `table + offsets[i]`, add `weights[i]` to the `sums` of its set bits.

    Bit j of byte i is dimension 16 j + i, so that one test of a whole register serves sixteen dimensions.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, table, offsets, weights, count = arguments
        lanes = ir.VectorType(_I8, BLOCK_BITS)
        planes = ir.Constant(lanes, [1 << lane // _BLOCK_BYTES for lane in range(BLOCK_BITS)])
        zero = ir.Constant(lanes, None)
        running = cgutils.alloca_once_value(builder, zero)
        with cgutils.for_range(builder, count) as loop:
            offset = builder.zext(builder.load(builder.gep(offsets, [loop.index])), count.type)
            block = load_vector(builder, builder.gep(table, [offset]), _I8, _BLOCK_BYTES)
            bits = builder.and_(shuffle(builder, block, list(range(_BLOCK_BYTES)) * 8), planes)
            weight = splat(builder, builder.load(builder.gep(weights, [loop.index])), BLOCK_BITS)
            added = builder.select(builder.icmp_unsigned("!=", bits, zero), weight, zero)
            builder.store(builder.add(builder.load(running), added), running)
        wide = builder.zext(builder.load(running), ir.VectorType(_I32, BLOCK_BITS))
        store_vector(builder, sums, builder.add(load_vector(builder, sums, _I32, BLOCK_BITS), wide))

    return types.void(sums, table, offsets, weights, types.intp), generate


@intrinsic(prefer_literal=True)
def dot(_: Any, unsigned: Any, signed: Any, lanes: Any) -> Any:
    """The dot product of a constant number of uint8 and int8, which is the form that x86 multiplies fastest."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.VectorType(_I32, lanes.literal_value)
        first, second = (load_vector(builder, pointer, _I8, wide.count) for pointer in arguments[:2])
        # Widened outside the caller's loop, an operand would no longer match the byte instructions.
        return sum_lanes(builder, builder.mul(builder.zext(first, wide), builder.sext(pin(second), wide)))

    return types.int32(unsigned, signed, lanes), generate
