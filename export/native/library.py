"""A native export's files."""

from pathlib import Path

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.export.native.linking import link
from bitintent.export.native.objects import build_objects
from bitintent.export.native.targets import TARGETS, Target
from bitintent.export.templates import fill
from bitintent.models.kernel_model import KernelModel
from bitintent.models.model import Model

_SUFFIXES = (".so", ".a", ".wasm", ".dylib", ".dll", ".h", ".o", ".bit", ".tflite")


def find_target(target: str | None) -> Target:
    if target not in TARGETS:
        problem = f"there is no target {target!r}" if target else "--to native needs a --target"
        raise BitintentError(f"{problem}: choose one of {', '.join(TARGETS)}")
    return TARGETS[target]


def as_kernel_model(model: Model) -> KernelModel:
    if isinstance(model, KernelModel) and not model.outside_tokenizer:
        return model
    raise BitintentError("native code is for hd, and for binary networks over semhash. For this model, use --to tflite")


def library_paths(output: Path, name: str, target: Target) -> list[Path]:
    """`output` is a library's file, or else a folder for every kind of library that the target has."""
    if output.suffix not in _SUFFIXES:
        return [output / (f"{name}.wasm" if suffix == ".wasm" else f"lib{name}{suffix}") for suffix in target.suffixes]
    if output.suffix not in target.suffixes:
        raise BitintentError(
            f"cannot write {output}: for this target, name a folder or a {' or '.join(target.suffixes)} file"
        )
    return [output]


def build_library(model: KernelModel, paths: list[Path], name: str, target: Target) -> dict[Path, bytes]:
    require("native", "a native export")
    objects = build_objects(model, name, target)
    files = {path: link(objects, path.name, name, target) for path in paths}
    if target.family != "wasm":
        sizes = {"count": len(model.intents), "max_bytes": model.encoder.fold.max_bytes}
        header = fill("export.native", "header.h", name=name, NAME=name.upper(), **sizes)
        files[paths[0].with_name(f"{name}.h")] = header.encode()
    return files
