"""Writes a TFLite flatbuffer of builtin ops directly, since TensorFlow's converter unpacks one-bit tables."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from bitintent.litert.options import options_of, tensor_type
from bitintent.litert.versions import OLDEST_RUNTIME, Use, version_of

RUNTIME_METADATA = "min_runtime_version"
_RUNTIME_BYTES = 16  # TensorFlow pads that entry to this size
_INDEX_BITS = 12  # signs in an int16. More would save less than their table costs


@dataclass(frozen=True)
class Value:
    """A tensor of a graph. The runtime works out its shape."""

    index: int
    dtype: np.dtype


class Graph:
    """A model's subgraph, built op by op. Ops and their options have the names of TFLite's `schema.fbs`."""

    # Each byte's bits, lowest first, with +1 for a set bit and -1 for a clear one.
    BYTE_SIGNS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little") * np.float32(2) - 1

    def __init__(self) -> None:
        self.subgraph = _empty_subgraph()
        self.number = 0  # of this subgraph in the model
        self._graphs = [self]
        self.op_codes: dict[tuple[str, int], int] = {}  # the index of each op's name and version
        self.runtime = OLDEST_RUNTIME  # the oldest TensorFlow Lite that has all the ops
        self._buffers: dict[bytes, int] = {b"": 0}  # the format reserves buffer 0
        self._constants: dict[tuple[Any, ...], Value] = {}

    def add_subgraph(self) -> "Graph":
        """Another subgraph of the same model, for an op such as WHILE to run."""
        graph = copy(self)  # it shares the model's buffers and op codes
        graph.subgraph = _empty_subgraph()
        graph.number = len(self._graphs)
        graph._constants = {}
        self._graphs.append(graph)
        return graph

    def serialize(self, metadata: dict[str, bytes]) -> bytes:
        """The flatbuffer, with the entries of `metadata` and one that names the oldest runtime for it."""
        major, minor = max(graph.runtime for graph in self._graphs)
        metadata = metadata | {RUNTIME_METADATA: f"{major}.{minor}.0".encode().ljust(_RUNTIME_BYTES, b"\0")}
        model = schema.ModelT(
            version=3,
            description="bitintent",
            operatorCodes=[_op_code(name, version) for name, version in self.op_codes],
            subgraphs=[graph.subgraph for graph in self._graphs],
            metadata=[schema.MetadataT(name, self._buffer(data)) for name, data in metadata.items()],
        )
        return serialize(model, list(self._buffers))

    def input(self, name: str, dtype: Any, shape: list[int]) -> Value:
        value = self._tensor(dtype, shape)
        self.subgraph.tensors[value.index].name = name
        self.subgraph.inputs.append(value.index)
        return value

    def output(self, name: str, value: Value, shape: list[int]) -> None:
        tensor = self.subgraph.tensors[value.index]
        tensor.name = name
        tensor.shape = shape
        self.subgraph.outputs.append(value.index)

    def constant(self, data: Any, dtype: Any = None) -> Value:
        array = np.asarray(data, dtype)
        key = (self._buffer(array.tobytes()), array.dtype, array.shape)
        if key not in self._constants:
            self._constants[key] = self._tensor(array.dtype, list(array.shape), key[0])
        return self._constants[key]

    def op(self, name: str, *inputs: Any, dtype: Any = None, **options: Any) -> Value:
        """Add an op with one output, of the first input's type unless `dtype` says otherwise."""
        values = self._values(inputs)
        return self.ops(name, values, [dtype or values[0].dtype], **options)[0]

    def ops(self, name: str, inputs: Any, dtypes: list[Any], **options: Any) -> list[Value]:
        """Add an op with an output for each of `dtypes`."""
        outputs = [self._tensor(dtype, []) for dtype in dtypes]
        values = self._values(inputs)
        use = Use([value.dtype.name for value in values], [value.dtype.name for value in outputs], options)
        version = version_of(name, use)
        self.runtime = max(self.runtime, version.runtime)
        operator = schema.OperatorT(
            opcodeIndex=self.op_codes.setdefault((name, version.number), len(self.op_codes)),
            inputs=[value.index for value in values],
            outputs=[value.index for value in outputs],
        )
        operator.builtinOptionsType, operator.builtinOptions = options_of(name, use)
        self.subgraph.operators.append(operator)
        return outputs

    def arithmetic(self, name: str, value: Value, other: Any) -> Value:
        """An elementwise op, whose second operand takes the type of the first."""
        return self.op(name, value, other if isinstance(other, Value) else self.constant(other, value.dtype))

    def cast(self, value: Value, dtype: Any) -> Value:
        return self.op("CAST", value, dtype=dtype)

    def cut(self, value: Value, front: int, back: int) -> Value:
        """A vector less its first `front` and last `back` items."""
        return self.op("STRIDED_SLICE", value, [front], [-back], [1], endMask=int(back == 0))

    def dequantize(self, weights: np.ndarray) -> Value:
        """int8 `weights` as float32, which the runtime converts once."""
        return self.op("DEQUANTIZE", self._as_whole_numbers(self.constant(weights, np.int8)), dtype=np.float32)

    def unpack_signs(self, signs: np.ndarray) -> Value:
        """±1 `signs` as int8 weights for an op on floats, stored twelve to an int16.

        The runtime runs these ops only once, since they gather from constants and come before any other. A cast from
        bytes it would run for every sentence.
        """
        count = len(signs)
        first = len(self.subgraph.operators)
        bits = np.pad(signs.reshape(count, -1) > 0, ((0, -count % _INDEX_BITS), (0, 0)))
        indices = (bits.reshape(-1, _INDEX_BITS) @ (1 << np.arange(_INDEX_BITS))).astype(np.int16)

        # The table of each index's twelve signs is itself gathered, from the signs of its two halves.
        half = _INDEX_BITS // 2
        high, low = np.divmod(np.arange(1 << _INDEX_BITS, dtype=np.int16), np.int16(1 << half))
        half_signs = self.BYTE_SIGNS[: 1 << half, :half].astype(np.int8)
        table = self.op("GATHER", half_signs, np.stack([low, high], axis=1))
        padded = self.op("RESHAPE", self.op("GATHER", table, indices), [len(bits), *signs.shape[1:]])
        unpacked = self.op("GATHER", padded, np.arange(count, dtype=np.int32))
        self._move_to_front(first)
        return self._as_whole_numbers(unpacked)

    def unpack_bytes(self, bits: np.ndarray) -> Value:
        """uint8 [row, byte] as ±1 float32 [row, 8 * byte], lowest bit first. The runtime does it once, as above."""
        first = len(self.subgraph.operators)
        signs = self.op("GATHER", self.BYTE_SIGNS, bits.astype(np.int16))
        unpacked = self.op("RESHAPE", signs, [len(bits), -1])
        self._move_to_front(first)
        return unpacked

    def _move_to_front(self, first: int) -> None:
        """Put the ops from `first` on before all others."""
        self.subgraph.operators = self.subgraph.operators[first:] + self.subgraph.operators[:first]

    def _as_whole_numbers(self, value: Value) -> Value:
        self.subgraph.tensors[value.index].quantization = schema.QuantizationParametersT(scale=[1.0], zeroPoint=[0])
        return value

    def _buffer(self, data: bytes) -> int:
        return self._buffers.setdefault(data, len(self._buffers))

    def _values(self, inputs: Any) -> list[Value]:
        """Arrays become constants of their own type, and plain numbers and lists int32 constants."""
        return [
            item if isinstance(item, Value) else self.constant(item, getattr(item, "dtype", np.int32))
            for item in inputs
        ]

    def _tensor(self, dtype: Any, shape: list[int], buffer: int = 0) -> Value:
        self.subgraph.tensors.append(schema.TensorT(shape=shape, type=tensor_type(dtype), buffer=buffer))
        return Value(len(self.subgraph.tensors) - 1, np.dtype(dtype))


