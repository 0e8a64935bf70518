"""Compiles a kernel module for this CPU: `python -m bitintent.machine.compiler MODULE`.

`loader` runs this in a process of its own, where Numba is set to leave its LLVM code generic. The module
lists its `numba.cfunc`s in `ENTRY_POINTS`. The result goes to standard output, as `loader.Code`.
"""

import re
import sys
from importlib import import_module
from typing import Any

import llvmlite.binding as llvm

from bitintent.machine.loader import Code


def optimized_module(entry_points: dict[str, Any], machine: llvm.TargetMachine) -> llvm.ModuleRef:
    """One LLVM module for `machine`, which exports the entry points alone."""
    module = llvm.parse_assembly("")
    for name, function in entry_points.items():
        part = llvm.parse_assembly(function.inspect_llvm())
        part.get_function(function.native_name).name = name
        part.triple, part.data_layout = machine.triple, str(machine.target_data)
        module.link_in(part)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in entry_points:
            value.linkage = "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.slp_vectorization = True
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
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


def compile_for_host(module_name: str) -> Code:
    entry_points = import_module(module_name).ENTRY_POINTS
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    cpu = {"cpu": llvm.get_host_cpu_name(), "features": llvm.get_host_cpu_features().flatten(), "opt": 3}
    machine = target.create_target_machine(**cpu, reloc="pic", codemodel="small")
    module = optimized_module(entry_points, machine)
    names = list(entry_points)
    flat = sys.platform == "linux" and flatten(module.clone(), names, machine)
    return flat or Code(names, False, target.create_target_machine(**cpu, jit=True).emit_object(module))


if __name__ == "__main__":
    sys.stdout.buffer.write(compile_for_host(sys.argv[1]).to_bytes())
