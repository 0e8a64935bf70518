"""Small source files that call an export from an app's language.

None holds a label or a size: each reads them from the export, so it goes on working when the model is retrained.
"""

import re
from collections.abc import Callable
from pathlib import Path

from bitintent.core.errors import BitintentError
from bitintent.export.job import Job
from bitintent.export.native.records import RECORDS
from bitintent.export.native.targets import Target
from bitintent.export.templates import fill

DEFAULT_PACKAGE = "bitintent"
# Kotlin's hard keywords, and Java's, since Android's tools also write Java in the package.
_KEYWORDS = """
    abstract as assert boolean break byte case catch char class const continue default do double else enum extends
    false final finally float for fun goto if implements import in instanceof int interface is long native new null
    object package private protected public return short static strictfp super switch synchronized this throw throws
    transient true try typealias typeof val var void volatile when while
""".split()


def check_package(package: str) -> None:
    parts = package.split(".")
    if not all(re.fullmatch("[A-Za-z][A-Za-z0-9_]*", part) for part in parts) or parts[0] in ("java", "kotlin"):
        raise BitintentError(f"the package {package!r:.80} must be names joined by dots, such as com.example.home")
    for part in parts:
        if part in _KEYWORDS:
            raise BitintentError(f"the package {package!r:.80} holds the keyword {part!r}")


def wrap_tflite(job: Job) -> dict[Path, bytes]:
    """The wrappers that `job` asks for, over the `.tflite` at its output."""
    if job.wrappers and job.model.outside_tokenizer:
        raise BitintentError("a wrapper has no tokenizer: train with --tokenizer semhash")
    sources = {
        "kotlin": (f"{job.title}.kt", _source(job, "tflite.kt")),
        "swift": (f"{job.title}.swift", _source(job, "tflite.swift", file=_quote(job.output.name, _swift_escape))),
    }
    return {job.output.with_name(file): source for file, source in map(sources.__getitem__, job.wrappers)}


def wrap_library(job: Job, target: Target, libraries: list[Path]) -> dict[Path, bytes]:
    """The wrappers that `job` asks for, over the native `libraries`, which lie in one folder."""
    names = {path.suffix: path.name for path in libraries}
    files: dict[str, bytes] = {}
    for language in job.wrappers:
        files |= _NATIVE[language](job, target, names)
    return {libraries[0].parent / file: source for file, source in files.items()}


def kotlin_source(job: Job, library: str) -> bytes:
    """The wrapper over the shared library whose file is called `library`."""
    if not library.startswith("lib"):
        raise BitintentError(f"Java finds only a library whose name begins with lib: name it lib{library}")
    short_name = library.removeprefix("lib").removesuffix(".so")
    return _source(job, "native.kt", library=_quote(short_name, _utf16_escape))


def swift_source(job: Job) -> bytes:
    """The wrapper over the C module of a native library."""
    return _source(job, "native.swift")


def _kotlin(job: Job, target: Target, libraries: dict[str, str]) -> dict[str, bytes]:
    if ".so" not in libraries:
        raise BitintentError("the kotlin wrapper goes with the .so of an Android or Linux target")
    return {f"{job.title}.kt": kotlin_source(job, libraries[".so"])}


def _swift(job: Job, target: Target, libraries: dict[str, str]) -> dict[str, bytes]:
    if target.is_firmware or target.family == "wasm":
        raise BitintentError("the swift wrapper goes with an iOS, Linux or Android target")
    module_map = f'module C{job.title} {{\n    header "../{job.name}.h"\n}}\n'
    return {f"{job.title}.swift": swift_source(job), f"C{job.title}/module.modulemap": module_map.encode()}


def _javascript(job: Job, target: Target, libraries: dict[str, str]) -> dict[str, bytes]:
    if ".wasm" not in libraries:
        raise BitintentError("the javascript wrapper goes with --target wasm")
    return {f"{job.name}.js": _source(job, "native.js", file=_quote(libraries[".wasm"], _utf16_escape))}


def _python(job: Job, target: Target, libraries: dict[str, str]) -> dict[str, bytes]:
    if ".so" not in libraries:
        raise BitintentError("the python wrapper goes with the .so of a Linux target")
    if libraries[".so"] == f"{job.name}.so":
        raise BitintentError(f"Python would import {job.name}.so in place of its wrapper: name it lib{job.name}.so")
    return {f"{job.name}.py": _source(job, "native.py", file=ascii(libraries[".so"]))}


_NATIVE = {"kotlin": _kotlin, "swift": _swift, "javascript": _javascript, "python": _python}


def _source(job: Job, template: str, **values: str) -> bytes:
    names = {"name": job.name, "NAME": job.name.upper(), "title": job.title, "package": job.package}
    return fill("export.wrappers", template, **names, **RECORDS, **values).encode()


def _quote(text: str, escape: Callable[[str], str]) -> str:
    """A string literal in which all but plain letters, digits and a few marks are escaped."""
    return '"' + re.sub(r"[^A-Za-z0-9 _.-]", lambda match: escape(match[0]), text) + '"'


def _swift_escape(character: str) -> str:
    return f"\\u{{{ord(character):x}}}"


def _utf16_escape(character: str) -> str:
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    return "".join(f"\\u{unit}" for unit in units)
