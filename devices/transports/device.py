"""A machine that takes files and runs commands, in a temporary folder that is removed when it is closed."""

import os
import shlex
import signal
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from bitintent.core.errors import BitintentError
from bitintent.devices.programs.worker import LACKS_PACKAGE

_ARCHITECTURES = {62: "x86_64", 183: "aarch64", 40: "armv7"}  # by an ELF header's e_machine
_NOT_EXECUTABLE = 126  # a shell's exit statuses
_NOT_FOUND = 127
# These scripts print lines of `key=value`. `show KEY FILE` gives a file's first line, or nothing if it is absent.
_SHOW = 'show() { line=; [ -r "$2" ] && read -r line <"$2"; echo "$1=$line"; } 2>/dev/null; '
_FACTS = _SHOW + (
    'echo "system=$(uname -srm)"; '
    "show kernel_cpu /sys/devices/system/cpu/modalias; "
    "show board /proc/device-tree/model; "
    "while IFS=: read -r key value; do case $key in "
    '"model name"*|Hardware*) echo "cpu=$value";; "CPU part"*) echo "cpu_part=$value";; '
    "esac; done </proc/cpuinfo; true"
)
_CONDITIONS = _SHOW + (
    "show governor /sys/devices/system/cpu/cpu$core/cpufreq/scaling_governor; "
    "show clock_khz /sys/devices/system/cpu/cpu$core/cpufreq/scaling_cur_freq; "
    "show millidegrees /sys/class/thermal/thermal_zone0/temp; "
    "show throttled /sys/devices/platform/soc/soc:firmware/get_throttled; "
    "vcgencmd get_throttled 2>/dev/null; true"
)


class CannotRun(BitintentError):
    """The device works, but lacks what this artifact needs."""


@dataclass(frozen=True)
class Settings:
    """What a user may say of a device, on the command line or in its entry in the devices file."""

    cores: Sequence[int] = ()  # to pin to; latency is timed on the last
    python: str = "python3"
    install_runtime: bool = False
    benchmark_tool: str | None = None  # the path here of a `benchmark_model` or `lce_benchmark_model` for the device
    root: str | None = None  # for QEMU: an ARM file tree with Python
    ssh_options: Sequence[str] = ()
    timeout: float = 1800  # seconds for one command


