"""Rewrites the layers that Larq Compute Engine leaves float, or cannot run, into equal ones that it takes."""

from typing import Any

from bitintent.core.tensorflow_setup import larq, tf
from bitintent.export.keras.lce import is_binary

_SHARED = ("name", "use_bias", "input_quantizer", "kernel_quantizer")


def rewrite(network: Any) -> Any:
    """An equal model. It shares `network`'s other layers, and changes how those with a GELU compute it."""
    return tf.keras.models.clone_model(network, clone_function=_rewrite_layer)


def _rewrite_layer(layer: Any) -> Any:
    if isinstance(layer, tf.keras.Model):
        return rewrite(layer)
    if getattr(layer, "activation", None) is tf.keras.activations.gelu:
        layer.activation = _gelu
    if not is_binary(layer) or not isinstance(layer, larq.layers.QuantConv1D | larq.layers.QuantDense):
        return layer
    return _as_conv2d(layer)


def _gelu(x: Any) -> Any:
    """GELU by erf, which the converter makes one builtin op of. TensorFlow's own uses erfc, which it does not know."""
    return 0.5 * x * (1.0 + tf.math.erf(x / tf.constant(2**0.5)))


def _as_conv2d(layer: Any) -> Any:
    """A binary dense layer or one-dimensional convolution as a two-dimensional one, where it has that form."""
    layers = tf.keras.layers
    config = layer.get_config()
    shape = layer.get_input_shape_at(0)[1:]
    options = {key: config[key] for key in _SHARED}
    steps = [layers.InputLayer(shape), layers.Reshape((1, -1, shape[-1]))]
    if isinstance(layer, larq.layers.QuantDense):
        convolution = larq.layers.QuantConv2D(layer.units, 1, **options)
    elif layer.data_format == "channels_last" and layer.padding != "causal":
        sizes = {key: (1, *config[key]) for key in ("kernel_size", "strides", "dilation_rate")}
        options |= {key: config[key] for key in ("filters", "padding", "pad_values", "groups")}
        convolution = larq.layers.QuantConv2D(**sizes, **options)
    else:
        return layer
    steps += [convolution, layers.Reshape(layer.get_output_shape_at(0)[1:]), layers.Activation(layer.activation)]
    replacement = tf.keras.Sequential(steps, name=layer.name)
    kernel, *bias = layer.get_weights()
    convolution.set_weights([kernel.reshape(convolution.kernel.shape), *bias])
    return _AsLayer(replacement)


class _AsLayer(tf.keras.layers.Layer):
    """A model as a plain layer. Keras never finishes cloning a functional model in which a layer becomes a model."""

    def __init__(self, model: Any) -> None:
        super().__init__(name=model.name)
        self.model = model

    def call(self, inputs: Any) -> Any:
        return self.model(inputs)