def serialize(model: Any, buffers: list[bytes]) -> bytes:
    """The flatbuffer of a `schema.ModelT`, with one signature that names its tensors."""
    graph = model.subgraphs[0]
    inputs = [schema.TensorMapT(graph.tensors[index].name, index) for index in graph.inputs]
    outputs = [schema.TensorMapT(graph.tensors[index].name, index) for index in graph.outputs]
    model.signatureDefs = [schema.SignatureDefT(inputs, outputs, "serving_default", 0)]
    model.buffers = list(map(_AlignedBuffer, buffers))
    builder = flatbuffers.Builder(sum(map(len, buffers)) + 100_000)
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def _empty_subgraph() -> Any:
    return schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])


class _AlignedBuffer:
    """The schema asks for data on 16 bytes, which its generated Python does not arrange."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    def Pack(self, builder: flatbuffers.Builder) -> int:
        builder.Prep(16, len(self.data))
        data = builder.CreateByteVector(self.data)
        schema.BufferStart(builder)
        if self.data:
            schema.BufferAddData(builder, data)
        return schema.BufferEnd(builder)


def _op_code(name: str, version: int) -> Any:
    code = getattr(schema.BuiltinOperator, name)
    old_code = min(code, schema.BuiltinOperator.PLACEHOLDER_FOR_GREATER_OP_CODES)
    return schema.OperatorCodeT(deprecatedBuiltinCode=old_code, builtinCode=code, version=version)