class Device(ABC):
    """Use it in a `with` block."""

    counts_instructions = False
    is_local = False  # whether it is this machine itself, which has bitintent
    how_to_get_python = "install it, or name it with --python"

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.settings = settings
        self.cores = settings.cores
        self.is_stopped = False
        self._running: set[subprocess.Popen[bytes]] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._kill_all()

    @abstractmethod
    def shell(self, script: str, given: bytes = b"") -> bytes:
        """Run a POSIX shell's `script` in the device's folder, with `given` as its input, and return its output."""

    def run(self, command: Sequence[str], given: bytes = b"") -> bytes:
        """Run a program there."""
        return self.shell(f"exec {shlex.join(command)}", given)

    def put(self, name: str, data: bytes) -> None:
        """Write a file in the device's folder, which may be run as a program."""
        try:
            self._write(name, data)
        except (BitintentError, OSError) as error:
            raise BitintentError(
                f"cannot copy {len(data)} bytes there ({error}). If its disk is full, free some room"
            ) from error

    def get(self, name: str) -> bytes:
        return self.shell(f"cat {shlex.quote(name)}")

    def count_instructions(self, program: str, given: bytes) -> int:
        """Only where `counts_instructions` is true."""
        raise NotImplementedError

    def stop(self) -> None:
        """End whatever it is running, and start nothing more. Another thread may call this."""
        self.is_stopped = True
        self._kill_all()

    @cached_property
    def has_python(self) -> bool:
        return bool(self.shell(f"command -v {shlex.quote(self.settings.python)}; true").strip())

    @cached_property
    def architecture(self) -> str:
        """That of its programs, which on a Pi is often not the kernel's."""
        found = architecture_of(self.shell("dd if=/proc/self/exe bs=20 count=1 2>/dev/null; true"))
        if not found:
            raise CannotRun(f"native code runs on Linux on x86-64 and ARM, not on {self.facts['system']}")
        return "armv6" if found == "armv7" and "armv6" in self.facts["system"] else found

    @property
    def is_32_bit(self) -> bool:
        return self.architecture.startswith("armv")

    @cached_property
    def facts(self) -> dict[str, str]:
        return _pairs(self.shell(_FACTS))

    @property
    def is_emulated(self) -> bool:
        """Whether its programs are for another family of CPU than its kernel runs on."""
        if "kernel_cpu" not in self.facts:
            return False
        runs_x86_programs = self.facts["system"].split()[-1].startswith(("x86", "i686"))
        return self.facts["kernel_cpu"].startswith("cpu:type:x86") != runs_x86_programs

    def describe(self) -> dict[str, str]:
        """The facts that a measurement records."""
        facts = {key: value for key, value in self.facts.items() if key != "kernel_cpu"}
        if "Linux" in facts["system"]:
            with suppress(CannotRun):  # a CPU that we build no code for may still run Python
                facts |= {"userland": self.architecture, "word_bits": "32" if self.is_32_bit else "64"}
        return facts

    def conditions(self) -> dict[str, str]:
        """Its governor, clock, temperature and throttling now, as far as it tells them."""
        return _pairs(self.shell(f"core={max(self.cores, default=0)}; {_CONDITIONS}"))

    def run_here(self, command: Sequence[str], given: bytes = b"", *, temporary_folder: str, **options: Any) -> bytes:
        """Run a program on this machine so that `stop` ends it, with its temporary files in `temporary_folder`."""
        environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary_folder)
        return self._call(command, given, env=environment, **options)

    def _write(self, name: str, data: bytes) -> None:
        self.shell(f"cat >{shlex.quote(name)} && chmod 700 {shlex.quote(name)}", data)

    def _call(self, command: Sequence[str], given: bytes, **options: Any) -> bytes:
        """Run a program on this machine, and leave none of its processes behind."""
        process = self._start(command, **options)
        try:
            output, errors = process.communicate(given, self.settings.timeout)
        except subprocess.TimeoutExpired:
            raise BitintentError(
                f"a command there took over {self.settings.timeout:g} s: raise --timeout if it was working"
            ) from None
        finally:
            _kill_with_children(process)
            process.wait()
            self._running.discard(process)
        if process.returncode:
            kind = CannotRun if process.returncode == LACKS_PACKAGE else BitintentError
            raise kind(self._explain(process.returncode, errors.decode(errors="replace")))
        return output

    def _start(self, command: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
        try:
            process: subprocess.Popen[bytes] = subprocess.Popen(command, start_new_session=True, **pipes)
        except FileNotFoundError as error:
            raise BitintentError(f"this needs the program {command[0]}: install it on this machine") from error
        self._running.add(process)
        if self.is_stopped:  # checked last, so that a `stop` from another thread cannot miss it
            _kill_with_children(process)
        return process

    def _kill_all(self) -> None:
        for process in list(self._running):
            _kill_with_children(process)

    def _explain(self, status: int, errors: str) -> str:
        """One line on why a command failed, from its exit status and its error stream."""
        last = errors.strip().rpartition("\n")[2]
        if status == _NOT_FOUND:
            return f"{last}: install that there"
        if status == _NOT_EXECUTABLE and "Permission denied" in last:
            return f"{last}: its temporary folder allows no programs, so set TMPDIR there to one that does"
        return last or f"a command ended with status {status}"


def architecture_of(program: bytes) -> str | None:
    """The CPU that an ELF file is for, from its first 20 bytes. All 32-bit ARM counts as armv7."""
    return _ARCHITECTURES.get(int.from_bytes(program[18:20], "little"))


def _kill_with_children(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        if process.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
            process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group that has ended
            os.killpg(process.pid, signal.SIGKILL)


def _pairs(output: bytes) -> dict[str, str]:
    lines = (line.partition("=") for line in output.decode(errors="replace").replace("\0", "").splitlines())
    return {key: value.strip() for key, _, value in lines if value.strip()}
