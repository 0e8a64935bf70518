"""Joins objects into a library, with the LLD, archiver and C compiler that Zig's wheel holds."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bitintent.core.errors import BitintentError
from bitintent.export.native.targets import Target

_WASM_STACK = 1 << 20
_ANDROID_PAGE = 1 << 14
_LINUX_PAGE = 1 << 16  # the largest that ARM systems use
_CACHES = ("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR")  # or Zig would write in the home folder
_C_OPTIONS = ("-O2", "-g0", "-fPIC", "-mcpu=baseline", "-fomit-frame-pointer")
_NO_RUNTIME = (
    "-ffreestanding",
    "-fno-stack-protector",
    "-fno-sanitize=all",
    "-fno-unwind-tables",
    "-fno-asynchronous-unwind-tables",
)


def link(objects: list[bytes], file: str, name: str, target: Target) -> bytes:
    """The library called `file`, whose suffix says what kind it is. With no suffix, it is a static program."""
    with TemporaryDirectory() as folder:
        inputs = [f"{name}{number}.o" for number in range(len(objects))]
        for path, data in zip(inputs, objects, strict=True):
            Path(folder, path).write_bytes(data)
        zig(folder, *_link_command(file, target), "out", *inputs)
        return Path(folder, "out").read_bytes()


def _link_command(file: str, target: Target) -> list[str]:
    """Zig's arguments, up to the name of the output."""
    if file.endswith(".a"):
        return ["ar", "--format=darwin" if target.is_apple else "--format=gnu", "rcsD"]
    if file.endswith(".wasm"):
        stack = ["--stack-first", f"-zstack-size={_WASM_STACK}"]
        return ["wasm-ld", "--no-entry", "--strip-all", "--export-dynamic", *stack, "-o"]
    page = _ANDROID_PAGE if "android" in target.triple else _LINUX_PAGE
    elf = ["ld.lld", "--strip-all", "-znoexecstack", f"-zmax-page-size={page}"]
    if "." not in file:
        return [*elf, "--static", "-o"]
    # Android reads GNU's hash table only from version 6.
    return [*elf, "--shared", "--no-undefined", "-Bsymbolic", "--hash-style=both", f"--soname={file}", "-o"]


def compile_c(source: str, zig_target: str, *options: str) -> bytes:
    """The object file of C that needs no C library."""
    with TemporaryDirectory() as folder:
        Path(folder, "glue.c").write_text(source)
        zig(folder, "cc", f"--target={zig_target}", *_C_OPTIONS, *_NO_RUNTIME, *options, "-c", "glue.c", "-o", "glue.o")
        return Path(folder, "glue.o").read_bytes()


def zig(folder: str, *arguments: str) -> None:
    """Run Zig in `folder`, which also takes its caches."""
    command = [sys.executable, "-P", "-m", "ziglang", *arguments]
    caches = dict.fromkeys(_CACHES, folder)
    done = subprocess.run(command, cwd=folder, env=os.environ | caches, capture_output=True, check=False)
    if done.returncode:
        raise BitintentError(f"{arguments[0]} failed: {done.stderr.decode(errors='replace').strip():.300}")
