"""The head as graph ops, for TFLite and ONNX. It computes the same as `head_kernel.py` and `judge_kernel.py`."""

from typing import Any, NamedTuple

import numpy as np

from bitintent.export.ops import Ops
from bitintent.export.verifier_graph import add_verifier
from bitintent.models.head import Head
from bitintent.models.judge import VETO

_LEAST = 1e-37  # under any confidence that the kernel gives a text with words
_VETOES = np.array([[VETO, 0]], np.float32)


class Sentence(NamedTuple):
    """What the head takes."""

    vector: Any  # float32 [1, dim], or of two other sizes with that product. It is all zeros for a text with no words
    words: Any  # int64 [words + 1]: their hashes, and a 0
    too_long: Any  # float32 with one value: 0, or at least 1 if the text may go on past what the model reads
    order: np.ndarray | None = None  # the prototypes' dimension that each of the vector's stands for
    unknown: Any = None  # one more dimension of the vector, in which every prototype is 0
    has_surplus: bool = False  # whether the verifier weighs the cosine to the top intent's centre


class Answer(NamedTuple):
    scores: Any
    intent: Any
    confidence: Any
    top: Any  # the intent before rejection
    best: Any  # the two highest scores
    surplus: Any  # as `head_kernel.score` defines it


def add_head(graph: Ops, sentence: Sentence, head: Head) -> Answer:
    apply = graph.arithmetic
    squares = graph.op("SUM", graph.op("SQUARE", sentence.vector), [0, 1])
    whole = squares if sentence.unknown is None else graph.op("ADD", squares, graph.op("SQUARE", sentence.unknown))
    length = apply("MUL", graph.op("SQRT", apply("MAXIMUM", whole, 1e-12)), head.norm)
    products = _products(graph, sentence, head.prototypes.array())
    scores = apply("DIV", products, length)
    best, ranked = graph.ops("TOPK_V2", [scores, 2], [np.float32, np.int32])
    top = graph.op("STRIDED_SLICE", ranked, [0, 0], [1, 1], [1, 1], shrinkAxisMask=1)

    steepness, edge, margin, bias, leniency = head.calibration
    slopes = np.array([[steepness, 0], [margin, -margin]], np.float32)
    logits = graph.op("FULLY_CONNECTED", best, slopes, np.array([-steepness * edge, bias], np.float32))
    surplus = np.zeros((1, 1), np.float32)
    if head.verifier and head.centres and sentence.has_surplus:
        surplus = _surplus(graph, sentence, head, top, best, length)
    if head.verifier:
        signals = (logits, surplus)
        logits = add_verifier(graph, head.verifier, head.intents, sentence.words, top, signals, leniency)
    vetoes = [sentence.too_long] if head.refuses_long else []
    if head.decoys:
        decoy = graph.op("REDUCE_MAX", _products(graph, sentence, head.decoys.array()), 1)
        is_decoyed = graph.op("GREATER", decoy, graph.op("REDUCE_MAX", products, 1), dtype=np.bool_)
        vetoes.append(graph.cast(is_decoyed, np.float32))
    for veto in vetoes:
        logits = graph.op("ADD", logits, apply("MUL", veto, _VETOES))

    # Runtimes round the logistic function's tail to 0, and a threshold of 0 must still pass any text with words.
    chance = apply("MAXIMUM", graph.op("REDUCE_PROD", graph.op("LOGISTIC", logits), 1), _LEAST)
    confidence = graph.op("MUL", chance, graph.op("SIGN", squares))
    thresholds = np.maximum(head.judge().each_threshold(), _LEAST).astype(np.float32)
    threshold = graph.op("GATHER", thresholds, top) if head.thresholds else thresholds[:1]
    is_refused = graph.op("LESS", confidence, threshold, dtype=np.bool_)
    return Answer(scores, graph.op("SELECT", is_refused, [-1], top, dtype=np.int32), confidence, top, best, surplus)


def _products(graph: Ops, sentence: Sentence, rows: np.ndarray) -> Any:
    ordered = rows if sentence.order is None else rows[:, sentence.order]
    return graph.op("FULLY_CONNECTED", sentence.vector, graph.dequantize(ordered))


def _surplus(graph: Ops, sentence: Sentence, head: Head, top: Any, best: Any, length: Any) -> Any:
    """`length` is the vector's, times the prototypes'."""
    assert head.centres
    centres = head.centres.array()[:, sentence.order]
    lengths = np.linalg.norm(centres.astype(np.float32), axis=1).clip(min=1)
    centre = graph.cast(graph.op("GATHER", centres, top), np.float32)
    factor = graph.op("GATHER", (head.norm / lengths).astype(np.float32), top)
    along = graph.op("MUL", graph.op("FULLY_CONNECTED", sentence.vector, centre), factor)
    return graph.op("SUB", graph.op("DIV", along, length), graph.op("REDUCE_MAX", best, 1))
