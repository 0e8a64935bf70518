"""Reads and edits a flatbuffer that a converter wrote."""

from collections.abc import Sequence
from typing import Any

from bitintent.export.tflite.metadata import METADATA_NAME, Port, build_metadata
from bitintent.litert.graph import RUNTIME_METADATA, schema, serialize


def packed_layers(flatbuffer: bytes) -> int:
    """How many of its ops are LCE's binary convolution."""
    model = schema.ModelT.InitFromPackedBuf(flatbuffer)
    codes = [model.operatorCodes[op.opcodeIndex] for graph in model.subgraphs for op in graph.operators or ()]
    return sum(code.customCode == b"LceBconv2d" for code in codes)


def with_metadata(flatbuffer: bytes, given: Port, outputs: Sequence[Port]) -> bytes:
    """The model with our metadata, its input and outputs named, and none of the converter's long names."""
    model: Any = schema.ModelT.InitFromPackedBuf(flatbuffer)
    graph = model.subgraphs[0]
    for tensor in graph.tensors:
        tensor.name = None
    for index, port in zip([*graph.inputs, *graph.outputs], [given, *outputs], strict=True):
        graph.tensors[index].name = port.name
    buffers = [b"" if buffer.data is None else buffer.data.tobytes() for buffer in model.buffers]
    kept = [entry for entry in model.metadata or () if entry.name.decode() == RUNTIME_METADATA]
    model.metadata = [schema.MetadataT(METADATA_NAME, len(buffers)), *kept]
    return serialize(model, [*buffers, build_metadata([given], outputs)])
