"""LLVM's optimizer, as both this machine's kernels and native exports use it."""

import re
from collections.abc import Collection
from typing import Any

import llvmlite.binding as llvm

# For each CPU, a function of `vectors` and the instruction that does its work.
_INSTRUCTIONS = {
    "aarch64": ("add_pairs", "aarch64.neon.saddlp.v4i32.v8i16"),
    "arm64": ("add_pairs", "aarch64.neon.saddlp.v4i32.v8i16"),
    "armv7a": ("add_pairs", "arm.neon.vpaddls.v4i32.v8i16"),
    "wasm32": ("multiply_pairs", "wasm.dot"),
}


def retarget(text: str, triple: str) -> llvm.ModuleRef:
    """A kernel's generic LLVM text as a module for `triple`, all inlined and with no C library to call."""
    text = re.sub(r"^(target |source_filename).*", "", text, flags=re.MULTILINE).replace(" noinline", " alwaysinline")
    if swap := _INSTRUCTIONS.get(triple.partition("-")[0]):
        text = text.replace(f"call <4 x i32> @bitintent_{swap[0]}", f"call <4 x i32> @llvm.{swap[1]}")
    return llvm.parse_assembly(re.sub(r"^(define .*) \{$", r'\1 nounwind "no-builtins" {', text, flags=re.MULTILINE))


def host_machine(**options: Any) -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    cpu = {"cpu": llvm.get_host_cpu_name(), "features": llvm.get_host_cpu_features().flatten()}
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(**cpu, opt=3, **options)


def optimize(
    module: llvm.ModuleRef, kept: Collection[str], machine: llvm.TargetMachine, unroll: bool = True
) -> llvm.ModuleRef:
    """Fit `module` to `machine`. Only the names in `kept` stay visible."""
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in kept:
            value.linkage = "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.slp_vectorization, options.loop_unrolling = True, unroll
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    return module
