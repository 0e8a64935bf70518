"""The kernel's inner loops."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bitintent.jit.vectors import FAMILY, I8, I16, I32, load_vector, opaque, reduce_lanes, shuffle, splat, store_vector
from bitintent.models.hd.spec import MAX_WEIGHT, WAYS, WEIGHT_BITS
from bitintent.models.head import BLOCK
from bitintent.text.words import MASK, TRIGRAM_KEYS

GROUP = 255 // MAX_WEIGHT  # this many weights fit in a byte

_BLOCK_BYTES = BLOCK // 8
_WORD = {"wasm": I16, "scalar": I32}.get(FAMILY, I8)


@intrinsic(prefer_literal=True)
def hash_trigrams(_: Any, symbols: Any, hashes: Any, lanes: Any) -> Any:
    """Hash a constant number of trigrams, the first of which opens `symbols`.

    Only letters see their neighbours. Squaring makes a word's sum depend on its letters' order.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        count = lanes.literal_value
        narrow = ir.VectorType(I32, count)
        wide = ir.VectorType(ir.IntType(64), count)
        zero = narrow(None)
        mask = narrow([MASK] * count)
        keys = [narrow([key] * count) for key in TRIGRAM_KEYS]
        left, middle, right = (
            load_vector(builder, builder.gep(arguments[0], [I32(at)]), I32, count) for at in range(3)
        )

        def if_letter(symbol: Any, value: Any) -> Any:
            return builder.select(builder.icmp_signed(">", symbol, zero), value, zero)

        sides = builder.add(builder.mul(if_letter(left, left), keys[0]), builder.mul(if_letter(right, right), keys[2]))
        mixed = builder.zext(
            builder.and_(builder.add(builder.mul(middle, keys[1]), if_letter(middle, sides)), mask), wide
        )
        square = builder.mul(mixed, mixed)
        low = builder.trunc(square, narrow)
        high = builder.trunc(builder.lshr(square, wide([31] * count)), narrow)
        folded = builder.add(builder.and_(low, mask), high)  # 2**31 is 1, modulo the prime MASK
        less = builder.sub(folded, mask)
        store_vector(builder, arguments[1], builder.select(builder.icmp_unsigned("<", folded, less), folded, less))

    return types.void(symbols, hashes, lanes), generate


@intrinsic
def find_entry(_: Any, entries: Any, wanted: Any) -> Any:
    """`way << WEIGHT_BITS | weight` of a bucket's first entry that is `wanted` but for its weight.

    If there is none, the way is WAYS and the weight 0.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        differences = builder.xor(load_vector(builder, arguments[0], I16, WAYS), splat(builder, arguments[1], WAYS))
        ways = ir.Constant(differences.type, [way << WEIGHT_BITS for way in range(WAYS)])
        matches = builder.icmp_unsigned("<=", differences, splat(builder, I16(MAX_WEIGHT), WAYS))
        codes = builder.select(matches, builder.or_(differences, ways), splat(builder, I16(WAYS << WEIGHT_BITS), WAYS))
        return reduce_lanes(builder, "umin", codes)

    return types.uint16(entries, types.uint16), generate


def _weigh_bits(builder: Any, block: Any, weight: Any, ones: Any) -> Any:
    """A byte for each bit of `block`: `weight` where it is set, else 0."""
    lanes = ir.VectorType(I8, BLOCK)
    if FAMILY == "x86":
        planes = ir.Constant(lanes, [1 << lane // _BLOCK_BYTES for lane in range(BLOCK)])
        bits = builder.and_(shuffle(builder, block, list(range(_BLOCK_BYTES)) * 8), planes)
        zero = ir.Constant(lanes, None)
        return builder.select(builder.icmp_unsigned("!=", bits, zero), splat(builder, weight, BLOCK), zero)
    # Elsewhere a shift, a mask and a product are quickest, in the narrowest lanes that the CPU multiplies.
    count = 8 * _BLOCK_BYTES // _WORD.width
    words = shuffle(builder, builder.bitcast(block, ir.VectorType(_WORD, count)), list(range(count)) * 8)
    shifted = builder.lshr(words, ir.Constant(words.type, [lane // count for lane in range(8 * count)]))
    return builder.mul(
        builder.and_(shifted, splat(builder, ones, 8 * count)), splat(builder, builder.zext(weight, _WORD), 8 * count)
    )


@intrinsic
def add_rows(_: Any, sums: Any, table: Any, offsets: Any, weights: Any, count: Any) -> Any:
    """For each of at most GROUP blocks, at `table + offsets[i]`, add `weights[i]` to the `sums` of its set bits.

    Bit j of byte i is dimension 16 j + i, so that one test of a whole register serves sixteen dimensions.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, table, offsets, weights, count = arguments
        running = cgutils.alloca_once_value(builder, ir.Constant(ir.VectorType(_WORD, 8 * BLOCK // _WORD.width), None))
        ones = opaque(builder, _WORD(0x01010101 % (1 << _WORD.width)))
        with cgutils.for_range(builder, count) as loop:
            offset = builder.zext(builder.load(builder.gep(offsets, [loop.index])), count.type)
            block = load_vector(builder, builder.gep(table, [offset]), I8, _BLOCK_BYTES)
            added = _weigh_bits(builder, block, builder.load(builder.gep(weights, [loop.index])), ones)
            builder.store(builder.add(builder.load(running), added), running)
        wide = builder.zext(builder.bitcast(builder.load(running), ir.VectorType(I8, BLOCK)), ir.VectorType(I32, BLOCK))
        store_vector(builder, sums, builder.add(load_vector(builder, sums, I32, BLOCK), wide))

    return types.void(sums, table, offsets, weights, types.intp), generate
