"""Object code for a model and a target. The model is a constant of the module, so LLVM folds its sizes in."""

from collections.abc import Collection

import llvmlite.binding as llvm

from bitintent.export.native.interface import module_text, public_names, shared_names
from bitintent.export.native.linking import compile_c
from bitintent.export.native.targets import Target
from bitintent.export.templates import fill
from bitintent.jit.loader import compiled_code
from bitintent.jit.optimizing import optimize, retarget
from bitintent.models.kernel_model import KernelModel
from bitintent.models.tagger.instructions import PICK, fit_instructions

_PARSER = "bitintent.models.tagger.kernel"
# Two attributes of an ARM object, each a tag and its value (Addenda to the ABI for the Arm Architecture).
_USES_IEEE_NUMBERS = bytes([23, 3])
_PASSES_NO_FLOATS = bytes([28, 3])


def build_objects(
    model: KernelModel, name: str, target: Target, entries: Collection[str] = ("classify",)
) -> list[bytes]:
    """The first holds the model, the C interface and the kernels for the oldest CPU. Any others serve newer ones.

    `entries` are the functions of `interface.ENTRIES` to compile. A library has all, and a timing program needs one.
    """
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    relocation = "static" if target.is_firmware or target.family == "wasm" else "pic"
    objects = []
    for level, features in enumerate((target.features, *target.faster)):
        machine = llvm.Target.from_triple(target.triple).create_target_machine(
            target.cpu, features, opt=3, reloc=relocation, codemodel="default"
        )
        objects.append(machine.emit_object(build_module(model, name, target, entries, machine, level)))
    if target.faster:
        objects.append(compile_c(fill("export.native", "dispatch.c", name=name), *target.glue))
    if target.triple.startswith("thumb"):
        return [_for_either_float_abi(each) for each in objects]
    return objects


def build_module(
    model: KernelModel, name: str, target: Target, entries: Collection[str], machine: llvm.TargetMachine, level: int = 0
) -> llvm.ModuleRef:
    """The optimized module of one copy of the kernel. Level 0, for the oldest CPU, also has the C interface."""
    module = llvm.parse_assembly(module_text(model, name, target, entries, level))
    features = (target.features, *target.faster)[level]
    kernels = [model.kernel, _PARSER] if "parse" in entries else [model.kernel]
    for kernel in kernels:
        text = compiled_code(kernel, "native", target.family).data.decode()
        # Where no instruction stands in for a pick it is long, and a copy at each use would treble the code.
        module.link_in(retarget(fit_instructions(text, machine.triple, features), machine.triple, called=[PICK[16]]))
    kept = public_names(name, entries)
    if target.faster:
        kept += shared_names(name, entries, level)
    module = optimize(module, kept, machine, unroll=target.family != "scalar")
    module.name = name
    return module


def _for_either_float_abi(data: bytes) -> bytes:
    """Marks an ARM object as passing no float by value, so that it links with firmware of either float ABI.

    LLVM cannot write that attribute, so it takes the place of one that no linker checks.
    """
    sections = {section.name(): section.data() for section in llvm.ObjectFileRef.from_data(data).sections()}
    attributes = sections[b".ARM.attributes"]
    return data.replace(attributes, attributes.replace(_USES_IEEE_NUMBERS, _PASSES_NO_FLOATS))
