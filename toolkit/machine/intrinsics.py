"""Raw memory for kernels. They use no Numba arrays, so that their machine code needs no runtime."""

from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

Pointer = Any  # a Numba pointer: indexed like an array, never checked
BYTES = types.CPointer(types.uint8)

# No reference counts and no exceptions, either of which would call into Numba's runtime.
OPTIONS = {"_nrt": False, "error_model": "numpy"}
compiled = njit(**OPTIONS, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@intrinsic
def view(_: Any, pointer: Any, offset: Any, dtype: Any) -> Any:
    """The memory `offset` items past `pointer`, as a pointer to `dtype`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        moved = builder.gep(arguments[0], [arguments[1]])
        return builder.bitcast(moved, context.get_value_type(signature.return_type))

    return types.CPointer(dtype.instance_type)(pointer, types.intp, dtype), generate


@intrinsic(prefer_literal=True)
def stack(_: Any, count: Any, dtype: Any) -> Any:
    """Uninitialized room for a constant `count` of `dtype`, which lasts until the caller returns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = context.get_data_type(dtype.instance_type)
        with builder.goto_entry_block():
            room = builder.alloca(ir.ArrayType(item, count.literal_value))
        room.align = 64
        return builder.bitcast(room, item.as_pointer())

    return types.CPointer(dtype.instance_type)(count, dtype), generate


@intrinsic
def address(_: Any, pointer: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(arguments[0], context.get_value_type(types.intp))

    return types.intp(pointer), generate


@intrinsic
def at(_: Any, where: Any, dtype: Any) -> Any:
    """The address `where`, as a pointer to `dtype`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return types.CPointer(dtype.instance_type)(types.intp, dtype), generate


@intrinsic
def call(_: Any, function: Any, arguments: Any) -> Any:
    """Call the C function at an address with a tuple of arguments, and give its result as a word."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        unpacked = [builder.extract_value(values[1], index) for index in range(len(arguments))]
        prototype = ir.FunctionType(context.get_value_type(types.intp), [value.type for value in unpacked])
        return builder.call(builder.inttoptr(values[0], prototype.as_pointer()), unpacked)

    return types.intp(types.intp, arguments), generate


def splat(builder: Any, value: Any, lanes: int) -> Any:
    """A vector with `value` in every lane."""
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, 1), None), value, ir.IntType(32)(0))
    return shuffle(builder, single, [0] * lanes)


def shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes))


def load_vector(builder: Any, pointer: Any, item: Any, lanes: int) -> Any:
    return builder.load(builder.bitcast(pointer, ir.VectorType(item, lanes).as_pointer()), align=1)


class _VolatileLoad(ir.LoadInstr):
    def descr(self, parts: list[str]) -> None:
        super().descr(parts)
        parts[-1] = parts[-1].replace("load", "load volatile", 1)


def pin(load: Any) -> Any:
    """Keep a load where it is written, even in a loop that never changes what it reads."""
    load.__class__ = _VolatileLoad
    return load


def store_vector(builder: Any, pointer: Any, vector: Any) -> None:
    builder.store(vector, builder.bitcast(pointer, vector.type.as_pointer()), align=1)


def sum_lanes(builder: Any, vector: Any) -> Any:
    item = vector.type.element
    name = f"llvm.vector.reduce.add.v{vector.type.count}i{item.width}"
    return builder.call(builder.module.declare_intrinsic(name, (), ir.FunctionType(item, [vector.type])), [vector])
