"""TFLite ops that turn UTF-8 bytes into folded symbols, as the kernel's `fold` does.

When a tensor changes shape, the runtime prepares every later op again, which costs more than running it. So
texts are cut to one of a few sizes, and most share the smallest.
"""

from typing import NamedTuple

import numpy as np

from bitintent.litert.graph import Graph, Value
from bitintent.text.fold.table import KIND_BITS, MARK, PAGE, PAIR, PAIR_BITS, RELATIVE, FoldTable

_SMALLEST = 96
_INVALID = 1 << 22  # as a code point, past every page


class Symbols(NamedTuple):
    values: Value  # int32, padded with separators
    too_long: Value  # float32 with one value: 0, or at least 1 if the text fills all that the model reads


def fold_bytes(graph: Graph, text: Value, table: FoldTable) -> Symbols:
    """The symbols of uint8 [1, max_bytes]."""
    last_byte = graph.cast(graph.op("GATHER", text, [table.max_bytes - 1], axis=1), np.float32)
    trimmed, size = trim(graph, text, table.max_bytes)
    return Symbols(fold_codes(graph, decode(graph, trimmed), size, table), last_byte)


def fold_codes(graph: Graph, codes: Value, most: Value, table: FoldTable) -> Value:
    """The symbols of `codes` as `decode` gives them, which stand for at `most` that many bytes."""
    room = graph.op("ADD", most, [3])  # a symbol a byte, one for a leading mark, and both ends
    return _fold(graph, codes, room, table)


def neighbours(graph: Graph, symbols: Value) -> tuple[Value, Value, Value]:
    """The letters before and after each symbol, with 0 for what is none, and 1 where it is a letter itself."""
    letters = graph.arithmetic("MAXIMUM", symbols, 0)
    edge = np.zeros(1, symbols.dtype)
    padded = graph.op("CONCATENATION", edge, letters, edge)
    return graph.cut(padded, 0, 2), graph.cut(padded, 2, 0), graph.arithmetic("MINIMUM", letters, 1)


def trim(graph: Graph, text: Value, limit: int) -> tuple[Value, Value]:
    """Drop most of the padding of integers [1, limit]. Gives them as int32 [size], and [size]."""
    doublings = np.ceil(np.log2(np.maximum(np.arange(1, limit + 1) / _SMALLEST, 1)))
    sizes = np.minimum(_SMALLEST * 2**doublings, limit).astype(np.float32)
    needed = graph.op("MUL", graph.cast(graph.cast(text, np.bool_), np.float32), sizes[None])
    size = graph.cast(graph.arithmetic("MAXIMUM", graph.op("REDUCE_MAX", needed, 1), sizes[:1]), np.int32)
    return graph.cast(graph.op("SLICE", graph.op("RESHAPE", text, [-1]), [0], size), np.int32), size


def _fold(graph: Graph, codes: Value, room: Value, table: FoldTable) -> Value:
    """The text's symbols as int32 [room], padded with separators. They number at most one more than its bytes."""
    parts, opens = fold_parts(graph, codes, table)
    places = graph.op("CUMSUM", graph.op("RESHAPE", graph.cast(opens, np.int32), [-1, 1]), 0)
    return graph.op("SCATTER_ND", places, graph.op("RESHAPE", parts, [-1]), room)


def fold_parts(graph: Graph, codes: Value, table: FoldTable) -> tuple[Value, Value]:
    """The two parts of each code's entry as int32 [code, 2], and as uint8 whether each opens a symbol."""
    pages = table.pages.array().astype(np.int32)
    entries = table.blocks.array().ravel()
    # Page 0 is added for continuation bytes, whose entry is a mark that adds nothing.
    starts = np.append(len(entries), (pages & ~RELATIVE) * PAGE)
    values, kinds = np.divmod(np.append(entries, MARK), 1 << KIND_BITS)
    codes = graph.arithmetic("MINIMUM", codes, len(pages) * PAGE)
    codes = graph.cast(codes, np.int32)
    page = graph.arithmetic("FLOOR_DIV", codes, PAGE)
    shifts = (starts - np.arange(len(starts)) * PAGE).astype(np.int32)
    entry = graph.op("ADD", codes, graph.op("GATHER", shifts, page))

    # Each entry has two parts. A part either opens a symbol or adds to the last one.
    pair = kinds == PAIR
    first = np.where(pair, values >> PAIR_BITS, values)
    second = np.where(pair, values % (1 << PAIR_BITS), 0)
    parts = graph.op("GATHER", np.stack([first, second], 1).astype(np.int32), entry)
    if (pages & RELATIVE).any():
        bases = np.zeros((len(starts), 2), np.int32)
        bases[1:, 0] = (pages >= RELATIVE) * np.arange(len(pages)) * PAGE
        parts = graph.op("ADD", parts, graph.op("GATHER", bases, page))
    return parts, graph.op("GATHER", np.stack([kinds & MARK == 0, pair], 1).astype(np.uint8), entry)


def decode(graph: Graph, text: Value) -> Value:
    """As float32: 0 at a continuation byte, and elsewhere PAGE more than the code point."""
    byte = np.arange(256)
    continues = byte >> 6 == 2
    following = np.digitize(byte, [0xC0, 0xE0, 0xF0])
    lead = np.where(byte < 0x80, byte, (byte & 0x3F >> following) << 6 * following)
    lead = np.select([continues, byte > 0xF4], [0, _INVALID], lead + PAGE)
    powers = following[:, None] - np.arange(1, 4)
    factors = np.where(powers >= 0, 64.0**powers, 0)

    payloads = graph.op("GATHER", np.where(continues, byte & 0x3F, _INVALID).astype(np.float32), text)
    payloads = graph.op("CONCATENATION", payloads, np.full(3, _INVALID, np.float32))
    windows = graph.op("PACK", *(graph.cut(payloads, start, 3 - start) for start in (1, 2, 3)), valuesCount=3)
    tails = graph.op("SUM", graph.op("MUL", windows, graph.op("GATHER", factors.T.astype(np.float32), text, axis=1)), 0)
    return graph.op("ADD", tails, graph.op("GATHER", lead.astype(np.float32), text))
