"""What the head's graph needs of a file format. TFLite's `Graph` has it, and ONNX's `OnnxGraph` translates it."""

from typing import Any, Protocol

import numpy as np


class Ops(Protocol):
    """Ops and their options have TFLite's names. An input is an op's result, an array, or int32 numbers."""

    def op(self, name: str, *inputs: Any, dtype: Any = None, **options: Any) -> Any: ...

    def ops(self, name: str, inputs: Any, dtypes: list[Any], **options: Any) -> list[Any]: ...

    def arithmetic(self, name: str, value: Any, other: Any) -> Any: ...

    def cast(self, value: Any, dtype: Any) -> Any: ...

    def dequantize(self, weights: np.ndarray) -> Any: ...
