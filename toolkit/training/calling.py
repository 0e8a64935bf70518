"""Calls the training kernel with NumPy arrays."""

import ctypes
from collections.abc import Callable
from functools import cache
from threading import Lock

import numpy as np

from bitintent.jit.loader import entry_points

_KERNEL = "bitintent.training.kernel"
_C_TYPES = {np.ndarray: ctypes.c_void_p, int: ctypes.c_ssize_t, float: ctypes.c_float}
_LINE = 64  # bytes
_compiling = Lock()  # two models train side by side, and only one should compile the kernel


def run(name: str, *arguments: np.ndarray | int | float) -> None:
    """Call the function `name` of `training.kernel`, without the GIL. Arrays are contiguous int32 or float32."""
    function = _function(name, *map(type, arguments))
    function(*[_address(argument) if isinstance(argument, np.ndarray) else argument for argument in arguments])


def empty_matrix(count: int, dim: int) -> np.ndarray:
    """Unset float32 [count, dim] that starts on a cache line. In NumPy's own, every vector load would cross one."""
    memory = np.empty(count * dim + _LINE // 4, np.float32)
    start = -memory.ctypes.data % _LINE // 4
    return memory[start : start + count * dim].reshape(count, dim)


@cache
def _function(name: str, *types: type) -> Callable[..., None]:
    with _compiling:
        address = entry_points(_KERNEL)[name]
    return ctypes.CFUNCTYPE(None, *[_C_TYPES[kind] for kind in types])(address)


def _address(array: np.ndarray) -> int:
    assert array.itemsize == 4 and array.flags.c_contiguous
    if array.flags.writeable and array.size:
        return ctypes.addressof(ctypes.c_char.from_buffer(array.data))  # a third of the time of `array.ctypes`
    return array.ctypes.data
