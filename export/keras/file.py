"""Converts a user's own Keras or Larq model, and checks its outputs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.quiet import muted
from bitintent.export.keras.lce import convert, is_binary
from bitintent.export.keras.rewriting import rewrite
from bitintent.export.tflite.flatbuffer import with_metadata
from bitintent.export.tflite.metadata import SCORES, Port
from bitintent.litert.interpreter import open_interpreter
from bitintent.loading.card import Export
from bitintent.loading.lce import open_lce
from bitintent.training.tensorflow_setup import tf

CHECKS = 100
_AGREEMENT = 0.97  # rounding in a float layer may flip a sign that follows it


def build_from_keras(network: Any, labels: Sequence[str], to: str) -> tuple[bytes, dict[str, str]]:
    """The file, and what became of each layer that has a kernel."""
    given, output = network.inputs[0], tuple(network.outputs[0].shape)[1:]
    if int(np.prod(output)) != len(labels):
        raise BitintentError(f"the model's output has the shape {output}, but there are {len(labels)} labels")
    layers = list(_leaves(network))
    binary = [layer.name for layer in layers if is_binary(layer)]
    if binary and to != "lce":
        raise BitintentError(f"{', '.join(binary)} would stay float in a stock .tflite: export with --to lce")
    if to == "lce" and not binary:
        raise BitintentError("no layer has both binary inputs and binary weights: export with --to tflite")

    spec = tf.TensorSpec([1, *tuple(given.shape)[1:]], given.dtype)
    flatbuffer = convert(rewrite(network)) if binary else _convert_float(network, spec)
    port = Port("input", f"{spec.dtype.name} {spec.shape.as_list()}, as the Keras model takes it.")
    flatbuffer = with_metadata(flatbuffer, port, [SCORES])
    _check(network, flatbuffer, _samples(layers, spec), bool(binary))
    export = Export(flatbuffer, tuple(labels), {"model": "keras", "format": to, "input": port.description}, {})
    weighted = [layer for layer in layers if any(len(weight.shape) > 1 for weight in layer.weights)]
    return export.to_bytes(), {layer.name: _verdict(layer) for layer in weighted}


def _leaves(network: Any) -> Any:
    for layer in network.layers:
        yield from _leaves(layer) if hasattr(layer, "layers") else [layer]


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
        raise BitintentError(f"TensorFlow cannot convert the model to builtin ops: {error!s:.300}") from error


def _samples(layers: list[Any], spec: Any) -> np.ndarray:
    random, shape = np.random.default_rng(0), (CHECKS, *spec.shape[1:])
    sizes = [layer.input_dim for layer in layers if type(layer).__name__ == "Embedding"]
    values = random.integers(min(sizes), size=shape) if sizes else random.standard_normal(shape)
    return values.astype(spec.dtype.as_numpy_dtype)


def _check(network: Any, flatbuffer: bytes, samples: np.ndarray, is_lce: bool) -> None:
    wanted = np.asarray(network(samples, training=False)).reshape(len(samples), -1)
    if is_lce:
        interpreter = open_lce(flatbuffer, "the export")
        got = np.concatenate([interpreter.predict([sample[None]])[0] for sample in samples])
    else:
        run = open_interpreter(flatbuffer).get_signature_runner()
        got = np.concatenate([run(input=sample[None])["scores"] for sample in samples])
    close = np.isclose(got.reshape(wanted.shape), wanted, rtol=1e-3, atol=1e-4 * np.abs(wanted).max()).all(axis=1)
    if close.mean() < _AGREEMENT:
        raise BitintentError(
            f"the export disagrees with Keras on {(~close).sum()} of {len(samples)} inputs. Nothing was written"
        )
