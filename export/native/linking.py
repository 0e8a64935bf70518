"""Joins objects into a library, with the LLD and archiver that Zig's wheel holds."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bitintent.core.errors import BitintentError
from bitintent.export.native.targets import Target

_WASM_STACK = 1 << 20
_CACHES = ("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR")  # or Zig would write in the home folder


def link(objects: list[bytes], file: str, name: str, target: Target) -> bytes:
    """The library called `file`, whose suffix says what kind it is. With none, it is a static program."""
    with TemporaryDirectory() as folder:
        inputs = [f"{name}{number}.o" for number in range(len(objects))]
        for path, data in zip(inputs, objects, strict=True):
            Path(folder, path).write_bytes(data)
        if file.endswith(".a"):
            command = ["ar", "--format=darwin" if "apple" in target.triple else "--format=gnu", "rcsD", "out"]
        elif file.endswith(".wasm"):
            exports = [f"--export={symbol}" for symbol in (f"{name}_classify", f"{name}_name", "__heap_base")]
            command = [
                "wasm-ld",
                "--no-entry",
                "--strip-all",
                "--stack-first",
                f"-zstack-size={_WASM_STACK}",
                *exports,
                "-o",
                "out",
            ]
        elif "." not in file:
            command = ["ld.lld", "--static", "--strip-all", "-znoexecstack", "-zmax-page-size=65536", "-o", "out"]
        else:
            # Android needs pages of 16 KB, and some ARM Linux systems of 64.
            page = 1 << (14 if "android" in target.triple else 16)
            options = ["--no-undefined", "--strip-all", "-znoexecstack", f"-zmax-page-size={page}", f"--soname={file}"]
            command = ["ld.lld", "--shared", *options, "-o", "out"]
        zig(folder, *command, *inputs)
        return Path(folder, "out").read_bytes()


def compile_c(source: str, zig_target: str, *options: str) -> bytes:
    """The object file of C that needs no C library."""
    with TemporaryDirectory() as folder:
        Path(folder, "glue.c").write_text(source)
        flags = ("-c", "-O2", "-g0", "-fPIC", "-ffreestanding", "-fno-stack-protector", "-fno-sanitize=all", *options)
        zig(
            folder,
            "cc",
            f"--target={zig_target}",
            "-mcpu=baseline",
            "-fomit-frame-pointer",
            *flags,
            "glue.c",
            "-o",
            "glue.o",
        )
        return Path(folder, "glue.o").read_bytes()


def zig(folder: str, *arguments: str) -> None:
    command = [sys.executable, "-P", "-m", "ziglang", *arguments]
    caches = dict.fromkeys(_CACHES, folder)
    done = subprocess.run(command, cwd=folder, env=os.environ | caches, capture_output=True, check=False)
    if done.returncode:
        raise BitintentError(f"{arguments[0]} failed: {done.stderr.decode(errors='replace').strip():.300}")
