"""The ops that `Graph` writes: their options, their versions and the runtime that they need."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from bitintent.litert.graph import Graph
from bitintent.litert.interpreter import open_interpreter
from bitintent.litert.versions import Use, version_of
from tests.support import need_module

X = np.array([[1, -2, 3], [0, 5, -6]], np.float32)
ONE, ZERO = np.float32(1), np.float32(0)
OP_NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
TYPE_NAMES = {code: name.lower() for name, code in vars(schema.TensorType).items() if name.isupper()}

OPS = {
    "ARG_MAX": (lambda g, x: g.op("ARG_MAX", x, 1, dtype=np.int32), [2, 1]),
    "BATCH_MATMUL": (lambda g, x: g.op("BATCH_MATMUL", x, x, adjY=True), X @ X.T),
    "BROADCAST_TO": (lambda g, x: g.op("BROADCAST_TO", x, [2, 2, 3]), [X, X]),
    "CUMSUM": (lambda g, x: g.op("CUMSUM", x, 1, reverse=True), [[2, 1, 3], [-1, -1, -6]]),
    "FULLY_CONNECTED": (lambda g, x: g.op("FULLY_CONNECTED", x, X), X @ X.T),
    "GATHER": (lambda g, x: g.op("GATHER", x, [2, 0], axis=1), X[:, [2, 0]]),
    "LEAKY_RELU": (lambda g, x: g.op("LEAKY_RELU", x, alpha=0.5), np.maximum(X, X / 2)),
    "MEAN": (lambda g, x: g.op("MEAN", x, [0]), X.mean(axis=0)),
    "ONE_HOT": (lambda g, x: g.op("ONE_HOT", [2, 0], 3, ONE, ZERO, dtype=np.float32), np.eye(3)[[2, 0]]),
    "PACK": (lambda g, x: g.op("PACK", x, x), [X, X]),
    "REDUCE_ANY": (lambda g, x: g.op("REDUCE_ANY", X > 4, [1]), [False, True]),
    "REDUCE_MAX": (lambda g, x: g.op("REDUCE_MAX", x, [1], keepDims=True), [[3], [5]]),
    "RELU": (lambda g, x: g.op("RELU", x), np.maximum(X, 0)),
    "SCATTER_ND": (lambda g, x: g.op("SCATTER_ND", [[1], [1]], x, [2, 3], dtype=np.float32), [[0, 0, 0], [1, 3, -3]]),
    "SELECT": (lambda g, x: g.op("SELECT", X > 0, x, X * 0, dtype=np.float32), np.maximum(X, 0)),
    "SHAPE": (lambda g, x: g.op("SHAPE", x, dtype=np.int32), [2, 3]),
    "SOFTMAX": (lambda g, x: g.op("SOFTMAX", x), np.exp(X) / np.exp(X).sum(axis=1, keepdims=True)),
    "SPLIT": (lambda g, x: g.ops("SPLIT", [0, x], [np.float32] * 2)[1], X[1:]),
    "UNPACK": (lambda g, x: g.ops("UNPACK", [x], [np.float32] * 2)[1], X[1]),
}


@pytest.mark.parametrize("name", OPS)
def test_an_op_needs_only_the_options_that_say_something(name):
    build, expected = OPS[name]
    graph = Graph()
    graph.output("y", build(graph, graph.input("x", np.float32, [2, 3])), list(np.shape(expected)))
    answer = open_interpreter(graph.serialize({})).get_signature_runner()(x=X)["y"]
    assert answer.shape == np.shape(expected)
    np.testing.assert_allclose(answer, expected, atol=1e-6)


def test_an_option_that_an_op_lacks_is_refused():
    with pytest.raises(TypeError):
        Graph().op("RELU", X, axis=1)


def test_each_use_of_an_op_declares_its_version_and_the_file_its_runtime():
    graph = Graph()
    x = graph.input("x", np.float32, [2, 3])
    graph.output("y", graph.op("GATHER", graph.op("GATHER", x, [1]), np.zeros(1, np.int16)), [1, 3])
    model = schema.ModelT.InitFromPackedBuf(graph.serialize({}))
    assert [model.operatorCodes[op.opcodeIndex].version for op in model.subgraphs[0].operators] == [1, 6]
    (entry,) = model.metadata
    assert entry.name == b"min_runtime_version"
    assert model.buffers[entry.buffer].data.tobytes().rstrip(b"\0") == b"2.13.0"


def uses_in(model):
    """The name, use and declared version of each op."""
    graph = model.subgraphs[0]
    for op in graph.operators:
        code = model.operatorCodes[op.opcodeIndex]
        inputs = [TYPE_NAMES[graph.tensors[index].type] for index in op.inputs]
        outputs = [TYPE_NAMES[graph.tensors[index].type] for index in op.outputs]
        options = vars(op.builtinOptions) if op.builtinOptions else {}
        yield OP_NAMES[code.builtinCode], Use(inputs, outputs, options), code.version


@pytest.mark.slow
def test_versions_and_runtimes_are_those_of_tensorflows_converter():
    need_module("larq")
    from bitintent.core.tensorflow_setup import tf

    cases = [
        (lambda x: x + x[::-1], "float32 int32 int64"),
        (lambda x: x * x[:1], "float32 int64 uint32"),
        (lambda x: x // x[:1], "float32 int32 int16"),
        (lambda x: x % x[:1], "int32 int16"),
        (lambda x: tf.gather(x, [1, 0, 1], axis=1), "float32 int8 int16 bool"),
        (lambda x: tf.gather(x, [[2], [0]], batch_dims=1), "float32"),
        (lambda x: tf.cast(x, tf.float32), "int32 int8 uint16 uint32 float64"),
        (lambda x: tf.concat([x, x], 0), "float32 int8 int16 uint32"),
        (lambda x: tf.stack([x, x]), "int32 int8 int16 uint32"),
        (lambda x: tf.broadcast_to(x, [2, 2, 3]), "int32"),
        (lambda x: tf.bitwise.bitwise_xor(x, x[:1]), "int32"),
        (lambda x: tf.reduce_max(tf.cumsum(x, 1), 0), "float32 int32"),
        (tf.abs, "float32 int32"),
        (tf.sign, "float32 int32"),
        (tf.transpose, "float32 int8 bool"),
        (tf.where, "bool float32"),
    ]
    for function, types in cases:
        for dtype in types.split():
            traced = tf.function(function, autograph=False).get_concrete_function(tf.TensorSpec([2, 3], dtype))
            model = schema.ModelT.InitFromPackedBuf(tf.lite.TFLiteConverter.from_concrete_functions([traced]).convert())
            ours = {}
            theirs = {}
            for name, use, declared in uses_in(model):
                ours[name] = max(version_of(name, use), ours.get(name, (0,)))
                theirs[name] = declared
            assert {name: version.number for name, version in ours.items()} == theirs, dtype
            (entry,) = (entry for entry in model.metadata if entry.name == b"min_runtime_version")
            major, minor, _ = model.buffers[entry.buffer].data.tobytes().split(b".")
            assert max(each.runtime for each in ours.values()) == max((int(major), int(minor)), (2, 5)), theirs
