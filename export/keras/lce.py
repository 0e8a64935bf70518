"""A binary network of ours as a file for Larq Compute Engine."""

from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from bitintent.core.errors import BitintentError
from bitintent.core.quiet import muted
from bitintent.core.tensorflow_setup import import_lce, larq, tf
from bitintent.export.tflite.flatbuffer import packed_layers, with_metadata
from bitintent.export.tflite.metadata import SCORES, Port
from bitintent.loading.card import Export
from bitintent.models.lenet.binary import BinaryNet
from bitintent.models.lenet.packing import unpack_block

_VECTOR = Port("vector", "The signs of the sentence's HD vector, as float32 ±1.")
_BINARY = {"input_quantizer": "ste_sign", "kernel_quantizer": "ste_sign", "use_bias": False}


def build_lce(model: BinaryNet) -> bytes:
    flatbuffer = with_metadata(convert(as_keras(model)), _VECTOR, [SCORES])
    return Export.of(model, "lce", _VECTOR.description, flatbuffer, model.encoder.ngrams.parts()[1]).to_bytes()


def as_keras(model: BinaryNet) -> Any:
    """The network with every layer a two-dimensional convolution, which is all that LCE packs."""
    encoder = model.encoder
    layers = tf.keras.layers
    vector = layers.Input([encoder.ngrams.dim], batch_size=1)
    value = layers.Reshape((1, -1, encoder.shape.channels))(vector)
    for index, (name, block) in enumerate(zip(encoder.names(), encoder.shape.blocks, strict=True)):
        signs, bias = unpack_block(encoder, index)
        value = _convolution(name, signs, value) + bias
        if block.pool > 1:
            value = layers.MaxPool2D((1, block.pool))(value)
    value = _convolution("classifier", model.head.prototypes.array()[:, None], value) / encoder.dim
    return tf.keras.Model(vector, layers.Flatten()(value))


def convert(network: Any) -> bytes:
    """Raise, naming the layer, unless LCE packs each one whose inputs and weights are binary."""
    flatbuffer = _convert(network)
    binary = [layer for layer in network.submodules if is_binary(layer)]
    if packed_layers(flatbuffer) < sum(len(layer.inbound_nodes) > 0 for layer in binary):
        # The converter keeps no layer's name, so each is converted alone to find which it was.
        failed = [layer.name for layer in binary if not packed_layers(_convert(_alone(layer)))]
        raise BitintentError(
            f"Larq Compute Engine left {', '.join(failed) or 'a binary layer'} in float. It packs convolutions "
            "whose inputs and weights are signs, with no activation of their own but ReLU. Nothing was written"
        )
    if missing := _foreign_ops(flatbuffer):
        raise BitintentError(
            f"the model needs {', '.join(missing)}, which Larq Compute Engine has no op for. Nothing was written"
        )
    return flatbuffer


def _foreign_ops(flatbuffer: bytes) -> list[str]:
    """The TensorFlow ops that the converter could not translate, and left as custom ops that nothing runs."""
    codes = schema.ModelT.InitFromPackedBuf(flatbuffer).operatorCodes
    names = [code.customCode.decode() for code in codes if code.customCode]
    return [name for name in names if not name.startswith("Lce")]


def is_binary(layer: Any) -> bool:
    weights = [getattr(layer, f"{name}_quantizer", None) for name in ("kernel", "depthwise", "pointwise")]
    return _is_one_bit(getattr(layer, "input_quantizer", None)) and any(map(_is_one_bit, weights))


def _is_one_bit(quantizer: Any) -> bool:
    return getattr(quantizer, "precision", None) == 1


def _alone(layer: Any) -> Any:
    given = tf.keras.Input(layer.get_input_shape_at(0)[1:], batch_size=1)
    return tf.keras.Model(given, layer(given))


def _convert(network: Any) -> bytes:
    lce = import_lce()
    try:
        with muted():
            return lce.convert_keras_model(network)
    except Exception as error:  # TensorFlow's tracing and the converter each have their own classes
        reason = " ".join(str(error).split())
        raise BitintentError(f"Larq Compute Engine cannot convert the model: {reason:.300}") from error


def _convolution(name: str, signs: np.ndarray, value: Any) -> Any:
    layer = larq.layers.QuantConv2D(signs.shape[0], (1, signs.shape[1]), name=name, **_BINARY)
    output = layer(value)
    layer.set_weights([signs.transpose(1, 2, 0)[None].astype(np.float32)])
    return output
