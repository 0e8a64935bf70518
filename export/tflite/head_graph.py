"""The head as TFLite builtin ops. It computes the same scores as the toolkit's `head_kernel.py`."""

from typing import NamedTuple

import numpy as np

from bitintent.litert.graph import Graph, Value
from bitintent.models.head import Head

_LEAST = 1e-37  # under any confidence that the kernel gives a text with words


class Answer(NamedTuple):
    scores: Value
    intent: Value
    confidence: Value
    top: Value  # the intent before rejection


def add_head(
    graph: Graph, vector: Value, head: Head, order: np.ndarray | None = None, unknown: Value | None = None
) -> Answer:
    """The answer for a `vector` and an `unknown` as the kernel takes them, with its dimensions in `order`."""
    apply = graph.arithmetic
    prototypes = head.prototypes.array() if order is None else head.prototypes.array()[:, order]
    products = graph.op("FULLY_CONNECTED", vector, graph.dequantize(prototypes))
    squares = graph.op("SUM", graph.op("SQUARE", vector), [0, 1])
    whole = graph.op("ADD", squares, graph.op("SQUARE", unknown)) if unknown else squares
    scores = apply("DIV", products, apply("MUL", graph.op("SQRT", apply("MAXIMUM", whole, 1e-12)), head.norm))

    best, ranked = graph.ops("TOPK_V2", [scores, 2], [np.float32, np.int32])
    steepness, edge, margin, bias = head.calibration
    slopes = np.array([[steepness, 0], [margin, -margin]], "f4")
    offsets = np.array([-steepness * edge, bias], "f4")
    chances = graph.op("LOGISTIC", graph.op("FULLY_CONNECTED", best, slopes, offsets))
    # Runtimes round the logistic function's tail to 0, and a threshold of 0 must still pass any text with words.
    chance = apply("MAXIMUM", graph.op("REDUCE_PROD", chances, 1), _LEAST)
    confidence = graph.op("MUL", chance, graph.op("SIGN", squares))
    accepted = graph.op("GREATER_EQUAL", confidence, np.float32(max(head.threshold, _LEAST)), dtype=np.bool_)
    first = graph.op("STRIDED_SLICE", ranked, [0, 0], [1, 1], [1, 1], shrinkAxisMask=1)
    return Answer(scores, graph.op("SELECT", accepted, first, [-1], dtype=np.int32), confidence, first)
