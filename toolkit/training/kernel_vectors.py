"""Arithmetic on float32 vectors for the training kernel. Every `dim` is a multiple of 64.

The order of additions is fixed here, not left to the optimizer, so it does not depend on where a vector lies.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bitintent.jit.vectors import I32, load_vector, shuffle, splat, store_vector

_LANES = 64
_FLOAT = ir.FloatType()
_VECTOR = ir.VectorType(_FLOAT, _LANES)


def _starts(builder: Any, dim: Any) -> Any:
    """A loop over the start of each run of `_LANES` dimensions."""
    return cgutils.for_range_slice(builder, dim.type(0), dim, dim.type(_LANES))


def _load(builder: Any, pointer: Any, start: Any) -> Any:
    return load_vector(builder, builder.gep(pointer, [start]), _FLOAT, _LANES)


def _multiply_add(builder: Any, first: Any, second: Any, added: Any) -> Any:
    prototype = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
    function = builder.module.declare_intrinsic(f"llvm.fmuladd.v{_LANES}f32", (), prototype)
    return builder.call(function, [first, second, added])


@intrinsic
def dot(_: Any, first: Any, second: Any, dim: Any) -> Any:
    """The dot product of two vectors."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first, second, dim = arguments
        running = cgutils.alloca_once_value(builder, _VECTOR([-0.0] * _LANES))
        with _starts(builder, dim) as (start, _):
            factors = _load(builder, first, start), _load(builder, second, start)
            builder.store(_multiply_add(builder, *factors, builder.load(running)), running)
        sums = builder.load(running)
        while half := sums.type.count // 2:
            low = shuffle(builder, sums, list(range(half)))
            high = shuffle(builder, sums, list(range(half, 2 * half)))
            sums = builder.fadd(low, high)
        return builder.extract_element(sums, I32(0))

    return types.float32(first, second, types.intp), generate


@intrinsic
def add_scaled(_: Any, total: Any, vector: Any, factor: Any, dim: Any) -> Any:
    """`total += factor * vector`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        total, vector, factor, dim = arguments
        factors = splat(builder, factor, _LANES)
        with _starts(builder, dim) as (start, _):
            sums = _multiply_add(builder, _load(builder, vector, start), factors, _load(builder, total, start))
            store_vector(builder, builder.gep(total, [start]), sums)

    return types.void(total, vector, types.float32, types.intp), generate


@intrinsic
def scale(_: Any, vector: Any, factor: Any, dim: Any) -> Any:
    """`vector *= factor`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector, factor, dim = arguments
        factors = splat(builder, factor, _LANES)
        with _starts(builder, dim) as (start, _):
            store_vector(builder, builder.gep(vector, [start]), builder.fmul(_load(builder, vector, start), factors))

    return types.void(vector, types.float32, types.intp), generate


@intrinsic
def clear(_: Any, vector: Any, dim: Any) -> Any:
    """`vector = 0`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector, dim = arguments
        with _starts(builder, dim) as (start, _):
            store_vector(builder, builder.gep(vector, [start]), _VECTOR(None))

    return types.void(vector, types.intp), generate


@intrinsic
def root(_: Any, value: Any) -> Any:
    """The square root, as an instruction. `math.sqrt` would call the C library."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.call(builder.module.declare_intrinsic("llvm.sqrt", [_FLOAT]), arguments)

    return types.float32(types.float32), generate


@intrinsic
def sum_chosen(_: Any, total: Any, rows: Any, chosen: Any, count: Any, dim: Any) -> Any:
    """`total = rows[chosen[:count]].sum(axis=0)`, added up in registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        total, rows, chosen, count, dim = arguments
        running = cgutils.alloca_once(builder, _VECTOR)
        with _starts(builder, dim) as (start, _):
            builder.store(_VECTOR(None), running)
            with cgutils.for_range(builder, count) as loop:
                number = builder.sext(builder.load(builder.gep(chosen, [loop.index])), dim.type)
                row = _load(builder, rows, builder.add(builder.mul(number, dim), start))
                builder.store(builder.fadd(builder.load(running), row), running)
            store_vector(builder, builder.gep(total, [start]), builder.load(running))

    return types.void(total, rows, chosen, types.intp, types.intp), generate
