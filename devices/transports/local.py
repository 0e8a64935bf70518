"""This machine, and an ARM CPU that QEMU emulates on it."""

import platform
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from bitintent.core.errors import BitintentError
from bitintent.devices.transports.device import Device, Settings

_32_BIT_CPUS = {"arm1176": "armv6", **{f"cortex-a{number}": "armv7" for number in (5, 7, 8, 9, 15, 17)}}


class Local(Device):
    """Only a benchmark tool, and Linux's facts about itself, need a POSIX shell here."""

    is_local = True
    has_python = True

    def __enter__(self) -> Self:
        self._folder = TemporaryDirectory(prefix="bitintent-", ignore_cleanup_errors=True)
        self.folder = Path(self._folder.name)
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._kill_all()
        finally:
            self._folder.cleanup()

    def shell(self, script: str, given: bytes = b"") -> bytes:
        return Local.run(self, ["sh", "-c", script], given)

    def run(self, command: Sequence[str], given: bytes = b"") -> bytes:
        return self.run_here(command, given, temporary_folder=str(self.folder), cwd=self.folder)

    @cached_property
    def facts(self) -> dict[str, str]:
        if sys.platform == "linux":
            return super().facts
        return {"system": f"{platform.system()} {platform.release()} {platform.machine()}", "cpu": platform.processor()}

    def conditions(self) -> dict[str, str]:
        return super().conditions() if sys.platform == "linux" else {}

    def _write(self, name: str, data: bytes) -> None:
        (self.folder / name).write_bytes(data)
        (self.folder / name).chmod(0o700)


class Qemu(Local):
    counts_instructions = True
    is_emulated = True
    is_local = False
    how_to_get_python = "under QEMU only .bit models run, unless --root names an ARM file tree with Python"

    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name, settings)
        self._cpu = name.removeprefix("qemu:")
        self.architecture = _32_BIT_CPUS.get(self._cpu, "aarch64")
        self.facts = {"system": f"Linux under QEMU {self.architecture}", "cpu": self._cpu}
        self._root = Path(settings.root or "").resolve()
        pythons = self._root.glob(f"usr/bin/{Path(settings.python).name}*") if settings.root else ()
        self._python = min(pythons, key=lambda path: len(path.name), default=None)
        self.has_python = self._python is not None

    @cached_property
    def _emulator(self) -> list[str]:
        name = "qemu-arm" if self.is_32_bit else "qemu-aarch64"
        program = shutil.which(f"{name}-static") or shutil.which(name)
        if not program:
            raise BitintentError(
                f"this needs {name}: install QEMU's user-mode emulation, which Debian calls qemu-user-static"
            )
        return [program, "-cpu", self._cpu]

    def run(self, command: Sequence[str], given: bytes = b"") -> bytes:
        """`command` starts with a program that was `put`, as `./name`, or with the root's Python."""
        if command[0].startswith("./"):
            return super().run([*self._emulator, *command], given)
        libraries = [str(path) for name in ("blas", "lapack") for path in self._root.glob(f"usr/lib/*/{name}")]
        options = ["-L", str(self._root), "-E", f"LD_LIBRARY_PATH={':'.join(libraries)}"]
        return super().run([*self._emulator, *options, str(self._python), *command[1:]], given)

    def count_instructions(self, program: str, given: bytes) -> int:
        usage = subprocess.run([self._emulator[0], "-h"], capture_output=True, text=True, check=False).stdout
        one_by_one = "-one-insn-per-tb" if "-one-insn-per-tb" in usage else "-singlestep"  # renamed in QEMU 8.1
        super().run([*self._emulator, one_by_one, "-d", "exec,nochain", "-D", "trace", program], given)
        return int(self.shell("wc -l <trace; rm trace"))

    def conditions(self) -> dict[str, str]:
        return {}
