"""The LLVM text that joins a model and its kernel to the functions that `header.h.in` declares."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from bitintent.export.native.targets import Target
from bitintent.export.templates import fill
from bitintent.models.kernel_model import KernelModel


class Entry(NamedTuple):
    """A function of the kernel. It takes the model, a text, its size and these parameters, and gives an i32."""

    name: str
    symbol: str  # in the compiled kernel
    parameters: str


_ENTRIES = (Entry("classify", "native", "ptr %confidence, ptr %scores"),)


def public_names(model: KernelModel, name: str) -> list[str]:
    """The library's functions."""
    functions = [entry.name for entry in _ENTRIES] + ["name", "max_bytes"]
    return [f"{name}_{function}" for function in functions]


def shared_names(model: KernelModel, name: str, level: int) -> list[str]:
    """What the objects of one library need of each other, where it has several copies of the kernel."""
    return [f"{name}_model", *(f"{name}_{entry.name}{level}" for entry in _ENTRIES)]


def kernel_text(model: KernelModel, name: str, level: int) -> str:
    """The model as a constant, and each entry of the kernel applied to it."""
    # Later copies see the model's bytes, to fold them in, but do not store them again.
    linkage = "available_externally" if level else ""
    parts = [f"@{name}_model = {linkage} hidden constant {_bytes(model.image())}, align 64\n"]
    for entry in _ENTRIES:
        values = {"function": f"{name}_{entry.name}{level}", "symbol": entry.symbol, "parameters": entry.parameters}
        parts.append(fill("export.native", "kernel.ll", name=name, **values))
    return "".join(parts)


def interface_text(model: KernelModel, name: str, target: Target) -> str:
    """The library's functions, which call the copy of the kernel that suits the CPU."""
    size_t = "i32" if target.is_32_bit else "i64"
    parts = [fill("export.native", "interface.ll", name=name, size_t=size_t, max_bytes=model.max_bytes)]
    parts += [_chooser(entry, name, target) for entry in _ENTRIES]
    if target.faster:
        parts.append(f"declare hidden ptr @{name}_choose(ptr, ptr, ptr)\n")
    parts.append(_string_table(f"{name}_name", model.intents))
    return "".join(parts)


def _chooser(entry: Entry, name: str, target: Target) -> str:
    """A function that gives the address of the best copy of `entry`."""
    copies = [f"@{name}_{entry.name}{level}" for level in range(1 + len(target.faster))]
    declarations = "".join(f"declare hidden i32 {copy}(ptr, i32, {entry.parameters})\n" for copy in copies[1:])
    if target.faster:
        arguments = ", ".join(f"ptr {copy}" for copy in copies)
        body = f"%best = call ptr @{name}_choose({arguments})\n  ret ptr %best"
    else:
        body = f"ret ptr {copies[0]}"
    return f"{declarations}define internal ptr @best.{entry.name}() nounwind {{\n  {body}\n}}\n"


def _string_table(function: str, strings: Sequence[str]) -> str:
    """A function from an index to one of `strings`, or to null."""
    encoded = [f"{string}\0".encode() for string in strings]
    starts = [f"i32 {start}" for start in accumulate(map(len, encoded), initial=0)]
    values = {"strings": _bytes(b"".join(encoded) + b"\0"), "starts": f"[{len(starts)} x i32] [{', '.join(starts)}]"}
    return fill("export.native", "strings.ll", function=function, count=len(strings), **values)


def _bytes(data: bytes) -> str:
    escaped = data.hex("\\")
    return f'[{len(data)} x i8] c"\\{escaped}"'
