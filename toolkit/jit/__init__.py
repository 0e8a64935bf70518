"""Turns kernels written for Numba into machine code, and runs that code without Numba."""
