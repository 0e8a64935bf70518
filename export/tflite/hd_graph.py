"""The `hd` model as TFLite builtin ops. It computes the same integers as `models/hd/kernel.py`.

Hashes are int64, which never overflows here. Sums are float32, which is exact for whole numbers below 2**24.
"""

import numpy as np

from bitintent.export.head_graph import Answer, Sentence, add_head
from bitintent.export.tflite.text_graph import Symbols, neighbours
from bitintent.litert.graph import Graph, Value
from bitintent.models.hd import spec
from bitintent.models.hd.encoder import HdEncoder
from bitintent.models.hd.model import HdModel
from bitintent.models.head import BLOCK
from bitintent.text.words import MASK, TRIGRAM_KEYS


def add_hd(graph: Graph, symbols: Symbols, model: HdModel) -> Answer:
    trigrams, words = hash_words(graph, symbols.values)
    firsts = graph.cut(words, 0, 1)
    seconds = graph.cut(words, 1, 0)
    hashes = graph.op("CONCATENATION", trigrams, words, _hash_pairs(graph, firsts, seconds))
    rows, weights, unknown = _look_up(graph, graph.op("GATHER_ND", hashes, graph.op("WHERE", hashes)), model.encoder)
    signs = graph.op("GATHER", graph.BYTE_SIGNS, graph.cast(graph.op("GATHER", _by_way(model.encoder), rows), np.int32))
    sums = graph.op("SUM", graph.op("MUL", signs, weights), 0)  # [byte, bit]
    peak = graph.arithmetic("MAXIMUM", graph.op("REDUCE_MAX", graph.op("ABS", sums), [0, 1]), 1)
    scale = graph.arithmetic("MUL", graph.op("FLOOR_DIV", np.float32(spec.PEAK), peak), 2.0**-16)
    vector = graph.op("FLOOR", graph.op("MUL", sums, scale))
    # The kernel's dimensions run bit by bit within a block, and ours byte by byte.
    order = np.arange(model.head.dim).reshape(-1, 8, BLOCK // 8).swapaxes(1, 2).ravel()
    sentence = Sentence(vector, seconds, symbols.too_long, order, graph.op("MUL", unknown, scale), has_surplus=True)
    return add_head(graph, sentence, model.head)


def hash_words(graph: Graph, symbols: Value) -> tuple[Value, Value]:
    """The hashes of the symbols' trigrams, with zeros among them, and those of their words, between two zeros."""
    apply = graph.arithmetic
    symbols = graph.cast(symbols, np.int64)
    left, right, is_letter = neighbours(graph, symbols)
    sides = apply("ADD", apply("MUL", left, TRIGRAM_KEYS[0]), apply("MUL", right, TRIGRAM_KEYS[2]))
    mixed = apply("ADD", apply("MUL", symbols, TRIGRAM_KEYS[1]), apply("MUL", sides, is_letter))
    mixed = apply("FLOOR_MOD", mixed, MASK + 1)
    trigrams = apply("FLOOR_MOD", apply("MUL", mixed, mixed), spec.PRIME)

    # Words are numbered from 1, so a word of hash 0 stands at each end of the sentence.
    opens_word = apply("SUB", graph.cast(graph.cast(symbols, np.bool_), np.int64), apply("MINIMUM", is_letter, left))
    numbers = graph.op("CUMSUM", graph.op("RESHAPE", graph.cast(opens_word, np.int32), [-1, 1]), 0)
    room = graph.op("ADD", graph.op("REDUCE_MAX", numbers, 0), [2])
    words = graph.op("SCATTER_ND", numbers, trigrams, room, dtype=np.int64)
    return trigrams, apply("FLOOR_MOD", words, MASK + 1)


def _hash_pairs(graph: Graph, firsts: Value, seconds: Value) -> Value:
    apply = graph.arithmetic
    mixed = apply("ADD", apply("MUL", firsts, spec.BIGRAM_KEYS[0]), apply("MUL", seconds, spec.BIGRAM_KEYS[1]))
    return apply("FLOOR_MOD", mixed, MASK + 1)


def _look_up(graph: Graph, hashes: Value, encoder: HdEncoder) -> tuple[Value, Value, Value]:
    """Each feature's row in `_by_way` and its weight, which is 0 if it has none, and the length of the unknown."""
    apply = graph.arithmetic
    table = encoder.entries.array()
    buckets = apply("FLOOR_MOD", hashes, len(table))
    # An entry less its feature's tag is a code for its way and weight, and under `miss`, only where the tags agree.
    tags, weights = np.divmod(table.astype(np.float32), spec.MAX_WEIGHT + 1)
    miss = spec.WAYS * (spec.MAX_WEIGHT + 1)
    entries = np.arange(0, miss, spec.MAX_WEIGHT + 1, np.float32) + weights - 2 * miss * tags
    wanted = graph.cast(apply("FLOOR_MOD", apply("MUL", hashes, 2 * miss), 2 * miss << spec.TAG_BITS), np.float32)
    codes = graph.op(
        "REDUCE_MIN", graph.op("ABS", graph.op("ADD", graph.op("GATHER", entries.T, buckets, axis=1), wanted)), 0
    )
    codes = graph.cast(apply("MINIMUM", codes, miss), np.int32)

    way, weight = np.divmod(np.arange(miss + 1) % miss, spec.MAX_WEIGHT + 1)
    rows = graph.op("ADD", buckets, graph.op("GATHER", way.astype(np.int64) * len(table), codes))
    unknown = graph.op("SUM", graph.op("GATHER", np.float32(encoder.unknown) * (weight == 0), codes), 0)
    return rows, graph.op("GATHER", weight.astype(np.float32).reshape(-1, 1, 1), codes), unknown


def _by_way(encoder: HdEncoder) -> np.ndarray:
    """The rows, with every bucket's first before any second."""
    rows = encoder.rows.array()
    return rows.reshape(-1, spec.WAYS, rows.shape[1]).swapaxes(0, 1).reshape(rows.shape)
