"""A native export's libraries and header."""

from pathlib import Path

from bitintent.core.errors import BitintentError
from bitintent.export.native.interface import ENTRIES
from bitintent.export.native.linking import compile_c, link
from bitintent.export.native.objects import build_objects
from bitintent.export.native.records import RECORDS
from bitintent.export.native.targets import Target
from bitintent.export.templates import fill
from bitintent.models.kernel_model import KernelModel
from bitintent.models.model import Model

_FILE_SUFFIXES = (".so", ".a", ".wasm", ".dylib", ".dll", ".h", ".o", ".bit", ".tflite")


def as_kernel_model(model: Model) -> KernelModel:
    if isinstance(model, KernelModel) and not model.outside_tokenizer:
        return model
    raise BitintentError("native code is for hd, and for binary networks over semhash. For this model, use --to tflite")


def library_paths(output: Path, name: str, target: Target) -> list[Path]:
    """`output` is a library's file, or else a folder for every kind of library that the target has."""
    if output.suffix not in _FILE_SUFFIXES:
        return [output / (f"{name}.wasm" if suffix == ".wasm" else f"lib{name}{suffix}") for suffix in target.suffixes]
    if output.suffix not in target.suffixes:
        kinds = " or ".join(target.suffixes)
        raise BitintentError(f"cannot write {output}: for this target, name a folder or a {kinds} file")
    return [output]


def build_libraries(
    model: KernelModel, paths: list[Path], name: str, target: Target, java_class: str | None = None
) -> dict[Path, bytes]:
    """A library for each path, of the kind that its suffix says. A shared one has `java_class`'s native methods."""
    objects = build_objects(model, name, target, ENTRIES)
    libraries = {}
    for path in paths:
        glue = [_jni_object(model, name, target, java_class)] if java_class and path.suffix == ".so" else []
        libraries[path] = link([*objects, *glue], path.name, name, target)
    return libraries


def build_header(model: KernelModel, name: str) -> bytes:
    sizes = {"count": len(model.intents), "max_bytes": model.max_bytes}
    return fill("export.native", "header.h", name=name, NAME=name.upper(), **sizes, **RECORDS).encode()


def _jni_object(model: KernelModel, name: str, target: Target, java_class: str) -> bytes:
    prefix = "Java_" + java_class.replace("_", "_1").replace(".", "_")  # as JNI resolves a native method's name
    glue = fill("export.native", "jni.c", name=name, NAME=name.upper(), prefix=prefix)
    return compile_c(build_header(model, name).decode() + glue, *target.glue)
