"""Object code for a model and a target. The model is a constant of the module, so LLVM folds its sizes in."""

from itertools import accumulate

import llvmlite.binding as llvm

from bitintent.export.native.linking import compile_c
from bitintent.export.native.targets import Target
from bitintent.export.templates import fill
from bitintent.jit.loader import compiled_code
from bitintent.jit.optimizing import optimize, retarget
from bitintent.models.kernel_model import KernelModel


def build_objects(model: KernelModel, name: str, target: Target) -> list[bytes]:
    """The first holds the model, the C interface and the kernel for the oldest CPU."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    objects = []
    for level, features in enumerate((target.features, *target.faster), 1):
        machine = llvm.Target.from_triple(target.triple).create_target_machine(
            target.cpu,
            features,
            opt=3,
            reloc="static" if target.family in ("wasm", "scalar") else "pic",
            codemodel="default",
        )
        objects.append(machine.emit_object(build_module(model, name, target, machine, level)))
    if target.faster:
        objects.append(compile_c(fill("export.native", "dispatch.c", name=name), "x86_64-linux-none"))
    return list(map(_for_either_abi, objects)) if target.family == "scalar" else objects


def build_module(
    model: KernelModel, name: str, target: Target, machine: llvm.TargetMachine, level: int = 1
) -> llvm.ModuleRef:
    kernel, image = f"{name}_kernel{level}", f"{name}_model"
    parts = [
        f"@{image} = {'' if level == 1 else 'available_externally'} hidden constant {_bytes(model.image())}, align 64",
        "declare i32 @native(ptr, ptr, i32, ptr, ptr)",
        f'define hidden i32 @{kernel}(ptr %text, i32 %size, ptr %confidence, ptr %scores) nounwind "no-builtins" {{',
        f"  %intent = call i32 @native(ptr @{image}, ptr %text, i32 %size, ptr %confidence, ptr %scores) alwaysinline",
        "  ret i32 %intent\n}",
    ]
    if level == 1:
        parts.append(_interface(model, name, target, f"{name}_dispatch" if target.faster else kernel))
        parts += [f"declare hidden i32 @{name}_dispatch(ptr, i32, ptr, ptr)"] * bool(target.faster)
    module = llvm.parse_assembly("\n".join(parts))
    module.link_in(retarget(compiled_code(model.kernel, "native", target.family).data.decode(), machine.triple))
    shared = [image, kernel] if target.faster else []
    module = optimize(module, [*shared, f"{name}_classify", f"{name}_name"], machine, unroll=target.family != "scalar")
    module.name = name
    return module


def _for_either_abi(data: bytes) -> bytes:
    """Marks an ARM object as passing no float, so that it links with firmware of either float ABI.

    Its attribute 23, the model of numbers, becomes 28, where 3 says so (Addenda to the ABI for the Arm Architecture).
    """
    (section,) = (
        each.data() for each in llvm.ObjectFileRef.from_data(data).sections() if each.name() == b".ARM.attributes"
    )
    return data.replace(section, section.replace(b"\x17\x03", b"\x1c\x03"))


def _interface(model: KernelModel, name: str, target: Target, kernel: str) -> str:
    names = [f"{intent}\0".encode() for intent in model.intents]
    starts = ", ".join(f"i32 {start}" for start in accumulate(map(len, names[:-1]), initial=0))
    return fill(
        "export.native",
        "interface.ll",
        name=name,
        kernel=kernel,
        names=_bytes(b"".join(names)),
        name_starts=f"[{len(names)} x i32] [{starts}]",
        count=len(names),
        size_t="i32" if target.is_32_bit else "i64",
        max_bytes=model.encoder.fold.max_bytes,
    )


def _bytes(data: bytes) -> str:
    escaped = data.hex("\\")
    return f'[{len(data)} x i8] c"\\{escaped}"'
