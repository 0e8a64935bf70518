"""The LLVM text that joins a model and its kernels to the functions that `header.h.in` declares."""

import re
from collections.abc import Collection, Sequence
from itertools import accumulate

from bitintent.export.native.targets import Target
from bitintent.export.templates import fill
from bitintent.models.kernel_model import KernelModel

# The functions that run a kernel, each with the highest level of CPU for which it has a copy of its own.
# AVX-512 gains the last two too little for their size.
ENTRIES = {"classify": 2, "rank": 1, "parse": 1}
_OTHERS = ("max_bytes", "name", "slot_name", "value_name")


def public_names(name: str, entries: Collection[str]) -> list[str]:
    """The library's functions."""
    return [f"{name}_{function}" for function in (*entries, *_OTHERS)]


def shared_names(name: str, entries: Collection[str], level: int) -> list[str]:
    """What the objects of one library need of each other, where it has several copies of the kernels."""
    copies = [f"{name}_{entry}{level}" for entry in entries if level <= ENTRIES[entry]]
    return [f"{name}_model", f"{name}_parser", *copies]


def module_text(model: KernelModel, name: str, target: Target, entries: Collection[str], level: int) -> str:
    """One copy of the kernels, applied to the model. Level 0, for the oldest CPU, also has the library's functions."""
    parser = model.parser() if "parse" in entries else None
    # Later copies see the model's bytes, to fold them in, but do not store them again.
    linkage = "available_externally" if level else ""
    images = {"model": _bytes(model.image()), "parser": _bytes(parser.image if parser else b"\0")}
    text = fill("export.native", "kernels.ll", name=name, level=level, linkage=linkage, **images)
    if level == 0:
        size_t = "i32" if target.is_32_bit else "i64"
        text += fill("export.native", "interface.ll", name=name, size_t=size_t, max_bytes=model.max_bytes)
        text += _choosers(name, target)
        text += _string_table(f"{name}_name", model.intents)
        text += _string_table(f"{name}_slot_name", parser.slot_names if parser else ())
        text += _string_table(f"{name}_value_name", parser.value_names if parser else ())
    return _in_own_sections(text) if target.is_firmware else text


def _choosers(name: str, target: Target) -> str:
    """For each entry, a function `best.ENTRY` that gives the address of the copy that suits the CPU."""
    lines = [f"declare hidden ptr @{name}_choose(ptr, ptr, ptr)"]
    for entry, highest in ENTRIES.items():
        copies = [f"@{name}_{entry}{min(level, highest)}" for level in range(1 + len(target.faster))]
        lines += [f"declare hidden i32 {copy}(...)" for copy in sorted(set(copies[1:]))]
        lines.append(f"define internal ptr @best.{entry}() nounwind {{")
        if target.faster:
            arguments = ", ".join(f"ptr {copy}" for copy in copies)
            lines += [f"  %best = call ptr @{name}_choose({arguments})", "  ret ptr %best", "}"]
        else:
            lines += [f"  ret ptr {copies[0]}", "}"]
    return "\n".join(lines) + "\n"


def _string_table(function: str, strings: Sequence[str]) -> str:
    """A function from an index to one of `strings`, or to null."""
    encoded = [f"{string}\0".encode() for string in strings]
    starts = [f"i32 {start}" for start in accumulate(map(len, encoded), initial=0)]
    values = {"strings": _bytes(b"".join(encoded) + b"\0"), "starts": f"[{len(starts)} x i32] [{', '.join(starts)}]"}
    return fill("export.native", "strings.ll", function=function, count=len(strings), **values)


def _in_own_sections(text: str) -> str:
    """As C's -ffunction-sections and -fdata-sections, so that --gc-sections drops what firmware does not call."""
    text = re.sub(r"^(define [^@]*@([\w.]+)\(.*) \{$", r'\1 section ".text.\2" {', text, flags=re.MULTILINE)
    return re.sub(r"^@([\w.]+) = .*", r'\g<0>, section ".rodata.\1"', text, flags=re.MULTILINE)


def _bytes(data: bytes) -> str:
    escaped = data.hex("\\")
    return f'[{len(data)} x i8] c"\\{escaped}"'
