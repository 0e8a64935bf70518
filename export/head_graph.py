"""The head as TFLite builtin ops. It computes the same scores as the toolkit's `head_kernel.py`."""

import math

import numpy as np

from bitintent.graph import Graph, Value
from bitintent.head import Head


def add_head(graph: Graph, vector: Value, head: Head, order: np.ndarray | None = None) -> None:
    """Add the outputs. `vector` is all zeros for a text with no words, and has the head's dimensions in `order`."""
    apply, count = graph.arithmetic, len(head.intents)
    prototypes = head.prototypes.array() if order is None else head.prototypes.array()[:, order]
    products = graph.op("FULLY_CONNECTED", vector, graph.dequantize(prototypes))
    squares = graph.op("SUM", apply("MUL", vector, vector), [0, 1])
    length = apply("MUL", graph.op("SQRT", apply("MAXIMUM", squares, 1e-12)), head.norm)
    scores = apply("DIV", products, length)

    best, ranked = graph.ops("TOPK_V2", [scores, 2], [np.float32, np.int32])
    top, margin, bias = head.calibration
    logit = apply("ADD", graph.op("SUM", apply("MUL", best, [[top + margin, -margin]]), 1), bias)
    has_words = graph.cast(squares, np.bool_)
    confidence = apply("MUL", graph.op("LOGISTIC", logit), graph.cast(has_words, np.float32))
    # Compared as logits, because runtimes round the logistic function's tails in their own ways.
    confident = graph.op("GREATER_EQUAL", logit, np.float32(_logit(head.threshold)), dtype=np.bool_)
    accepted = graph.op("LOGICAL_AND", confident, has_words)
    first = graph.op("RESHAPE", graph.op("SLICE", ranked, [0, 0], [1, 1]), [1])
    graph.output("scores", scores, [1, count])
    graph.output("intent", graph.op("SELECT", accepted, first, [-1], dtype=np.int32), [1])
    graph.output("confidence", confidence, [1])


def _logit(probability: float) -> float:
    return math.log(probability / (1 - probability)) if 0 < probability < 1 else math.copysign(1e30, probability - 0.5)
