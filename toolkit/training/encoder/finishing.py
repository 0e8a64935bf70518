"""Adds a pipeline's pooling and later steps to an ONNX transformer, whose one output is then a sentence's vector.

Only ops whose form is the same in every opset from 11 are used, since the transformer's may be any.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bitintent.models.encoder.runtime import OnnxEncoder
from bitintent.training.encoder.pipeline import Dense, Pipeline


def vector_network(encoder: OnnxEncoder) -> onnx.ModelProto:
    """An encoder's network, with float32 [sentence, width] as its first output, whichever pooling it has."""
    network = onnx.load_from_string(encoder.network)
    if encoder.gives_tokens:
        add_pipeline(network, Pipeline(pooling=("cls" if encoder.pooling == "first" else "mean",)))
    return network


def add_pipeline(network: onnx.ModelProto, pipeline: Pipeline) -> None:
    """Changes `network`, whose first output is [sentence, token, width]. Padding that its mask marks is left out."""
    op = _Nodes(network.graph)
    states = op("Cast", network.graph.output[0].name, to=TensorProto.FLOAT)
    if any(port.name == "attention_mask" for port in network.graph.input):
        mask = op("Cast", "attention_mask", to=TensorProto.FLOAT)
    else:
        mask = op("ConstantOfShape", op("Shape", "input_ids"), value=numpy_helper.from_array(np.ones(1, np.float32)))
    mask = op("Reshape", mask, np.array([0, 1, -1], np.int64))
    pooled = [op("Flatten", _pool(op, mode, states, mask)) for mode in pipeline.pooling]
    vector = op("Concat", *pooled, axis=1)
    for step in pipeline.steps:
        if isinstance(step, Dense):
            vector = _activate(op, step.activation, op("Add", op("MatMul", vector, step.weight), step.bias))
        else:
            vector = op("LpNormalization", vector)
    del network.graph.output[:]
    network.graph.output.append(helper.make_tensor_value_info(vector, TensorProto.FLOAT, [None, None]))


class _Nodes:
    """Calling it appends a node to the graph, and gives the name of its output. An input is a name or a constant."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph = graph

    def __call__(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"pipeline_{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"pipeline_constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def _pool(op: _Nodes, mode: str, states: str, mask: str) -> str:
    """`mask` is float32 [sentence, 1, token]. Every mode but `max` is a weighted sum of the tokens' vectors."""
    if mode == "max":
        penalty = op("Mul", op("Sub", mask, np.float32(1)), np.float32(1e9))
        return op("GlobalMaxPool", op("Add", op("Transpose", states, perm=[0, 2, 1]), penalty))

    def total(weights: str) -> str:
        return op("MatMul", weights, op("Transpose", mask, perm=[0, 2, 1]))

    if mode == "mean":
        weights = op("Div", mask, total(mask))
    elif mode == "mean_sqrt_len_tokens":
        weights = op("Div", mask, op("Sqrt", total(mask)))
    else:
        positions = op("Mul", op("CumSum", mask, np.int64(2)), mask)  # from 1, and 0 for padding
        if mode == "weightedmean":
            weights = op("Div", positions, total(positions))
        else:
            chosen = np.float32(1) if mode == "cls" else total(mask)
            weights = op("Cast", op("Equal", positions, chosen), to=TensorProto.FLOAT)
    return op("MatMul", weights, states)


def _activate(op: _Nodes, activation: str, vector: str) -> str:
    if activation == "GELU":
        twice_share = op("Add", op("Erf", op("Mul", vector, np.float32(0.5**0.5))), np.float32(1))
        return op("Mul", op("Mul", vector, np.float32(0.5)), twice_share)
    return op(activation.capitalize(), vector)
