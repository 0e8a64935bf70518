"""LLVM's optimizer, as both this machine's kernels and native exports use it."""

import re
from collections.abc import Collection
from typing import Any

import llvmlite.binding as llvm

# For each architecture, a generic function of `vectors`, and the LLVM intrinsic that does its work in one instruction.
_INSTRUCTIONS = {
    "aarch64": ("add_pairs", "aarch64.neon.saddlp.v4i32.v8i16"),
    "arm64": ("add_pairs", "aarch64.neon.saddlp.v4i32.v8i16"),
    "armv7a": ("add_pairs", "arm.neon.vpaddls.v4i32.v8i16"),
    "wasm32": ("multiply_pairs", "wasm.dot"),
}


def retarget(text: str, triple: str, called: Collection[str] = ()) -> llvm.ModuleRef:
    """A kernel's generic LLVM text as a module for `triple`, with no C library to call.

    Every function is inlined, but for those that `called` names.
    """
    text = re.sub(r"^(target |source_filename).*", "", text, flags=re.MULTILINE)
    text = text.replace(" noinline", " alwaysinline")
    for name in called:
        text = re.sub(rf"^(define .* @{name}\(.*) #\d+ \{{$", r"\1 noinline {", text, flags=re.MULTILINE)
    architecture = triple.partition("-")[0]
    if architecture in _INSTRUCTIONS:
        generic, instruction = _INSTRUCTIONS[architecture]
        text = text.replace(f"call <4 x i32> @bitintent_{generic}", f"call <4 x i32> @llvm.{instruction}")
    # Without "no-builtins", LLVM would turn loops into calls to memset and memcpy.
    text = re.sub(r"^(define .*) \{$", r'\1 nounwind "no-builtins" {', text, flags=re.MULTILINE)
    return llvm.parse_assembly(text)


def host_machine(**options: Any) -> llvm.TargetMachine:
    """LLVM's code generator for this CPU, with all of its features."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    cpu = {"cpu": llvm.get_host_cpu_name(), "features": llvm.get_host_cpu_features().flatten()}
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(**cpu, opt=3, **options)


def optimize(
    module: llvm.ModuleRef, kept: Collection[str], machine: llvm.TargetMachine, unroll: bool = True
) -> llvm.ModuleRef:
    """Optimize `module` for `machine`, in place. Only the names in `kept` stay visible outside it."""
    module.triple = machine.triple
    module.data_layout = str(machine.target_data)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in kept:
            value.linkage = "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.slp_vectorization = True
    options.loop_unrolling = unroll
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    return module
