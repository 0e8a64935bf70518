"""TFLite ops that turn UTF-8 bytes into folded symbols, as the kernel's `_fold` does.

When a tensor changes shape, the runtime prepares every later op again, which costs more than running it. So
texts are cut to one of a few sizes, and most share the smallest.
"""

import numpy as np

from bitintent.export.graph import Graph, Value
from bitintent.hd import spec
from bitintent.hd.encoder import Encoder

_SMALLEST = 96
_INVALID = 1 << 22  # as a code point, past every page


def trim(graph: Graph, text: Value, limit: int) -> tuple[Value, Value]:
    """Drop most of the padding of uint8 [1, limit]. Gives the bytes as int32 [size], and [size]."""
    doublings = np.ceil(np.log2(np.maximum(np.arange(1, limit + 1) / _SMALLEST, 1)))
    sizes = np.minimum(_SMALLEST * 2**doublings, limit).astype(np.float32)
    needed = graph.op("MUL", graph.cast(graph.cast(text, np.bool_), np.float32), sizes[None])
    size = graph.cast(graph.arithmetic("MAXIMUM", graph.op("REDUCE_MAX", needed, 1), sizes[:1]), np.int32)
    return graph.cast(graph.op("SLICE", graph.op("RESHAPE", text, [-1]), [0], size), np.int32), size


def fold(graph: Graph, text: Value, room: Value, encoder: Encoder) -> Value:
    """The text's symbols as int32 [room], padded with separators. They number at most one more than its bytes."""
    pages = encoder.pages.array().astype(np.int32)
    entries = encoder.blocks.array().ravel()
    # Page 0 is added for continuation bytes, whose entry is a mark that adds nothing.
    starts = np.append(len(entries), (pages & ~spec.RELATIVE) * spec.PAGE)
    values, kinds = np.divmod(np.append(entries, spec.MARK), 1 << spec.KIND_BITS)
    codes = graph.arithmetic("MINIMUM", _decode(graph, text), len(pages) * spec.PAGE)
    codes = graph.cast(codes, np.int32)
    page = graph.arithmetic("FLOOR_DIV", codes, spec.PAGE)
    shifts = (starts - np.arange(len(starts)) * spec.PAGE).astype(np.int32)
    entry = graph.op("ADD", codes, graph.op("GATHER", shifts, page))

    # Each entry has two slots. A slot either opens a symbol or adds to the last one.
    pair = kinds == spec.PAIR
    first, second = np.where(pair, values >> spec.PAIR_BITS, values), pair * (values % (1 << spec.PAIR_BITS))
    slots = graph.op("GATHER", np.stack([first, second], 1).astype(np.int32), entry)
    if (pages & spec.RELATIVE).any():
        bases = np.zeros((len(starts), 2), np.int32)
        bases[1:, 0] = (pages >= spec.RELATIVE) * np.arange(len(pages)) * spec.PAGE
        slots = graph.op("ADD", slots, graph.op("GATHER", bases, page))
    opens = graph.op("GATHER", np.stack([kinds & spec.MARK == 0, pair], 1).astype(np.uint8), entry)
    places = graph.op("CUMSUM", graph.op("RESHAPE", graph.cast(opens, np.int32), [-1, 1]), 0)
    return graph.op("SCATTER_ND", places, graph.op("RESHAPE", slots, [-1]), room)


def _decode(graph: Graph, text: Value) -> Value:
    """As float32: 0 at a continuation byte, and elsewhere PAGE more than the code point."""
    byte = np.arange(256)
    continues = byte >> 6 == 2
    following = np.digitize(byte, [0xC0, 0xE0, 0xF0])
    lead = np.where(byte < 0x80, byte, (byte & 0x3F >> following) << 6 * following)
    lead = np.select([continues, byte > 0xF4], [0, _INVALID], lead + spec.PAGE)
    powers = following[:, None] - np.arange(1, 4)
    factors = np.where(powers >= 0, 64.0**powers, 0)

    payloads = graph.op("GATHER", np.where(continues, byte & 0x3F, _INVALID).astype(np.float32), text)
    payloads = graph.op("CONCATENATION", payloads, np.full(3, _INVALID, np.float32))
    windows = graph.op("PACK", *(graph.cut(payloads, start, 3 - start) for start in (1, 2, 3)), valuesCount=3)
    tails = graph.op("SUM", graph.op("MUL", windows, graph.op("GATHER", factors.T.astype(np.float32), text, axis=1)), 0)
    return graph.op("ADD", tails, graph.op("GATHER", lead.astype(np.float32), text))
