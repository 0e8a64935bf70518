"""Text-LeNet and its binary forms as TFLite builtin ops, with the sums of `ngrams/kernel.py` before them."""

import numpy as np

from bitintent.export.head_graph import Answer, Sentence, add_head
from bitintent.export.tflite.hd_graph import hash_words
from bitintent.export.tflite.text_graph import Symbols, neighbours
from bitintent.litert.graph import Graph, Value
from bitintent.models.lenet.encoder import NetEncoder
from bitintent.models.lenet.layers import add_layers
from bitintent.models.model import Model
from bitintent.text.ngrams.encoder import NgramEncoder


def add_net(graph: Graph, symbols: Symbols, model: Model[NetEncoder]) -> Answer:
    apply = graph.arithmetic
    encoder = model.encoder
    # A first trigram of separators, later subtracted, keeps every tensor from being empty.
    is_symbol = graph.cast(graph.cast(symbols.values, np.bool_), np.int32)
    places = graph.op("WHERE", graph.op("CONCATENATION", np.ones(1, np.int32), is_symbol), dtype=np.int64)
    sums = _bundle(graph, symbols.values, places, encoder.ngrams)
    if encoder.is_binary:
        vector = graph.op("RELU_N1_TO_1", apply("ADD", apply("MUL", sums, 2), 1))
    else:
        mean_square = apply("MAXIMUM", graph.op("SUM", apply("MUL", sums, sums), [0, 1]), 1)
        vector = apply("MUL", sums, graph.op("RSQRT", apply("MUL", mean_square, 1 / encoder.ngrams.dim)))
    features = add_layers(graph, vector, encoder)
    has_words = graph.op("REDUCE_MAX", graph.cast(is_symbol, np.float32), [0])
    words = graph.cut(hash_words(graph, symbols.values)[1], 1, 0) if model.head.verifier else None
    return add_head(graph, Sentence(apply("MUL", features, has_words), words, symbols.too_long), model.head)


def _bundle(graph: Graph, symbols: Value, places: Value, ngrams: NgramEncoder) -> Value:
    """The sum of the bound trigrams, as float32 [1, dim]."""
    bits = np.unpackbits(ngrams.items().array()[:, None], axis=1, bitorder="little").reshape(-1, ngrams.dim)
    left, right, is_letter = neighbours(graph, symbols)
    bound = None
    for turn, part in enumerate((graph.op("MUL", left, is_letter), symbols, graph.op("MUL", right, is_letter))):
        numbers = graph.op("GATHER_ND", graph.op("CONCATENATION", np.zeros(1, np.int32), part), places)
        rotated = np.packbits(np.roll(bits, turn, axis=1), axis=1, bitorder="little").view("<i4")
        items = graph.op("GATHER", rotated, graph.arithmetic("FLOOR_MOD", numbers, ngrams.item_count))
        bound = items if bound is None else graph.op("BITWISE_XOR", bound, items)
    assert bound is not None
    signs = graph.op("GATHER", -graph.BYTE_SIGNS, graph.cast(graph.op("BITCAST", bound, dtype=np.uint8), np.int32))
    first = 1 - 2 * (bits[0] ^ np.roll(bits[0], 1) ^ np.roll(bits[0], 2)).astype(np.float32)
    return graph.op("SUB", graph.op("RESHAPE", graph.op("SUM", signs, 0), [1, -1]), first[None])
