"""Finds a kernel's machine code in the cache, or has it compiled, and makes it callable.

On Linux cached code needs neither Numba nor LLVM, which would take most of a start's time and memory.

The cache has one file for each kernel, installation and CPU. The file lists the sources that it was compiled from,
with their checksums, and is replaced when one of them changes.
"""

import ctypes
import json
import mmap
import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from bitintent.core.errors import BitintentError
from bitintent.core.files import write_file
from bitintent.jit import cpu
from bitintent.jit.executable import load_executable

_GENERIC_NUMBA = {
    "NUMBA_OPT": "0",
    "NUMBA_CPU_NAME": "generic",
    "NUMBA_CPU_FEATURES": "",
    "NUMBA_LOOP_VECTORIZE": "0",
    "NUMBA_SLP_VECTORIZE": "0",
}
_SECONDS_BEFORE_NOTICE = 2.0
_engines: list[object] = []  # they own executable memory, so they are never freed


class Code(NamedTuple):
    """A compiled kernel."""

    names: list[str]  # of its entry points
    flat: bool  # if so, `data` is ready to run and opens with an int32 offset for each name
    data: bytes  # otherwise an object file, or LLVM's text for a native export
    sources: Sequence[tuple[str, int | None]] = ()  # the path and `checksum` of each file that it was made from

    def to_bytes(self) -> bytes:
        body = json.dumps([self.names, self.flat, self.sources]).encode() + b"\n" + self.data
        return zlib.crc32(body).to_bytes(4, "little") + body

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        if zlib.crc32(data[4:]).to_bytes(4, "little") != data[:4]:
            raise ValueError("damaged machine code")
        header, code = data[4:].split(b"\n", 1)
        names, flat, sources = json.loads(header)
        return cls(names, flat, code, sources)


@cache
def entry_points(module: str) -> dict[str, int]:
    """The address of each of the `entry_points()` of a kernel module, such as `bitintent.models.hd.kernel`."""
    return install(compiled_code(module, "host", cpu.family()))


def compiled_code(module: str, purpose: str, family: str) -> Code:
    """A kernel's code, from the cache if it can be. `purpose` is as `compiler` takes it, `family` as `vectors.FAMILY`.

    Of the threads and processes that ask at once, one compiles and the others wait for it.
    """
    path = _cache_path(module, purpose, family)
    if code := _read_if_current(path):
        return code
    with _notice_if_slow(), _locked(path):
        if code := _read_if_current(path):
            return code
        code = _compile(module, purpose, family)
        with suppress(OSError, BitintentError):  # with no writable cache, every start compiles
            write_file(path, code.to_bytes())
    return code


def install(code: Code) -> dict[str, int]:
    """Make `code` runnable, and give the address of each entry point."""
    return _map(code) if code.flat else _link(code)


def address_of(memory: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


def checksum(path: str) -> int:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123  # pathlib would double the time of every start's check
        return zlib.crc32(file.read())


def _cache_path(module: str, purpose: str, family: str) -> Path:
    folder = os.environ.get("BITINTENT_CACHE") or _default_cache()
    installation = (__file__, sys.prefix, sys.version)
    key = zlib.crc32(ascii((installation, cpu.identity())).encode())
    return Path(folder, f"{module}-{purpose}-{family}-{key:08x}.code")


def _default_cache() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    # With no home, "~" stays as it is: never run code from the working folder.
    return Path(home if Path(home).is_absolute() else os.devnull, "bitintent")


def _read_if_current(path: Path) -> Code | None:
    """The code in a cache file, unless the file is missing or damaged, or one of its sources has changed."""
    with suppress(OSError, ValueError):
        code = Code.from_bytes(path.read_bytes())
        if all(checksum(source) == recorded for source, recorded in code.sources):
            return code
    return None


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Hold a cache file's lock, which the system drops if the process dies.

    Going on without it, as on Windows or with no writable cache, only repeats work: the file is replaced whole.
    """
    with ExitStack() as held:
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if sys.platform != "win32":
                import fcntl

                file = held.enter_context(path.open("ab"))
                fcntl.flock(file, fcntl.LOCK_EX)
                held.callback(fcntl.flock, file, fcntl.LOCK_UN)  # closing is not enough if the process has forked
        yield


@contextmanager
def _notice_if_slow() -> Iterator[None]:
    from threading import Timer

    timer = Timer(_SECONDS_BEFORE_NOTICE, _print_notice)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


@cache  # once a process, however many kernels it compiles
def _print_notice() -> None:
    if sys.stderr and sys.stderr.isatty():
        from tqdm import tqdm  # it keeps the line clear of any progress bar

        tqdm.write("Compiling for this CPU. Later runs start from the cache.", file=sys.stderr)


def _compile(module: str, purpose: str, family: str) -> Code:
    import subprocess

    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment |= _GENERIC_NUMBA
    environment["BITINTENT_FAMILY"] = family
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    command = [sys.executable, "-P", "-m", "bitintent.jit.compiler", module, purpose]
    if purpose == "host":
        command += cpu.describe()
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise BitintentError(f"cannot compile {module} for this CPU: {cause or done.returncode}")
    return Code.from_bytes(done.stdout)


def _map(code: Code) -> dict[str, int]:
    start = load_executable(code.data)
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
    _engines.append(engine)
    return {name: engine.get_function_address(name) for name in code.names}
