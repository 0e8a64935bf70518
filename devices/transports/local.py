"""This machine, and an ARM CPU that QEMU emulates on it."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from bitintent.core.errors import BitintentError
from bitintent.devices.transports.device import Device, Settings


class Local(Device):
    def __enter__(self) -> Self:
        self._folder = TemporaryDirectory(prefix="bitintent-")
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._folder.cleanup()

    def shell(self, script: str, given: bytes = b"") -> bytes:
        return self._call(["sh", "-c", script], given, cwd=self._folder.name)


class Qemu(Local):
    counts_instructions = True
    is_emulated = True

    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name, settings)
        self._cpu = name.removeprefix("qemu:")
        self.architecture = "armv7" if re.fullmatch(r"cortex-a([5789]|1[57])", self._cpu) else "aarch64"
        self.facts = {"system": f"Linux under QEMU {self.architecture}", "cpu": self._cpu}

    @cached_property
    def _emulator(self) -> list[str]:
        name = "qemu-arm" if self.architecture == "armv7" else "qemu-aarch64"
        if not (program := shutil.which(f"{name}-static") or shutil.which(name)):
            raise BitintentError(
                f"this needs {name}: install QEMU's user-mode emulation, which Debian calls qemu-user-static"
            )
        return [program, "-cpu", self._cpu]

    def run(self, command: Sequence[str], given: bytes = b"") -> bytes:
        """A command is a program that was `put`, or one inside the root."""
        if command[0].startswith("./"):
            return super().run([*self._emulator, *command], given)
        root = Path(self.settings.root or "").resolve()
        found = (
            sorted(root.glob(f"usr/bin/{self.settings.python}*"), key=lambda path: len(path.name))
            if self.settings.root
            else []
        )
        if not found:
            raise BitintentError("under QEMU only .bit models run, unless --root names an ARM file tree with Python")
        libraries = ":".join(str(path) for name in ("blas", "lapack") for path in root.glob(f"usr/lib/*/{name}"))
        return super().run(
            [*self._emulator, "-L", str(root), "-E", f"LD_LIBRARY_PATH={libraries}", str(found[0]), *command[1:]], given
        )

    def count_instructions(self, program: str, given: bytes) -> int:
        helps = subprocess.run([self._emulator[0], "-h"], capture_output=True, text=True, check=False).stdout
        single = "-one-insn-per-tb" if "-one-insn-per-tb" in helps else "-singlestep"
        super().run([*self._emulator, single, "-d", "exec,nochain", "-D", "trace", program], given)
        return int(self.shell("wc -l <trace; rm trace"))

    def conditions(self) -> dict[str, str]:
        return {}
