"""Rewrites the binary layers that Larq Compute Engine leaves float into equal ones that it packs."""

from typing import Any

from bitintent.export.keras.lce import is_binary
from bitintent.training.tensorflow_setup import larq, tf

_SHARED = ("name", "use_bias", "input_quantizer", "kernel_quantizer")


def rewrite(network: Any) -> Any:
    """A model that shares `network`'s other layers."""
    return tf.keras.models.clone_model(network, clone_function=_rewrite_layer)


def _rewrite_layer(layer: Any) -> Any:
    if isinstance(layer, tf.keras.Model):
        return rewrite(layer)
    if not is_binary(layer) or not isinstance(layer, larq.layers.QuantConv1D | larq.layers.QuantDense):
        return layer
    layers, config, shape = tf.keras.layers, layer.get_config(), layer.get_input_shape_at(0)[1:]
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
    return replacement
