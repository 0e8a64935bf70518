"""Adds ops to an ONNX network, under the names that TFLite gives them, so that one head serves both formats."""

from typing import Any, NamedTuple

import numpy as np
from onnx import helper, numpy_helper

_ALIKE = {
    "ABS": "Abs",
    "ADD": "Add",
    "CONCATENATION": "Concat",
    "CUMSUM": "CumSum",
    "DIV": "Div",
    "FLOOR_MOD": "Mod",
    "GATHER": "Gather",
    "GREATER": "Greater",
    "LESS": "Less",
    "LOGISTIC": "Sigmoid",
    "MAXIMUM": "Max",
    "MINIMUM": "Min",
    "MUL": "Mul",
    "SELECT": "Where",
    "SIGN": "Sign",
    "SQRT": "Sqrt",
    "SUB": "Sub",
}
# Each reduction, and the opset from which its axes are an input and no longer an attribute.
_REDUCTIONS = {
    "SUM": ("ReduceSum", 13),
    "REDUCE_MAX": ("ReduceMax", 18),
    "REDUCE_MIN": ("ReduceMin", 18),
    "REDUCE_PROD": ("ReduceProd", 18),
}


class Value(NamedTuple):
    name: str
    dtype: np.dtype


class OnnxGraph:
    """The network's opset may be any from 11."""

    def __init__(self, network: Any) -> None:
        self._graph = network.graph
        self._opset = next(entry.version for entry in network.opset_import if entry.domain in ("", "ai.onnx"))

    def node(self, kind: str, *inputs: Any, dtype: Any = None, **attributes: Any) -> Value:
        """Add one of ONNX's own ops. Arrays keep their type, and plain numbers are int64."""
        values = [item if isinstance(item, Value) else self._constant(item, np.int64) for item in inputs]
        name = f"bitintent_{len(self._graph.node)}"
        outputs = [name, f"{name}_order"] if kind == "TopK" else [name]
        self._graph.node.append(helper.make_node(kind, [value.name for value in values], outputs, **attributes))
        return Value(name, np.dtype(dtype or values[0].dtype))

    def output(self, name: str, value: Value, shape: list[int]) -> None:
        self._graph.node.append(helper.make_node("Identity", [value.name], [name]))
        kind = helper.np_dtype_to_tensor_dtype(value.dtype)
        self._graph.output.append(helper.make_tensor_value_info(name, kind, shape))

    def op(self, name: str, *inputs: Any, dtype: Any = None, **options: Any) -> Value:
        if name in _REDUCTIONS:
            return self._reduce(name, *inputs)
        match name, inputs:
            case "SQUARE", (value,):
                return self.node("Mul", value, value)
            case "PACK", _:
                return self.node("Concat", *(self.node("Reshape", value, [1, -1]) for value in inputs), axis=0)
            case "STRIDED_SLICE", (value, starts, ends, _):  # of one item, which keeps one dimension
                return self.node("Reshape", self.node("Slice", value, starts, ends), [1])
            case "FULLY_CONNECTED", (value, weights, *biases):
                value = self.node("MatMul", value, self.node("Transpose", weights))
                value = self.node("Add", value, *biases) if biases else value
                return self.node("Relu", value) if options.get("fusedActivationFunction") else value
        values = [item if isinstance(item, Value) else self._constant(item, np.int32) for item in inputs]
        return self.node(_ALIKE[name], *values, dtype=dtype, **options)

    def ops(self, name: str, inputs: Any, dtypes: list[Any], **options: Any) -> list[Value]:
        assert name == "TOPK_V2", name
        best = self.node("TopK", inputs[0], [inputs[1]])
        return [best, self.cast(Value(f"{best.name}_order", np.dtype(np.int64)), dtypes[1])]

    def arithmetic(self, name: str, value: Value, other: Any) -> Value:
        return self.op(name, value, other if isinstance(other, Value) else np.asarray(other, value.dtype))

    def cast(self, value: Any, dtype: Any) -> Value:
        return self.node("Cast", value, dtype=dtype, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def dequantize(self, weights: np.ndarray) -> Value:
        return self.cast(weights, np.float32)

    def _reduce(self, name: str, value: Value, axes: int | list[int]) -> Value:
        kind, first_with_input = _REDUCTIONS[name]
        axes = axes if isinstance(axes, list) else [axes]
        if self._opset >= first_with_input:
            return self.node(kind, value, axes, keepdims=0)
        return self.node(kind, value, axes=axes, keepdims=0)

    def _constant(self, data: Any, plain_dtype: Any) -> Value:
        array = np.asarray(data, getattr(data, "dtype", plain_dtype))
        name = f"bitintent_constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return Value(name, array.dtype)
