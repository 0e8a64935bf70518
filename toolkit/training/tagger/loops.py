"""Calls the compiled loops of `kernel` on NumPy arrays, and the optimizer built on one of them."""

import ctypes

import numpy as np

from bitintent.jit.loader import entry_points

_MEMORY = 0.99  # of Adam's mean squares


def run(name: str, *arguments: np.ndarray | int | float) -> None:
    """Arrays must be contiguous, and of int32 or float32 as the loop expects."""
    function = ctypes.CFUNCTYPE(None)(entry_points("bitintent.training.tagger.kernel")[name])
    function(*map(_to_c, arguments))


def _to_c(argument: np.ndarray | int | float) -> object:
    if isinstance(argument, np.ndarray):
        assert argument.flags.c_contiguous and argument.dtype in (np.int32, np.float32)
        return ctypes.c_void_p(argument.ctypes.data)
    return ctypes.c_float(argument) if isinstance(argument, float) else ctypes.c_ssize_t(argument)


class Parameter:
    """An array that Adam trains, and keeps within ±`limit`."""

    def __init__(self, value: np.ndarray, limit: float = 1e6) -> None:
        self.value = np.array(value, np.float32, order="C")
        self._limit = float(limit)
        self._moments = np.zeros(2 * self.value.size, np.float32)
        self._steps = 0

    def step(self, gradient: np.ndarray, rate: float) -> None:
        self._steps += 1
        unbiased = rate * (1 - _MEMORY**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        gradient = np.ascontiguousarray(gradient, np.float32)
        run("adam", self.value.size, self.value, gradient, self._moments, float(unbiased), self._limit, _MEMORY)
