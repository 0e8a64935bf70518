"""The `hd` model as TFLite builtin ops. It computes the same integers as `hd/kernel.py`.

Hashes are int64, which never overflows here. Sums are float32, which is exact for whole numbers below 2**24.
"""

import numpy as np

from bitintent.export.head_graph import add_head
from bitintent.export.text_graph import Symbols, neighbours
from bitintent.graph import Graph, Value
from bitintent.hd import spec
from bitintent.hd.encoder import HdEncoder
from bitintent.hd.model import HdModel
from bitintent.head import BLOCK


def add_hd(graph: Graph, symbols: Symbols, model: HdModel) -> None:
    vector = _scale_to_int8(graph, _bundle(graph, _hash_features(graph, *symbols), model.encoder))
    # The kernel's dimensions run bit by bit within a block, and ours byte by byte.
    add_head(graph, vector, model.head, np.arange(model.head.dim).reshape(-1, 8, BLOCK // 8).swapaxes(1, 2).ravel())


def _hash_features(graph: Graph, symbols: Value, room: Value) -> Value:
    """The hashes of the trigrams, words and bigrams of the symbols, with zeros among them."""
    apply = graph.arithmetic
    symbols = graph.cast(symbols, np.int64)
    left, right, is_letter = neighbours(graph, symbols)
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


def _bundle(graph: Graph, hashes: Value, encoder: HdEncoder) -> Value:
    """The sum of the features' weighted ±1 rows, as [byte, bit]."""
    hashes = graph.op("GATHER_ND", hashes, graph.op("WHERE", hashes))
    rows = graph.arithmetic("FLOOR_MOD", hashes, encoder.rows.shape[0])
    unpacked = graph.op(
        "GATHER", graph.BYTE_SIGNS, graph.cast(graph.op("GATHER", encoder.rows.array(), rows), np.int32)
    )
    weights = graph.cast(graph.op("GATHER", encoder.weights.array().reshape(-1, 1, 1), rows), np.float32)
    return graph.op("SUM", graph.op("MUL", unpacked, weights), 0)


def _scale_to_int8(graph: Graph, sums: Value) -> Value:
    peak = graph.arithmetic("MAXIMUM", graph.op("REDUCE_MAX", graph.op("ABS", sums), [0, 1]), 1)
    scale = graph.arithmetic("MUL", graph.op("FLOOR_DIV", np.float32(spec.PEAK), peak), 2.0**-16)
    return graph.op("FLOOR", graph.op("MUL", sums, scale))
