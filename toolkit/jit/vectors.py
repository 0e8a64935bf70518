"""Helpers for intrinsics on LLVM's vector types, which lower to AVX, NEON or WebAssembly SIMD."""

import os
from functools import reduce
from typing import Any

from llvmlite import ir
from numba.core import cgutils

I8 = ir.IntType(8)
I16 = ir.IntType(16)
I32 = ir.IntType(32)
# The family of CPUs being compiled for: x86, neon, wasm, or scalar, which has no vectors and little memory.
FAMILY = os.environ.get("BITINTENT_FAMILY", "neon")


def splat(builder: Any, value: Any, lanes: int) -> Any:
    """A vector with `value` in every lane."""
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, 1), None), value, I32(0))
    return shuffle(builder, single, [0] * lanes)


def shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    """A vector of the given lanes of `vector`, in that order."""
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(I32, len(lanes)), lanes))


def load_vector(builder: Any, pointer: Any, item: Any, lanes: int) -> Any:
    """`lanes` values of the type `item`, from a pointer of any alignment."""
    return builder.load(builder.bitcast(pointer, ir.VectorType(item, lanes).as_pointer()), align=1)


class _VolatileLoad(ir.LoadInstr):
    """llvmlite has no option for a volatile load."""

    def descr(self, parts: list[str]) -> None:
        super().descr(parts)
        parts[-1] = parts[-1].replace("load", "load volatile", 1)


def pin(load: Any) -> Any:
    """Keep a load where it is written, even in a loop that never changes what it reads."""
    load.__class__ = _VolatileLoad
    return load


def store_vector(builder: Any, pointer: Any, vector: Any) -> None:
    builder.store(vector, builder.bitcast(pointer, vector.type.as_pointer()), align=1)


def reduce_lanes(builder: Any, operation: str, vector: Any) -> Any:
    """All lanes combined into one integer, by an `operation` such as "add" or "umax"."""
    item = vector.type.element
    name = f"llvm.vector.reduce.{operation}.v{vector.type.count}i{item.width}"
    return builder.call(builder.module.declare_intrinsic(name, (), ir.FunctionType(item, [vector.type])), [vector])


def sign_bits(builder: Any, flags: Any) -> Any:
    """32 one-bit lanes as a 32-bit integer, whose lowest bit is the first lane."""
    return builder.bitcast(flags, I32)


def add_pairs(builder: Any, vector: Any) -> Any:
    """The four int32 sums of the neighbouring pairs in a vector of eight int16."""
    return _sum_pairs(builder, "bitintent_add_pairs", [vector])


def multiply_pairs(builder: Any, first: Any, second: Any) -> Any:
    """The products of two vectors of eight int8, with neighbouring pairs summed: four int32."""
    widened = [builder.sext(vector, ir.VectorType(I16, 8)) for vector in (first, second)]
    return _sum_pairs(builder, "bitintent_multiply_pairs", widened)


def _sum_pairs(builder: Any, name: str, factors: list[Any]) -> Any:
    """Calls a function `name`, for which `optimizing.retarget` swaps in a CPU's own instruction."""
    function = builder.module.globals.get(name)
    if function is None:
        signature = ir.FunctionType(ir.VectorType(I32, 4), [factor.type for factor in factors])
        function = ir.Function(builder.module, signature, name)
        function.linkage = "linkonce_odr"
        inner = ir.IRBuilder(function.append_basic_block())
        products = reduce(inner.mul, (inner.sext(factor, ir.VectorType(I32, 8)) for factor in function.args))
        evens = shuffle(inner, products, [0, 2, 4, 6])
        odds = shuffle(inner, products, [1, 3, 5, 7])
        inner.ret(inner.add(evens, odds))
    return builder.call(function, factors)


def opaque(builder: Any, constant: Any) -> Any:
    """A constant that the optimizer cannot see, and so cannot rewrite into something slower."""
    return pin(builder.load(cgutils.alloca_once_value(builder, constant)))
