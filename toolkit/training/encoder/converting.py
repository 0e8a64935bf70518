"""Converts PyTorch models to ONNX networks that take one sentence's token ids."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
from onnxruntime.quantization import QuantType, quantize_dynamic

from bitintent.core.quiet import muted
from bitintent.models.encoder.runtime import TOKENIZER_KEY, OnnxEncoder
from bitintent.models.scoring import unit
from bitintent.training.encoder.pretrained import Pretrained, torch

OPSET = 18
_LEAST_COSINE = 0.9995  # to the float model's vectors, for rounded weights to be kept
_LEAST_ROUNDED = 4096  # values in a matrix that is worth rounding
_PROBES = (
    "hi",
    "no thanks",
    "Turn the kitchen lights off!",
    "Why was I charged $12.50 twice for order 4471?",
    "wake me at half past six tomorrow, unless it is raining or the trains are cancelled",
    "Wie spät ist es in 東京",
)


def to_onnx(encoder: Pretrained, *, quick: bool = False) -> OnnxEncoder:
    """An encoder whose vectors have a cosine of 0.999 to `encoder`'s. Its file holds its tokenizer too.

    Its weights are stored as int8 where that keeps the cosine, and its arithmetic is float. With `quick`, the
    arithmetic is int8 too, which is faster and keeps a cosine of about 0.99.
    """
    tokenizer = encoder.tokenizer.to_str()

    def wrap(network: onnx.ModelProto) -> OnnxEncoder:
        onnx.helper.set_model_props(network, {TOKENIZER_KEY: tokenizer})
        return OnnxEncoder(network.SerializeToString(), tokenizer, max_tokens=encoder.pipeline.max_tokens)

    example = encoder.cpu().eval().pad(encoder.tokenize(["turn the lights on"]))[0]
    network = export_network(encoder, example, "vector", encoder.pipeline.max_tokens)
    if quick:
        return wrap(_with_int8_arithmetic(network))
    rounded = wrap(_with_int8_weights(network))
    wanted = unit(encoder.embed(_PROBES))
    cosines = np.sum(unit(rounded.embed(_PROBES))[:, : rounded.width] * wanted, axis=1)
    return rounded if cosines.min() >= _LEAST_COSINE else wrap(network)


def export_network(module: Any, example: Any, output: str, max_tokens: int) -> onnx.ModelProto:
    """A float network from `input_ids`, int64 [1, tokens] as `example` is, to `output`."""
    length = torch.export.Dim("tokens", max=max_tokens)
    with _silenced():
        network = torch.onnx.export(
            module,
            (example,),
            opset_version=OPSET,
            input_names=["input_ids"],
            output_names=[output],
            dynamic_shapes=[{1: length}],
        ).model_proto
    del network.graph.value_info[:]
    for node in network.graph.node:
        del node.metadata_props[:]  # they hold stack traces, with this machine's paths
    return network


def _with_int8_arithmetic(network: onnx.ModelProto) -> onnx.ModelProto:
    with TemporaryDirectory() as folder, _silenced():
        path = Path(folder, "int8")
        # Seven bits for weights, since x86 CPUs without VNNI saturate on eight.
        quantize_dynamic(network, path, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
        return onnx.load(path)


def _with_int8_weights(network: onnx.ModelProto) -> onnx.ModelProto:
    """A copy in which each large matrix is int8 times a scale a column. onnxruntime multiplies them as it loads."""
    rounded = onnx.ModelProto()
    rounded.CopyFrom(network)
    graph = rounded.graph
    for tensor in list(graph.initializer):
        matrix = onnx.numpy_helper.to_array(tensor)
        if matrix.ndim != 2 or matrix.dtype != np.float32 or matrix.size < _LEAST_ROUNDED:
            continue
        name = tensor.name
        scales = np.maximum(np.abs(matrix).max(axis=0), np.float32(1e-12)) / 127
        tensor.CopyFrom(onnx.numpy_helper.from_array(np.round(matrix / scales).astype(np.int8), f"{name}_int8"))
        graph.initializer.append(onnx.numpy_helper.from_array(scales, f"{name}_scales"))
        cast = onnx.helper.make_node("Cast", [f"{name}_int8"], [f"{name}_float"], to=onnx.TensorProto.FLOAT)
        graph.node.insert(0, cast)
        graph.node.insert(1, onnx.helper.make_node("Mul", [f"{name}_float", f"{name}_scales"], [name]))
    return rounded


@contextmanager
def _silenced() -> Iterator[None]:
    logging.disable(logging.WARNING)
    try:
        with muted(), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
