"""Finds a kernel's machine code in the cache, or has it compiled, and makes it callable.

On Linux cached code needs neither Numba nor LLVM, which would take most of a start's time and memory.
"""

import ctypes
import json
import mmap
import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from bitintent.core.errors import BitintentError
from bitintent.core.files import write_file

_GENERIC_NUMBA = {
    "NUMBA_OPT": "0",
    "NUMBA_CPU_NAME": "generic",
    "NUMBA_CPU_FEATURES": "",
    "NUMBA_LOOP_VECTORIZE": "0",
    "NUMBA_SLP_VECTORIZE": "0",
}
_in_use: list[object] = []  # what owns executable memory, which is never freed


class Code(NamedTuple):
    """If `flat`, `data` is ready to run and opens with an int32 offset for each name. Else an object file."""

    names: list[str]
    flat: bool
    data: bytes

    def to_bytes(self) -> bytes:
        body = json.dumps([self.names, self.flat]).encode() + b"\n" + self.data
        return zlib.crc32(body).to_bytes(4, "little") + body

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        if zlib.crc32(data[4:]).to_bytes(4, "little") != data[:4]:
            raise ValueError("damaged machine code")
        header, code = data[4:].split(b"\n", 1)
        names, flat = json.loads(header)
        return cls(names, flat, code)


@cache
def entry_points(module: str) -> dict[str, int]:
    """The address of each of the `entry_points()` of a kernel module, such as `bitintent.models.hd.kernel`."""
    return install(compiled_code(module, "host", "x86" if "sse2" in _cpu_features() else "neon"))


def compiled_code(module: str, purpose: str, family: str) -> Code:
    """`purpose` is as `compiler` takes it, and `family` as `vectors.FAMILY`."""
    folder = os.environ.get("BITINTENT_CACHE") or _default_cache()
    path = Path(folder, f"{module}-{purpose}-{family}-{_fingerprint(module):08x}.code")
    try:
        return Code.from_bytes(path.read_bytes())
    except (OSError, ValueError):
        code = _compile(module, purpose, family)
    with suppress(OSError, BitintentError):  # with no writable cache, every start compiles
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_file(path, code.to_bytes())
    return code


def install(code: Code) -> dict[str, int]:
    return _map(code) if code.flat else _link(code)


def address_of(memory: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


def _default_cache() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    # With no home, "~" stays as it is: never run code from the working folder.
    return Path(home if Path(home).is_absolute() else os.devnull, "bitintent")


def _fingerprint(module: str) -> int:
    """Changes with the kernel's source, the Python version and the CPU's instruction set."""
    root = Path(__file__).parents[1]
    folder = "/".join(module.split(".")[1:-1])
    fingerprint = zlib.crc32(f"{sys.version} {_cpu_features()}".encode())
    for pattern in ("jit/*.py", "text/**/*.py", "models/*.py", f"{folder}/*.py"):
        for source in sorted(root.glob(pattern)):
            fingerprint = zlib.crc32(source.read_bytes(), fingerprint)
    return fingerprint


@cache
def _cpu_features() -> str:
    with suppress(OSError), Path("/proc/cpuinfo").open() as lines:
        for line in lines:
            if line.startswith(("flags", "Features")):
                return os.uname().machine + line
    import llvmlite.binding as llvm

    return llvm.get_process_triple() + llvm.get_host_cpu_name() + llvm.get_host_cpu_features().flatten()


def _compile(module: str, purpose: str, family: str) -> Code:
    import subprocess

    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment |= _GENERIC_NUMBA | {"BITINTENT_FAMILY": family, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    command = [sys.executable, "-P", "-m", "bitintent.jit.compiler", module, purpose]
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise BitintentError(f"cannot compile {module} for this CPU: {cause or done.returncode}")
    return Code.from_bytes(done.stdout)


def _map(code: Code) -> dict[str, int]:
    memory = mmap.mmap(-1, len(code.data), flags=mmap.MAP_PRIVATE)
    memory.write(code.data)
    start = address_of(memory)
    protect = ctypes.CDLL(None, use_errno=True).mprotect
    if protect(ctypes.c_void_p(start), ctypes.c_size_t(len(memory)), mmap.PROT_READ | mmap.PROT_EXEC):
        raise BitintentError(f"this system forbids compiled kernels: {os.strerror(ctypes.get_errno())}")
    _in_use.append(memory)
    offsets = memoryview(code.data[: 4 * len(code.names)]).cast("i")
    return {name: start + offset for name, offset in zip(code.names, offsets, strict=True)}


def _link(code: Code) -> dict[str, int]:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.data))
    engine.finalize_object()
    _in_use.append(engine)
    return {name: engine.get_function_address(name) for name in code.names}
