"""Converts a user's own Keras or Larq model, and checks its outputs."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.quiet import muted
from bitintent.core.tensorflow_setup import tf
from bitintent.data.prepared import Prepared
from bitintent.export.keras.checking import check_outputs, input_sets, run_keras
from bitintent.export.keras.lce import convert, is_binary
from bitintent.export.keras.rewriting import rewrite
from bitintent.export.tflite.flatbuffer import with_metadata
from bitintent.export.tflite.metadata import SCORES, Port
from bitintent.loading.card import Export

# The kernel and bias that turn one output into a score for each of two labels, by the output's activation.
_TWO_SCORES = {
    "sigmoid": ([[-1, 1]], [1, 0]),  # 1 - p and p
    "linear": ([[0, 1]], [0, 0]),  # logits whose softmax is the same
}


def build_from_keras(
    network: Any, labels: Sequence[str], to: str, prepared: Prepared | None = None
) -> tuple[bytes, int, dict[str, str]]:
    """The file, the number of inputs that it was checked on, and what became of each layer that has a kernel."""
    layers = list(_leaves(network))
    network = _with_a_score_for_each(network, layers[-1], labels)
    binary = [layer.name for layer in layers if is_binary(layer)]
    if binary and to != "lce":
        raise BitintentError(f"{', '.join(binary)} would stay float in a stock .tflite: export with --to lce")
    if to == "lce" and not binary:
        raise BitintentError("no layer has both binary inputs and binary weights: export with --to tflite")

    given = network.inputs[0]
    spec = tf.TensorSpec([1, *tuple(given.shape)[1:]], given.dtype)
    inputs = input_sets(layers, spec, prepared)
    wanted = {name: run_keras(network, samples, name) for name, samples in inputs.items()}
    flatbuffer = convert(rewrite(network)) if binary else _convert_float(network, spec)
    port = Port("input", f"{spec.dtype.name} {spec.shape.as_list()}, as the Keras model takes it.")
    flatbuffer = with_metadata(flatbuffer, port, [SCORES])
    for name, samples in inputs.items():
        check_outputs(flatbuffer, to, samples, wanted[name], name)

    export = Export(flatbuffer, tuple(labels), {"model": "keras", "format": to, "input": port.description}, {})
    verdicts = {layer.name: _verdict(layer) for layer in layers if _has_kernel(layer)}
    return export.to_bytes(), sum(map(len, inputs.values())), verdicts


def _leaves(network: Any) -> Iterator[Any]:
    """The layers of a model, and of the models nested in it."""
    for layer in network.layers:
        yield from _leaves(layer) if hasattr(layer, "layers") else [layer]


def _with_a_score_for_each(network: Any, last_layer: Any, labels: Sequence[str]) -> Any:
    """`network`, with a layer added if it is a two-class model with one output, which stands for the second label."""
    shape = tuple(network.outputs[0].shape)[1:]
    count = int(np.prod(shape))
    if count == len(labels):
        return network
    activation = getattr(getattr(last_layer, "activation", None), "__name__", None)
    if count != 1 or len(labels) != 2 or activation not in _TWO_SCORES:
        raise BitintentError(f"the model's output has the shape {shape}, but there are {len(labels)} labels")
    keras = tf.keras if isinstance(network, tf.keras.Model) else import_module("keras")
    scores = keras.layers.Dense(2, name="bitintent_two_scores")
    extended = keras.Model(network.inputs[0], scores(network.outputs[0]))
    scores.set_weights([np.array(weights, np.float32) for weights in _TWO_SCORES[activation]])
    return extended


def _has_kernel(layer: Any) -> bool:
    return any(len(weight.shape) > 1 for weight in layer.weights)


def _verdict(layer: Any) -> str:
    if is_binary(layer):
        return "binary"
    return "float: its inputs are not binary" if getattr(layer, "kernel_quantizer", None) else "float"


def _convert_float(network: Any, spec: Any) -> bytes:
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2 as freeze

    try:
        with muted():
            function = tf.function(lambda x: network(x, training=False), autograph=False).get_concrete_function(spec)
            return tf.lite.TFLiteConverter.from_concrete_functions([freeze(function)]).convert()
    except Exception as error:  # the converter's class is private
        reason = " ".join(str(error).split())
        raise BitintentError(f"TensorFlow cannot convert the model to builtin ops: {reason:.300}") from error
