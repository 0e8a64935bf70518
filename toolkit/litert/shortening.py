"""Cuts a flatbuffer's last outputs off, since a runtime runs every op whichever outputs are read."""

import struct

from flatbuffers.table import Table

# Where `schema.fbs` has these fields in their tables. Its generated Python is slow to import.
_MODEL_SUBGRAPHS = 8
_SUBGRAPH_OUTPUTS = 8
_SUBGRAPH_OPERATORS = 10
_OPERATOR_OUTPUTS = 8


def keep_first_outputs(flatbuffer: bytes, count: int) -> bytes:
    """The model with its first `count` outputs, and no op after the last that they need.

    Those ops must all be in the first subgraph, and have one output each where it is one of the model's.
    """
    data = bytearray(flatbuffer)
    model = Table(data, struct.unpack_from("<I", data)[0])
    subgraph = _item(model, _MODEL_SUBGRAPHS, 0)
    missing = set(struct.unpack_from(f"<{count}i", data, _start(subgraph, _SUBGRAPH_OUTPUTS)))
    needed = 0
    while missing:
        operator = _item(subgraph, _SUBGRAPH_OPERATORS, needed)
        missing.discard(struct.unpack_from("<i", data, _start(operator, _OPERATOR_OUTPUTS))[0])
        needed += 1
    _shorten(model, _MODEL_SUBGRAPHS, 1)
    _shorten(subgraph, _SUBGRAPH_OUTPUTS, count)
    _shorten(subgraph, _SUBGRAPH_OPERATORS, needed)
    return bytes(data)


def _start(table: Table, field: int) -> int:
    """The offset of a vector's first item."""
    return table.Vector(table.Offset(field))


def _item(table: Table, field: int, index: int) -> Table:
    return Table(table.Bytes, table.Indirect(_start(table, field) + 4 * index))


def _shorten(table: Table, field: int, length: int) -> None:
    """A vector's length stands just before its first item."""
    struct.pack_into("<I", table.Bytes, _start(table, field) - 4, length)
