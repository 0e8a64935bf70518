"""The last stage of every kernel. `export/head_graph.py` computes the same scores."""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numba.types import float32, int8, int32, uint8

from bitintent.head import BLOCK, HeadField
from bitintent.machine.intrinsics import Pointer, address, compiled, field, number, table, view
from bitintent.machine.vectors import I8, I32, load_vector, pin, sum_lanes


@intrinsic(prefer_literal=True)
def _dot(_: Any, unsigned: Any, signed: Any, lanes: Any) -> Any:
    """The dot product of a constant number of uint8 and int8, which is the form that x86 multiplies fastest."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.VectorType(I32, lanes.literal_value)
        first, second = (load_vector(builder, pointer, I8, wide.count) for pointer in arguments[:2])
        # Widened outside the caller's loop, an operand would no longer match the byte instructions.
        return sum_lanes(builder, builder.mul(builder.zext(first, wide), builder.sext(pin(second), wide)))

    return types.int32(unsigned, signed, lanes), generate


@compiled
def _odds_against(x: float) -> float:
    """e**-x, by squaring a short series, since a kernel has no C library."""
    y = max(float32(-40), min(float32(40), x)) * float32(-1 / 64)
    # The series less its leading 1, whose square is (1 + s)**2 - 1, keeps the digits that float32 would drop.
    series = y + y * y * (float32(1 / 2) + y * float32(1 / 6) + y * y * (float32(1 / 24) + y * float32(1 / 120)))
    for _ in range(6):
        series *= series + float32(2)
    return series + float32(1)


@compiled
def answer(image: Pointer, vector: Pointer, unknown: float, scores: Pointer) -> tuple[int, float]:
    """The intent and confidence of an int8 `vector`, which is all zeros for a text with no known words.

    `unknown` is one more dimension of it, in which every prototype is 0.
    """
    dim, prototypes = field(image, HeadField.DIM), table(image, HeadField.PROTOTYPES, uint8)
    squares, excess = int32(0), int32(0)
    for block in range(0, dim, BLOCK):
        for lane in range(block, block + BLOCK):
            squares = int32(squares + vector[lane] * vector[lane])
            excess = int32(excess + vector[lane])
    length = float32(math.sqrt(float32(max(squares, int32(1))) + unknown * unknown))
    to_cosine = float32(1) / (length * number(image, HeadField.NORM))

    intent, best, second = 0, -(1 << 30), -(1 << 30)
    for index in range(field(image, HeadField.INTENT_COUNT)):
        prototype = view(prototypes, index * dim, uint8)
        score = -128 * excess
        if dim == 256:  # the default width adds up its lanes once, not once a block
            score += _dot(prototype, vector, 256)
        else:
            for block in range(0, dim, BLOCK):
                score += _dot(view(prototype, block, uint8), view(vector, block, int8), BLOCK)
        if address(scores) != 0:
            scores[index] = float32(score) * to_cosine
        intent = index if score > best else intent
        best, second = max(best, score), max(second, min(best, score))

    if squares == 0:
        return -1, float32(0)
    top, lead = float32(int32(best)) * to_cosine, float32(int32(best - second)) * to_cosine
    outside = _odds_against(number(image, HeadField.STEEPNESS) * (top - number(image, HeadField.EDGE)))
    wrong = _odds_against(number(image, HeadField.MARGIN) * lead + number(image, HeadField.BIAS))
    confidence = float32(1) / ((float32(1) + outside) * (float32(1) + wrong))
    return (intent if confidence >= number(image, HeadField.THRESHOLD) else -1), confidence
