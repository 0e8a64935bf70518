"""Calls the training kernel with NumPy arrays."""

import ctypes
from collections.abc import Callable
from functools import cache
from threading import Lock

import numpy as np

from bitintent.jit.loader import entry_points

_KERNEL = "bitintent.training.kernel"
_C_TYPES = {np.ndarray: ctypes.c_void_p, int: ctypes.c_ssize_t, float: ctypes.c_float}
_compiling = Lock()  # two models train side by side, and only one should compile the kernel


def run(name: str, *arguments: np.ndarray | int | float) -> None:
    """Call the function `name` of `training.kernel`, without the GIL. Arrays are contiguous int32 or float32."""
    function = _function(name, *map(type, arguments))
    function(*[_address(argument) if isinstance(argument, np.ndarray) else argument for argument in arguments])


@cache
def _function(name: str, *types: type) -> Callable[..., None]:
    with _compiling:
        address = entry_points(_KERNEL)[name]
    return ctypes.CFUNCTYPE(None, *[_C_TYPES[kind] for kind in types])(address)


def _address(array: np.ndarray) -> int:
    assert array.itemsize == 4 and array.flags.c_contiguous
    return array.ctypes.data
