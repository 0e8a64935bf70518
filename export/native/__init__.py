"""Compiles the kernel and a model into a library with a C interface."""
