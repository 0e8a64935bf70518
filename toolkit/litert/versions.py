"""The version that an op must declare, and the oldest TensorFlow Lite that has it.

An op gets a new version when it learns a type or an option. A runtime refuses a version that it does not know, where
it might otherwise fail late or answer wrongly. The facts are from `op_version.cc` and `runtime_version.cc` in
TensorFlow's `compiler/mlir/lite/tools/versioning`. Left out are the rules for what `Graph` does not write: tensors of
more than four dimensions, strings, four-bit types, and quantization beyond int8 with one scale.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

Runtime = tuple[int, int]
OLDEST_RUNTIME = (2, 5)  # the first that runs a model by its signature. Older releases are not told apart


class Use(NamedTuple):
    """One op of a graph: NumPy's names for its tensors' types, and the options that it was given."""

    inputs: Sequence[str]
    outputs: Sequence[str]
    options: Mapping[str, Any]


class Version(NamedTuple):
    number: int
    runtime: Runtime = OLDEST_RUNTIME


Condition = Callable[[Use], bool]


def version_of(name: str, use: Use) -> Version:
    for applies, version in _RULES.get(name, ()):
        if applies(use):
            return version
    return _FIRST_VERSIONS.get(name, Version(1))


def _input(*types: str, at: int = 0) -> Condition:
    return lambda use: use.inputs[at] in types


def _input_or_output(*types: str) -> Condition:
    return lambda use: use.inputs[0] in types or use.outputs[0] in types


def _option(*names: str) -> Condition:
    return lambda use: any(use.options.get(name) for name in names)


def _is_hybrid(use: Use) -> bool:
    """Whether it applies int8 weights to floats."""
    return list(use.inputs[:2]) == ["float32", "int8"]


def _is_asymmetric_hybrid(use: Use) -> bool:
    return _is_hybrid(use) and bool(use.options.get("asymmetricQuantizeInputs"))


def _is_dilated(use: Use) -> bool:
    return any(use.options.get(name, 1) != 1 for name in ("dilationWFactor", "dilationHFactor"))


def _has_no_bias(use: Use) -> bool:
    return len(use.inputs) == 2


_INT8 = (_input("int8"), Version(2))
_BYTES = (_input("int8", "uint8"), Version(2))
_INT16 = (_input("int16"), Version(3))
_BOOL = (_input("bool"), Version(3))

# For each op, the first rule that applies gives the version.
_RULES: dict[str, Sequence[tuple[Condition, Version]]] = {
    "ABS": [(_input("int32"), Version(5, (2, 12))), (_input("int16"), Version(4, (2, 6))), _BYTES],
    "ADD": [
        (_input("float16"), Version(6, (2, 23))),
        (_input("int16"), Version(5, (2, 13))),
        (_input("int64"), Version(4, (2, 6))),
        _INT8,
    ],
    "BATCH_MATMUL": [_INT16, _INT8, (_is_asymmetric_hybrid, Version(4))],
    "BROADCAST_TO": [(_input("int8", "int16"), Version(3))],
    "CAST": [
        (_input_or_output("float16", "float64"), Version(5, (2, 12))),
        (_input_or_output("uint16"), Version(4, (2, 9))),
        (_input_or_output("int8"), Version(3, (2, 8))),
        (_input_or_output("uint32"), Version(2, (2, 7))),
    ],
    "CONCATENATION": [(_input("uint32"), Version(4, (2, 14))), _INT16, _INT8],
    "CONV_2D": [(_input("int8"), Version(3)), (_is_hybrid, Version(2))],
    "DEPTHWISE_CONV_2D": [(_is_hybrid, Version(4)), (_input("int8"), Version(3)), (_is_dilated, Version(2))],
    "DEQUANTIZE": [(_input("int16", "float16"), Version(3)), _INT8],
    "DYNAMIC_UPDATE_SLICE": [
        (_input("int16"), Version(4, (2, 20))),
        (_input("float16"), Version(3, (2, 19))),
        (_input("int64", at=2), Version(2, (2, 17))),
    ],
    "EQUAL": [(_input("int16"), Version(5, (2, 21))), _INT8],
    "EXP": [(_input("int8", "int16"), Version(2, (2, 12)))],
    "FILL": [
        (_input("float16", at=1), Version(4, (2, 12))),
        (_input("int8", "int16", at=1), Version(3)),
        (_input("bool", at=1), Version(2)),
    ],
    "FLOOR_DIV": [(_input("int8", "int16"), Version(3, (2, 13))), (_input("float32"), Version(2))],
    "FLOOR_MOD": [(_input("int8", "int16"), Version(2, (2, 13)))],
    "FULLY_CONNECTED": [
        (_has_no_bias, Version(6)),
        (_option("keepNumDims"), Version(5)),
        (_input("int8"), Version(4)),
        (_is_asymmetric_hybrid, Version(9)),
        (_is_hybrid, Version(3)),
    ],
    "GATHER": [
        (_input("int16", at=1), Version(6, (2, 13))),
        (_option("batchDims"), Version(5)),
        (_input("int16"), Version(4)),
        _BOOL,
        _INT8,
    ],
    "GATHER_ND": [(_input("bool"), Version(5, (2, 16))), (_input("int16", at=1), Version(4, (2, 13))), _INT16],
    "GELU": [(_input("int8", "uint8"), Version(2, (2, 9)))],
    "LEAKY_RELU": [(_input("int16"), Version(2))],
    "LOG": [(_input("int8", "int16"), Version(2, (2, 15)))],
    "MIRROR_PAD": [(_input("int16"), Version(3, (2, 12))), _INT8],
    "MUL": [
        (_input("float16"), Version(8, (2, 23))),
        (_input("int16", "uint32"), Version(7, (2, 13))),
        (_input("int64"), Version(5, (2, 6))),
        _INT8,
    ],
    "NOT_EQUAL": [(_input("int16"), Version(4, (2, 21))), _INT8],
    "PACK": [(_input("uint32"), Version(4, (2, 13))), _INT16, _INT8],
    "RANGE": [(_input("int64"), Version(2, (2, 14)))],
    "REDUCE_PROD": [(_input("int8", "int16"), Version(2, (2, 6)))],
    "RELU": [_INT16, _BYTES],
    "REVERSE_V2": [(_input("int8"), Version(3)), (_input("bool"), Version(2))],
    "RSQRT": [(_input("int16"), Version(3, (2, 15))), _INT8],
    "SELECT": [(_input("uint32", at=1), Version(4, (2, 12)))],
    "SELECT_V2": [(_input("uint32", at=1), Version(2, (2, 12)))],
    "SIGN": [(_input("int32"), Version(2, (2, 12)))],
    "SLICE": [(_input("uint32"), Version(6, (2, 14))), (_input("int16"), Version(4)), _INT8],
    "SPARSE_TO_DENSE": [(_input("int8", "uint8", at=2), Version(3)), (_input("int64", at=2), Version(2))],
    "SPLIT": [
        (_input("int16", at=1), Version(4)),
        (_input("int32", at=1), Version(3)),
        (_input("int8", at=1), Version(2)),
    ],
    "SQRT": [(_input("int8", "int16"), Version(2, (2, 21)))],
    "STRIDED_SLICE": [
        (_option("offset"), Version(8, (2, 14))),
        (_input("uint32"), Version(7, (2, 14))),
        (_option("ellipsisMask", "newAxisMask"), Version(6, (2, 6))),
        _BOOL,
        _INT8,
    ],
    "SUB": [(_input("int64"), Version(4)), _INT8],
    "TILE": [(_input("int8"), Version(3, (2, 8)))],
    "TOPK_V2": [(lambda use: "int16" in (*use.inputs, *use.outputs), Version(3, (2, 13))), _INT8],
    "TRANSPOSE": [(_input("int16"), Version(5)), _BOOL, _INT8],
    "UNPACK": [(_input("float16"), Version(5, (2, 22))), (_input("int16"), Version(4)), _BOOL, _BYTES],
    "WHERE": [(lambda use: use.inputs[0] != "bool", Version(2, (2, 8)))],
    **dict.fromkeys(("ARG_MAX", "ARG_MIN"), ((_input("bool"), Version(3, (2, 9))), _INT8)),
    **dict.fromkeys(("GREATER_EQUAL", "LESS"), ((_input("int16"), Version(3, (2, 13))), _INT8)),
    **dict.fromkeys(("MAXIMUM", "MINIMUM"), ((_input("int16"), Version(4)), _INT8)),
    **dict.fromkeys(("PAD", "PADV2"), ((_input("bool"), Version(5, (2, 20))), _INT16, _INT8)),
    **dict.fromkeys(("AVERAGE_POOL_2D", "MAX_POOL_2D", "MEAN", "REDUCE_MAX", "REDUCE_MIN"), (_INT16, _INT8)),
    **dict.fromkeys(("LOGISTIC", "RELU6", "SOFTMAX", "TANH"), (_INT16, _INT8)),
    **dict.fromkeys(("GREATER", "LESS_EQUAL", "L2_NORMALIZATION", "LOG_SOFTMAX"), (_INT8,)),
    **dict.fromkeys(("SPLIT_V", "SQUARED_DIFFERENCE", "SUM"), (_INT8,)),
}

# Where no rule applies, an op is of version 1 and as old as `OLDEST_RUNTIME`, except for these.
_FIRST_VERSIONS = {
    "BROADCAST_TO": Version(2),
    **dict.fromkeys(("BROADCAST_ARGS", "REDUCE_ALL"), Version(1, (2, 6))),
    "BUCKETIZE": Version(1, (2, 8)),
    **dict.fromkeys(("DYNAMIC_UPDATE_SLICE", "GELU"), Version(1, (2, 9))),
    **dict.fromkeys(("ATAN2", "RELU_0_TO_1"), Version(1, (2, 10))),
    **dict.fromkeys(("UNSORTED_SEGMENT_MAX", "UNSORTED_SEGMENT_PROD", "UNSORTED_SEGMENT_SUM"), Version(1, (2, 10))),
    **dict.fromkeys(("SIGN", "UNSORTED_SEGMENT_MIN"), Version(1, (2, 11))),
    **dict.fromkeys(("BITCAST", "BITWISE_XOR", "RIGHT_SHIFT"), Version(1, (2, 13))),
}
