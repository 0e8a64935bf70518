"""A machine that takes files and runs commands, in a folder that it loses when it is closed."""

import os
import shlex
import signal
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from bitintent.core.errors import BitintentError

_ARCHITECTURES = {62: "x86_64", 183: "aarch64", 40: "armv7"}  # by an ELF header's e_machine
# Each line is `key=value`. A file that is not there gives an empty one.
_READ = 'r() { v=; [ -r "$2" ] && read -r v <"$2"; echo "$1=$v"; } 2>/dev/null; '
_FACTS = _READ + (
    'echo "system=$(uname -srm)"; r kernel_cpu /sys/devices/system/cpu/modalias; r board /proc/device-tree/model; '
    'while IFS=: read -r k v; do case $k in "model name"*|Hardware*) echo "cpu=$v";; "CPU part"*) echo "cpu_part=$v";; '
    "esac; done </proc/cpuinfo; true"
)
_CONDITIONS = _READ + (
    "c=/sys/devices/system/cpu/cpu{core}/cpufreq; r governor $c/scaling_governor; r clock_khz $c/scaling_cur_freq; "
    "r millidegrees /sys/class/thermal/thermal_zone0/temp; "
    "r throttled /sys/devices/platform/soc/soc:firmware/get_throttled; vcgencmd get_throttled 2>/dev/null; true"
)


@dataclass(frozen=True)
class Settings:
    """What a user may say of a device, on the command line or in its entry in the devices file."""

    cores: Sequence[int] = ()  # to pin to; latency is timed on the last
    python: str = "python3"
    install_runtime: bool = False
    benchmark_tool: str | None = (
        None  # on this machine: `benchmark_model` or `lce_benchmark_model`, built for the device
    )
    root: str | None = None  # for QEMU: an ARM file tree with Python
    ssh_options: Sequence[str] = field(default_factory=tuple)
    timeout: float = 1800  # seconds for one command


class Device(ABC):
    counts_instructions = False

    def __init__(self, name: str, settings: Settings) -> None:
        self.name, self.settings, self.cores = name, settings, settings.cores
        self._running: set[subprocess.Popen[bytes]] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @abstractmethod
    def shell(self, script: str, given: bytes = b"") -> bytes:
        """Run a POSIX shell's `script` in the device's folder, and give its output."""

    def run(self, command: Sequence[str], given: bytes = b"") -> bytes:
        return self.shell(f"exec {shlex.join(command)}", given)

    def put(self, name: str, data: bytes) -> None:
        try:
            self.shell(f"cat >{shlex.quote(name)} && chmod 700 {shlex.quote(name)}", data)
        except BitintentError as error:
            raise BitintentError(
                f"cannot copy {len(data)} bytes there ({error}). If its disk is full, free some room"
            ) from error

    def get(self, name: str) -> bytes:
        return self.run(["cat", name])

    def count_instructions(self, program: str, given: bytes) -> int:
        raise NotImplementedError

    def stop(self) -> None:
        """End whatever it is running. Another thread may call this."""
        for process in list(self._running):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

    @cached_property
    def architecture(self) -> str:
        """That of its programs, which on a Pi is often not the kernel's."""
        found = architecture_of(self.run(["head", "-c", "20", "/proc/self/exe"]))
        if not found or "armv6" in self.facts["system"]:
            raise BitintentError(
                f"native code runs on Linux on x86-64, aarch64 and armv7, not on {self.facts['system']}"
            )
        return found

    @cached_property
    def facts(self) -> dict[str, str]:
        return _pairs(self.shell(_FACTS))

    @property
    def is_emulated(self) -> bool:
        """Whether its programs are for another family of CPU than its kernel runs on."""
        kernel, machine = self.facts.get("kernel_cpu"), self.facts["system"].split()[-1]
        return kernel is not None and kernel.startswith("cpu:type:x86") != machine.startswith(("x86", "i686"))

    def describe(self) -> dict[str, str]:
        facts = {key: value for key, value in self.facts.items() if key != "kernel_cpu"}
        if "Linux" in facts["system"]:
            facts |= {"userland": self.architecture, "word_bits": "32" if self.architecture == "armv7" else "64"}
        return facts

    def conditions(self) -> dict[str, str]:
        return _pairs(self.shell(_CONDITIONS.replace("{core}", str(max(self.cores, default=0)))))

    def _call(self, command: Sequence[str], given: bytes, **options: Any) -> bytes:
        """Run a program on this machine, in a process group of its own, so that all of it can be stopped."""
        process = self._start(command, **options)
        try:
            output, errors = process.communicate(given, self.settings.timeout)
        except subprocess.TimeoutExpired:
            raise BitintentError(
                f"a command there took over {self.settings.timeout:g} s: raise --timeout if it was working"
            ) from None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            self._running.discard(process)
        if process.returncode:
            raise BitintentError(self._explain(process.returncode, errors.decode(errors="replace")))
        return output

    def _start(self, command: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
        try:
            process: subprocess.Popen[bytes] = subprocess.Popen(command, start_new_session=True, **pipes)
        except FileNotFoundError as error:
            raise BitintentError(f"this needs the program {command[0]}: install it on this machine") from error
        self._running.add(process)
        return process

    def _explain(self, status: int, errors: str) -> str:
        last = errors.strip().rpartition("\n")[2]
        if status == 127:
            return f"{last}: install that there, or name its Python with --python"
        if "Permission denied" in last and status == 126:
            return f"{last}: its temporary folder allows no programs, so set TMPDIR there to one that does"
        return last or f"a command ended with status {status}"


def architecture_of(program: bytes) -> str | None:
    return _ARCHITECTURES.get(int.from_bytes(program[18:20], "little"))


def _pairs(output: bytes) -> dict[str, str]:
    lines = (line.partition("=") for line in output.decode(errors="replace").replace("\0", "").splitlines())
    return {key: value.strip() for key, _, value in lines if value.strip()}
