"""From a vector to its scores, in Python for Numba. `export/head_graph.py` computes the same."""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numba.types import float32, int8, int16, int32

from bitintent.jit.intrinsics import Pointer, address, compiled, field, number, stack, table, view
from bitintent.jit.vectors import (
    FAMILY,
    I8,
    I16,
    I32,
    add_pairs,
    load_vector,
    multiply_pairs,
    reduce_lanes,
    shuffle,
)
from bitintent.models.head import BLOCK, HeadField

_WIDE = 2 * BLOCK
_STRIDE = 16 if FAMILY == "scalar" else BLOCK
_IS_X86 = FAMILY == "x86"
_ITEM = int16 if _IS_X86 else int8  # of the vector as it is multiplied. x86 is quickest with 16 bits


@intrinsic(prefer_literal=True)
def _dot(_: Any, vector: Any, prototype: Any, lanes: Any) -> Any:
    """The dot product of a constant number of values, in the form that the CPU multiplies fastest."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        count = lanes.literal_value
        if _IS_X86:
            parts = (_pair_products(builder, arguments[0], arguments[1], start) for start in range(0, count, 32))
            return reduce_lanes(builder, "add", reduce(builder.add, parts))
        if FAMILY == "wasm":  # it widens as it loads, and has no quick product of bytes
            eights = (
                [load_vector(builder, builder.gep(pointer, [I32(start)]), I8, 8) for pointer in arguments[:2]]
                for start in range(0, count, 8)
            )
            return reduce_lanes(
                builder, "add", reduce(builder.add, (multiply_pairs(builder, *pair) for pair in eights))
            )
        first, second = (load_vector(builder, pointer, I8, count) for pointer in arguments[:2])
        # The vector stays within ±127, so two products fit in 16 bits.
        products = builder.mul(*(builder.sext(operand, ir.VectorType(I16, count)) for operand in (first, second)))
        halves = (shuffle(builder, products, list(range(start, start + count // 2))) for start in (0, count // 2))
        pairs = builder.add(*halves)
        quads = (
            add_pairs(builder, shuffle(builder, pairs, [*range(start, start + 8)])) for start in range(0, count // 2, 8)
        )
        return reduce_lanes(builder, "add", reduce(builder.add, quads))

    return types.int32(vector, prototype, lanes), generate


def _pair_products(builder: Any, vector: Any, prototype: Any, start: int) -> Any:
    """The products of 32 values from `start`, with neighbours summed, which LLVM knows as x86's PMADDWD."""
    wide = ir.VectorType(I32, 32)
    first = builder.sext(load_vector(builder, builder.gep(vector, [I32(start)]), I16, 32), wide)
    second = builder.sext(load_vector(builder, builder.gep(prototype, [I32(start)]), I8, 32), wide)
    products = builder.mul(first, second)
    return builder.add(*(shuffle(builder, products, list(range(side, 32, 2))) for side in (0, 1)))


@intrinsic
def _root(_: Any, value: Any) -> Any:
    """The square root of a float32 of at least 1, with no call to a C library."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (square,) = arguments
        if FAMILY != "scalar":
            return builder.call(builder.module.declare_intrinsic("llvm.sqrt", [square.type]), [square])
        # Halving the exponent comes within 6%, and each of Newton's steps doubles the digits.
        halved = builder.add(builder.lshr(builder.bitcast(square, I32), I32(1)), I32(127 << 22))
        root = builder.bitcast(halved, square.type)
        for _ in range(3):
            root = builder.fmul(builder.fadd(root, builder.fdiv(square, root)), square.type(0.5))
        return root

    return float32(float32), generate


@compiled
def _product(vector: Pointer, prototype: Pointer, dim: int) -> int:
    """The dot product of `dim` values."""
    # With the usual sizes spelled out, the compiler makes a loop over the intents for each, with no loop inside it.
    if _IS_X86 and dim == BLOCK:
        return _dot(vector, prototype, BLOCK)
    if _IS_X86 and dim == _WIDE:
        return _dot(vector, prototype, _WIDE)
    product = int32(0)
    for start in range(0, dim, _STRIDE):
        product = int32(product + _dot(view(vector, start, _ITEM), view(prototype, start, int8), _STRIDE))
    return product


@compiled
def score(image: Pointer, vector: Pointer, unknown: float, scores: Pointer) -> tuple[int, float, float, float, bool]:
    """Score an int8 `vector` by cosine, into `scores` unless that is null.

    `unknown` is one more dimension of the vector, in which every prototype is 0.
    Gives the top intent, which is -1 if the vector is all zeros; its score; the runner-up's; the surplus; and
    whether a decoy beats them all. The surplus is the cosine to the top intent's centre less its score, or 0 in a
    head with no centres. A prototype stresses what parts its intent from the others, and a centre does not, so a low
    surplus marks a sentence that has an intent's key words and little else of it.
    """
    dim = field(image, HeadField.DIM)
    values = stack(dim, _ITEM)
    squares = int32(0)
    for block in range(0, dim, BLOCK):
        for lane in range(block, block + BLOCK):
            squares = int32(squares + vector[lane] * vector[lane])
            values[lane] = vector[lane]
    length = _root(float32(max(squares, int32(1))) + unknown * unknown)
    to_cosine = float32(1) / (length * number(image, HeadField.NORM))

    prototypes = table(image, HeadField.PROTOTYPES, int8)
    count = field(image, HeadField.INTENT_COUNT)
    intent = int32(0)
    best = second = int32(-(1 << 30))
    for index in range(count):
        product = _product(values, view(prototypes, index * dim, int8), dim)
        if address(scores) != 0:
            scores[index] = float32(product) * to_cosine
        intent = int32(index) if product > best else intent
        second = max(second, min(best, product))
        best = max(best, product)
    is_decoyed = False
    for index in range(count, count + field(image, HeadField.DECOY_COUNT)):
        is_decoyed |= _product(values, view(prototypes, index * dim, int8), dim) > best
    top = float32(int32(best)) * to_cosine
    surplus = float32(0)
    if field(image, HeadField.HAS_CENTRES):
        surplus = _along(values, view(table(image, HeadField.CENTRES, int8), intent * dim, int8), dim) / length - top
    return (intent if squares else -1), top, float32(int32(second)) * to_cosine, surplus, is_decoyed


@compiled
def _along(vector: Pointer, direction: Pointer, dim: int) -> float:
    """The length of the part of `vector` that lies along `direction`."""
    squares = int32(0)
    for block in range(0, dim, BLOCK):
        for lane in range(block, block + BLOCK):
            squares = int32(squares + direction[lane] * direction[lane])
    return float32(int32(_product(vector, direction, dim))) / _root(float32(max(squares, int32(1))))
