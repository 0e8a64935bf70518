"""The `hd` model as TFLite builtin ops. It computes the same integers as `hd/kernel.py`.

Hashes are int64, which never overflows here. Sums are float32, which is exact for whole numbers below 2**24.
"""

import math

import numpy as np

from bitintent.export.graph import Graph, Value
from bitintent.export.text_graph import fold, trim
from bitintent.hd import spec
from bitintent.hd.encoder import Encoder
from bitintent.hd.model import HdModel
from bitintent.head import Head


def build_graph(model: HdModel) -> Graph:
    encoder, graph = model.encoder, Graph()
    text, size = trim(graph, graph.input("text", np.uint8, [1, encoder.max_bytes]), encoder.max_bytes)
    room = graph.op("ADD", size, [3])  # a symbol or a word a byte, one for a leading mark, and both ends
    hashes = _hash_features(graph, fold(graph, text, room, encoder), room)
    _add_head(graph, _scale_to_int8(graph, _bundle(graph, hashes, encoder)), model.head)
    return graph


def _hash_features(graph: Graph, symbols: Value, room: Value) -> Value:
    """The hashes of the trigrams, words and bigrams of the symbols, with zeros among them."""
    apply = graph.arithmetic
    symbols = graph.cast(symbols, np.int64)
    letters = apply("MAXIMUM", symbols, 0)
    is_letter = apply("MINIMUM", letters, 1)
    padded = graph.op("CONCATENATION", np.zeros(1, np.int64), letters, np.zeros(1, np.int64))
    left, right = graph.cut(padded, 0, 2), graph.cut(padded, 2, 0)
    sides = apply("ADD", apply("MUL", left, spec.TRIGRAM_KEYS[0]), apply("MUL", right, spec.TRIGRAM_KEYS[2]))
    mixed = apply("ADD", apply("MUL", symbols, spec.TRIGRAM_KEYS[1]), apply("MUL", sides, is_letter))
    mixed = apply("FLOOR_MOD", mixed, spec.MASK + 1)
    trigrams = apply("FLOOR_MOD", apply("MUL", mixed, mixed), spec.PRIME)

    # Words are numbered from 1, so a word of hash 0 stands at each end of the sentence.
    opens_word = apply("SUB", graph.cast(graph.cast(symbols, np.bool_), np.int64), apply("MINIMUM", is_letter, left))
    numbers = graph.op("CUMSUM", graph.op("RESHAPE", graph.cast(opens_word, np.int32), [-1, 1]), 0)
    words = graph.op("SCATTER_ND", numbers, trigrams, room, dtype=np.int64)
    words = apply("FLOOR_MOD", words, spec.MASK + 1)
    first, second = (
        apply("MUL", graph.cut(words, start, 1 - start), key) for start, key in enumerate(spec.BIGRAM_KEYS)
    )
    bigrams = apply("FLOOR_MOD", apply("ADD", first, second), spec.MASK + 1)
    return graph.op("CONCATENATION", trigrams, words, bigrams)


def _bundle(graph: Graph, hashes: Value, encoder: Encoder) -> Value:
    """The sum of the features' weighted ±1 rows, as [byte, bit]."""
    hashes = graph.op("GATHER_ND", hashes, graph.op("WHERE", hashes))
    rows = graph.arithmetic("FLOOR_MOD", hashes, encoder.rows.shape[0])
    signs = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little") * np.float32(2) - 1
    unpacked = graph.op("GATHER", signs, graph.cast(graph.op("GATHER", encoder.rows.array(), rows), np.int32))
    weights = graph.cast(graph.op("GATHER", encoder.weights.array().reshape(-1, 1, 1), rows), np.float32)
    return graph.op("SUM", graph.op("MUL", unpacked, weights), 0)


def _scale_to_int8(graph: Graph, sums: Value) -> Value:
    peak = graph.arithmetic("MAXIMUM", graph.op("REDUCE_MAX", graph.op("ABS", sums), [0, 1]), 1)
    scale = graph.arithmetic("MUL", graph.op("FLOOR_DIV", np.float32(spec.PEAK), peak), 2.0**-16)
    return graph.op("FLOOR", graph.op("MUL", sums, scale))


def _add_head(graph: Graph, vector: Value, head: Head) -> None:
    apply, count = graph.arithmetic, len(head.intents)
    # The kernel's dimensions run bit by bit within a block, and ours byte by byte.
    prototypes = head.prototypes.array().reshape(count, -1, 8, spec.BLOCK_BITS // 8).swapaxes(2, 3)
    products = graph.op("FULLY_CONNECTED", vector, graph.dequantize(prototypes.reshape(count, -1)))
    squares = graph.op("SUM", apply("MUL", vector, vector), [0, 1])
    length = apply("MUL", graph.op("SQRT", apply("MAXIMUM", squares, 1)), head.norm)
    scores = apply("DIV", products, length)

    best, order = graph.ops("TOPK_V2", [scores, 2], [np.float32, np.int32])
    top, margin, bias = head.calibration
    logit = apply("ADD", graph.op("SUM", apply("MUL", best, [[top + margin, -margin]]), 1), bias)
    has_words = apply("MINIMUM", squares, 1)
    confidence = apply("MUL", graph.op("LOGISTIC", logit), has_words)
    # Compared as logits, because runtimes round the logistic function's tails in their own ways.
    confident = graph.op("GREATER_EQUAL", logit, np.float32(_logit(head.threshold)), dtype=np.bool_)
    accepted = graph.op("LOGICAL_AND", confident, graph.cast(has_words, np.bool_))
    first = graph.op("RESHAPE", graph.op("SLICE", order, [0, 0], [1, 1]), [1])
    graph.output("scores", scores, [1, count])
    graph.output("intent", graph.op("SELECT", accepted, first, [-1], dtype=np.int32), [1])
    graph.output("confidence", confidence, [1])


def _logit(probability: float) -> float:
    return math.log(probability / (1 - probability)) if 0 < probability < 1 else math.copysign(1e30, probability - 0.5)
