"""The options table that goes with each builtin op. A kernel that reads one needs it even if all are defaults."""

from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from bitintent.litert.versions import Use

# Most tables are named after their op: FULLY_CONNECTED has FullyConnectedOptions. These are not.
_SHARED_TABLES = {
    **dict.fromkeys(("AVERAGE_POOL_2D", "L2_POOL_2D", "MAX_POOL_2D"), "Pool2DOptions"),
    **dict.fromkeys(("MEAN", "SUM"), "ReducerOptions"),
    **dict.fromkeys(("REDUCE_ALL", "REDUCE_ANY", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD"), "ReducerOptions"),
    "L2_NORMALIZATION": "L2NormOptions",
}
_TABLES = {name.upper(): name for name in vars(schema.BuiltinOptions)}
_TOLD_BY_TENSORS = ("CAST", "RESHAPE")  # their tables only repeat a type or a shape, and defaults would contradict it


def options_of(name: str, use: Use) -> tuple[int, Any]:
    """The `builtinOptionsType` and `builtinOptions` of an op."""
    table = _SHARED_TABLES.get(name) or _TABLES.get(f"{name.replace('_', '')}OPTIONS")
    if table and name not in _TOLD_BY_TENSORS:
        options = getattr(schema, f"{table}T")(**{**_defaults(name, use), **use.options})
        if vars(options):
            return getattr(schema.BuiltinOptions, table), options
    if use.options:
        raise TypeError(f"{name} takes no options")
    return schema.BuiltinOptions.NONE, None


def tensor_type(dtype: Any) -> int:
    return getattr(schema.TensorType, np.dtype(dtype).name.upper())


def _defaults(name: str, use: Use) -> dict[str, Any]:
    """The options that follow from an op's tensors, or whose default in the schema is a useless zero."""
    match name:
        case "ARG_MAX" | "ARG_MIN":
            return {"outputType": tensor_type(use.outputs[0])}
        case "SHAPE":
            return {"outType": tensor_type(use.outputs[0])}
        case "UNIQUE":
            return {"idxOutType": tensor_type(use.outputs[1])}
        case "PACK":
            return {"valuesCount": len(use.inputs)}
        case "UNPACK":
            return {"num": len(use.outputs)}
        case "SPLIT" | "SPLIT_V":
            return {"numSplits": len(use.outputs)}
        case "ONE_HOT":
            return {"axis": -1}
        case "SOFTMAX":
            return {"beta": 1.0}
        case "CONV_2D" | "AVERAGE_POOL_2D" | "L2_POOL_2D" | "MAX_POOL_2D":
            return {"strideW": 1, "strideH": 1}
        case "DEPTHWISE_CONV_2D":
            return {"strideW": 1, "strideH": 1, "depthMultiplier": 1}
    return {}
