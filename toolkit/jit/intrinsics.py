"""Raw memory for kernels. They use no Numba arrays, so that their machine code needs no runtime."""

from enum import IntEnum
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

Pointer = Any  # a Numba pointer: indexed like an array, never checked
BYTES = types.CPointer(types.uint8)

# No reference counts and no exceptions, either of which would call into Numba's runtime.
OPTIONS = {"_nrt": False, "error_model": "numpy"}
compiled = njit(**OPTIONS, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True)


@intrinsic
def view(_: Any, pointer: Any, offset: Any, dtype: Any) -> Any:
    """The memory `offset` items past `pointer`, as a pointer to `dtype`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        moved = builder.gep(arguments[0], [arguments[1]])
        return builder.bitcast(moved, context.get_value_type(signature.return_type))

    return types.CPointer(dtype.instance_type)(pointer, types.intp, dtype), generate


@intrinsic
def stack(_: Any, count: Any, dtype: Any) -> Any:
    """Uninitialized room for `count` of `dtype`, which lasts until the caller returns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        room = builder.alloca(context.get_data_type(dtype.instance_type), arguments[0])
        room.align = 64
        return room

    return types.CPointer(dtype.instance_type)(types.intp, dtype), generate


@intrinsic
def address(_: Any, pointer: Any) -> Any:
    """A pointer as an integer, which is 0 for a null pointer."""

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


@compiled
def field(image: Pointer, name: IntEnum) -> int:
    """An integer field of an image, as `image.build_image` wrote it."""
    return types.intp(view(image, 0, types.int32)[name.value])


@compiled
def number(image: Pointer, name: IntEnum) -> float:
    """A float32 field of an image."""
    return view(image, 0, types.float32)[name.value]


@compiled
def table(image: Pointer, name: IntEnum, dtype: Any) -> Pointer:
    """The bytes that a field of an image locates, as a pointer to `dtype`."""
    return view(image, field(image, name), dtype)
