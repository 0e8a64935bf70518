"""From token ids to words, in ONNX. It computes the same as `models/encoder/words.py`."""

import numpy as np

from bitintent.export.onnx.graph import OnnxGraph, Value
from bitintent.models.encoder.words import TokenWords

_END = np.iinfo(np.int64).max
_ZERO = np.zeros(1, np.int64)


def add_words(graph: OnnxGraph, ids: Value, tokens: TokenWords) -> Value:
    """The hashes of the words of `ids` [tokens], and a 0."""

    def each_token(table: np.ndarray, dtype: type) -> Value:
        return graph.cast(graph.node("Gather", table.astype(dtype), ids), np.int64)

    def joined(*parts: Value | np.ndarray) -> Value:
        return graph.node("Concat", *parts, axis=0)

    def where(values: Value, flags: Value) -> Value:
        return graph.node("Compress", values, graph.cast(flags, np.bool_))

    follows_apostrophe = joined(_ZERO, graph.node("Slice", each_token(tokens.joins, np.int8), [0], [-1]))
    opens = graph.node("Mul", each_token(tokens.opens, np.int8), graph.node("Sub", [1], follows_apostrophe))
    # A word's hash is the running sum of the tokens' at its end, less that at its start.
    sums = joined(_ZERO, graph.node("CumSum", each_token(tokens.hashes, np.int32), 0))
    at_edges = joined(_ZERO, where(sums, joined(opens, _ZERO + 1)))
    words = graph.node("Sub", graph.node("Slice", at_edges, [1], [_END]), graph.node("Slice", at_edges, [0], [-1]))
    return joined(where(words, words), _ZERO)
