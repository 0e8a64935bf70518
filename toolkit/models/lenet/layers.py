"""A network's blocks as TFLite builtin ops."""

from ai_edge_litert import schema_py_generated as schema

from bitintent.litert.graph import Graph, Value
from bitintent.models.lenet.encoder import NetEncoder
from bitintent.models.lenet.packing import unpack_block

_ACTIVATIONS = schema.ActivationFunctionType
_VALID = {"padding": schema.Padding.VALID, "strideH": 1}


def add_layers(graph: Graph, vector: Value, encoder: NetEncoder) -> Value:
    """From the HD vector to the last block's output, as float32 [1, filters]."""
    sizes = encoder.shape.sizes(encoder.ngrams.dim)
    value = vector
    for index, (block, (length, depth)) in enumerate(zip(encoder.shape.blocks, sizes, strict=False)):
        is_dense = block.width == length
        shape = [block.filters, block.width * depth] if is_dense else [block.filters, 1, block.width, depth]
        if encoder.is_binary:
            # A product plus its bias is odd, so clamping it to ±1 takes its sign.
            signs, bias = unpack_block(encoder, index)
            weights = graph.unpack_signs(signs.reshape(shape))
            activation = _ACTIVATIONS.RELU_N1_TO_1
        else:
            weights = graph.constant(encoder.weights[index].array().reshape(shape))
            bias = encoder.offsets[index].array()
            # The last block has no ReLU, since the head takes a cosine.
            activation = _ACTIVATIONS.RELU if index + 1 < len(encoder.weights) else _ACTIVATIONS.NONE
        if is_dense:
            value = graph.op("RESHAPE", value, [1, length * depth])
            value = graph.op("FULLY_CONNECTED", value, weights, bias, fusedActivationFunction=activation)
        else:
            value = graph.op("RESHAPE", value, [1, 1, length, depth])
            value = graph.op("CONV_2D", value, weights, bias, fusedActivationFunction=activation, strideW=1, **_VALID)
        if block.pool > 1:
            value = graph.op("MAX_POOL_2D", value, filterWidth=block.pool, filterHeight=1, strideW=block.pool, **_VALID)
    return graph.op("RESHAPE", value, [1, encoder.dim])
