"""Compiles a kernel module: `python -m bitintent.jit.compiler MODULE host CPU FEATURES`, or `... MODULE native`.

`loader` runs this in a process of its own, where Numba is set to leave its LLVM code generic. For `host`, the
module's `entry_points()` become code for the CPU that the caller sees. For `native`, a model's `classify` and `rank`,
or the parser's `parse`, become LLVM's text, for an export to finish. The result goes to standard output, as
`loader.Code`.
"""

import re
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from bitintent.jit.cpu import Cpu
from bitintent.jit.loader import Code, checksum
from bitintent.jit.optimizing import host_machine, optimize, retarget

_COMPILER_VERSIONS = ("numba._version", "llvmlite._version")  # modules whose source changes with each release


def generic_module(entry_points: dict[str, Any]) -> llvm.ModuleRef:
    """Numba's LLVM code for all `entry_points`, as one module in which each has its plain name."""
    module = llvm.parse_assembly("")
    for name, function in entry_points.items():
        part = llvm.parse_assembly(function.inspect_llvm())
        part.get_function(function.native_name).name = name
        module.link_in(part)
    return module


def flatten(module: llvm.ModuleRef, names: list[str], machine: llvm.TargetMachine) -> Code | None:
    """Code that runs at any address with no linker, or None if it has a reference that needs one.

    With its constants moved in among its instructions, the assembler resolves every reference itself.
    """
    assembly = machine.emit_assembly(module)
    assembly = re.sub(r"^\t\.section\t\.rodata.*", "\t.text", assembly, flags=re.MULTILINE)
    assembly = re.sub(r"^\t\.(globl|cfi_\w+)\b.*", "", assembly, flags=re.MULTILINE)
    # AArch64 finds a constant by page and offset, which only a linker can fill in. `adr` reaches 1 MB.
    assembly = re.sub(r":lo12:[\w.$]+", "#0", assembly.replace("\tadrp\t", "\tadr\t"))
    offsets = "".join(f".long {name} - .Lstart\n" for name in names)
    lines = f".text\n.Lstart:\n{offsets}{assembly}".replace('"', r"\22").splitlines()
    wrapper = llvm.parse_assembly("".join(f'module asm "{line}"\n' for line in lines))
    wrapper.triple = machine.triple
    binary = llvm.ObjectFileRef.from_data(machine.emit_object(wrapper))
    sections = {section.name(): section.data() for section in binary.sections()}
    if b".rela.text" in sections:
        return None
    return Code(names, True, sections[b".text"])


def compile_for_host(kernel: Any, cpu: Cpu) -> Code:
    entry_points = kernel.entry_points()
    names = list(entry_points)
    machine = _machine_for(cpu, reloc="pic", codemodel="small")
    module = optimize(retarget(str(generic_module(entry_points)), machine.triple), names, machine)
    if sys.platform == "linux" and (flat := flatten(module.clone(), names, machine)):
        return flat
    return Code(names, False, _machine_for(cpu, jit=True).emit_object(module))


def compile_for_export(kernel: Any) -> Code:
    from bitintent.jit.bindings import bind_native, bind_native_rank

    if hasattr(kernel, "native_parse"):
        entry_points = {"native_parse": kernel.native_parse()}
    else:
        entry_points = {"native": bind_native(kernel.classify), "native_rank": bind_native_rank(kernel.rank)}
    return Code(list(entry_points), False, str(generic_module(entry_points)).encode())


def imported_sources(kernel_name: str, began: float) -> list[tuple[str, int | None]]:
    """The path and checksum of each module that this process took from bitintent or from the kernel's package.

    A file edited since `began` gets no checksum, since the code may be of its earlier text.
    """
    packages = {"bitintent", kernel_name.partition(".")[0]}
    names = [name for name in sys.modules if name.partition(".")[0] in packages]
    modules = map(import_module, [*names, "__main__", *_COMPILER_VERSIONS])
    sources = []
    for path in filter(None, (module.__file__ for module in modules)):
        edited = began <= Path(path).stat().st_mtime <= time.time()
        sources.append((path, None if edited else checksum(path)))
    return sources


def _machine_for(cpu: Cpu, **options: Any) -> llvm.TargetMachine:
    target = llvm.Target.from_triple(host_machine().triple)
    return target.create_target_machine(cpu=cpu.name, features=cpu.features, opt=3, **options)


def main(kernel_name: str, purpose: str, *cpu: str) -> None:
    began = time.time()
    kernel = import_module(kernel_name)
    code = compile_for_host(kernel, Cpu(*cpu)) if purpose == "host" else compile_for_export(kernel)
    sys.stdout.buffer.write(code._replace(sources=imported_sources(kernel_name, began)).to_bytes())


if __name__ == "__main__":
    main(*sys.argv[1:])
