"""Compiles a kernel module: `python -m bitintent.jit.compiler MODULE host|native`.

`loader` runs this in a process of its own, where Numba is set to leave its LLVM code generic. For `host`, the
module's `entry_points()` become code for this CPU. For `native`, its `classify` becomes LLVM's text, for an
export to finish. The result goes to standard output, as `loader.Code`.
"""

import re
import sys
from importlib import import_module
from typing import Any

import llvmlite.binding as llvm

from bitintent.jit.loader import Code
from bitintent.jit.optimizing import host_machine, optimize, retarget


def generic_module(entry_points: dict[str, Any]) -> llvm.ModuleRef:
    module = llvm.parse_assembly("")
    for name, function in entry_points.items():
        part = llvm.parse_assembly(function.inspect_llvm())
        part.get_function(function.native_name).name = name
        module.link_in(part)
    return module


def flatten(module: llvm.ModuleRef, names: list[str], machine: llvm.TargetMachine) -> Code | None:
    """Code that runs at any address with no linker, or None if this platform's assembly resists that.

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


def compile_for_host(kernel: Any) -> Code:
    entry_points = kernel.entry_points()
    names, machine = list(entry_points), host_machine(reloc="pic", codemodel="small")
    module = optimize(retarget(str(generic_module(entry_points)), machine.triple), names, machine)
    flat = sys.platform == "linux" and flatten(module.clone(), names, machine)
    return flat or Code(names, False, host_machine(jit=True).emit_object(module))


def compile_for_export(kernel: Any) -> Code:
    from bitintent.jit.bindings import bind_native

    return Code(["native"], False, str(generic_module({"native": bind_native(kernel.classify)})).encode())


if __name__ == "__main__":
    compile_for = {"host": compile_for_host, "native": compile_for_export}[sys.argv[2]]
    sys.stdout.buffer.write(compile_for(import_module(sys.argv[1])).to_bytes())
