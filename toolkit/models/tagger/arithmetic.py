"""The tagger's arithmetic on LANES dimensions at a time, in integers as narrow as it allows.

Numba would widen each step to 64 bits.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from bitintent.jit.vectors import FAMILY, I8, I16, I32, load_vector, reduce_lanes, shuffle, splat, store_vector
from bitintent.models.tagger.spec import GAIN_SHIFT, MAX_INPUT, MAX_STATE, TRIGRAM_SHIFT, WIDTH

LANES = 1 if FAMILY == "scalar" else 32
DOT_LANES = 1 if FAMILY == "scalar" else WIDTH


def _all(item: Any, value: int) -> Any:
    return ir.VectorType(item, LANES)([value] * LANES)


def _load(builder: Any, pointer: Any, item: Any, wide: Any, lanes: int = LANES) -> Any:
    """Signed values of the type `item`, as `wide`."""
    return builder.sext(load_vector(builder, pointer, item, lanes), ir.VectorType(wide, lanes))


def _narrow(builder: Any, vector: Any, low: int, high: int, item: Any) -> Any:
    """The values, kept from `low` to `high`, as `item`."""
    for comparison, limit in (("<", high), (">", low)):
        limits = _all(vector.type.element, limit)
        vector = builder.select(builder.icmp_signed(comparison, vector, limits), vector, limits)
    return builder.trunc(vector, ir.VectorType(item, LANES))


def _outputs(builder: Any, sums: Any, gains: Any, biases: Any) -> Any:
    """A layer's outputs as int16, at whose limits they stop."""
    products = builder.mul(_load(builder, sums, I16, I32), load_vector(builder, gains, I32, LANES))
    shifted = builder.ashr(builder.add(products, load_vector(builder, biases, I32, LANES)), _all(I32, GAIN_SHIFT))
    return _narrow(builder, shifted, -(1 << 15), (1 << 15) - 1, I16)


@intrinsic
def activate(_: Any, hidden: Any, sums: Any, gains: Any, biases: Any) -> Any:
    """Write a first layer's outputs, from 0 to MAX_INPUT."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        store_vector(builder, arguments[0], _narrow(builder, _outputs(builder, *arguments[1:]), 0, MAX_INPUT, I8))

    return types.void(hidden, sums, gains, biases), generate


@intrinsic
def add_outputs(_: Any, state: Any, sums: Any, gains: Any, biases: Any) -> Any:
    """Add a second layer's outputs to a state, which stays within ±MAX_STATE."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        outputs = _narrow(builder, _outputs(builder, *arguments[1:]), -2 * MAX_STATE, 2 * MAX_STATE, I16)
        total = builder.add(_load(builder, arguments[0], I8, I16), outputs)
        store_vector(builder, arguments[0], _narrow(builder, total, -MAX_STATE, MAX_STATE, I8))

    return types.void(state, sums, gains, biases), generate


@intrinsic
def first_state(_: Any, state: Any, parts: Any, trigram_count: Any, trigram_weight: Any, word_weight: Any) -> Any:
    """Write a word's first state from four `parts` of bytes: its own row's bits, how many of its trigrams' rows have
    each bit set, and two vectors."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        own, shared, *vectors = (_load(builder, builder.extract_value(arguments[1], at), I8, I16) for at in range(4))
        count, of_trigrams, of_word = (splat(builder, scalar, LANES) for scalar in arguments[2:])
        weighed = builder.mul(builder.sub(builder.add(shared, shared), count), of_trigrams)
        total = builder.ashr(builder.add(weighed, _all(I16, 1 << TRIGRAM_SHIFT - 1)), _all(I16, TRIGRAM_SHIFT))
        total = builder.add(total, builder.mul(builder.sub(builder.add(own, own), _all(I16, 1)), of_word))
        total = builder.add(total, builder.add(*vectors))
        store_vector(builder, arguments[0], _narrow(builder, total, -MAX_STATE, MAX_STATE, I8))

    return types.void(state, parts, types.int16, types.int16, types.int16), generate


@intrinsic
def dot(_: Any, first: Any, second: Any) -> Any:
    """The sum of the products of DOT_LANES int8s of each."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        products = builder.mul(*(_load(builder, pointer, I8, I16, DOT_LANES) for pointer in arguments))
        if DOT_LANES > 1:  # a state is within ±127, so two products fit in 16 bits
            half = DOT_LANES // 2
            products = builder.add(*(shuffle(builder, products, [*range(at, at + half)]) for at in (0, half)))
        return reduce_lanes(builder, "add", builder.sext(products, ir.VectorType(I32, products.type.count)))

    return types.int32(first, second), generate
