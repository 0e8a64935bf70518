"""Installs Python packages on a board from wheels that are fetched here, so that it needs no pip and no network."""

import io
import json
import shlex
import sys
import tarfile
from collections.abc import Sequence
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bitintent.core.errors import BitintentError
from bitintent.devices.transports.device import CannotRun, Device

_ASK = (
    "import importlib.util, json, os, platform, sys; "
    "print(json.dumps([os.path.expanduser('~'), '%d.%d' % sys.version_info[:2], platform.libc_ver()[1], "
    "[name for name in ('numpy', 'onnxruntime') if importlib.util.find_spec(name)]]))"
)
_OLDEST_GLIBC = 17  # as in 2.17, which manylinux2014 needs
_LAST_FOR_TFLITE_RUNTIME = (3, 11)


class Python(NamedTuple):
    """A board's Python."""

    home: str
    version: str
    glibc: str
    modules: list[str]  # which of NumPy and onnxruntime the system has


def provide_packages(wheels: Sequence[str], device: Device) -> str:
    """The folder there in which `wheels` are looked for. With `--install-runtime`, they are put in it if absent."""
    python = Python(*json.loads(device.run([device.settings.python, "-B", "-c", _ASK])))
    folder = f"{python.home}/.bitintent-runtime/{wheels[0]}-{device.architecture}-{python.version}"
    place = shlex.quote(folder)
    if device.settings.install_runtime and not device.shell(f"[ -d {place} ] && echo there; true"):
        partial = shlex.quote(f"{folder}.part")
        unpack = f"rm -rf {partial}; mkdir -p {partial} && tar -xof - -C {partial} && mv {partial} {place}"
        device.shell(f"{unpack} || {{ rm -rf {partial}; exit 1; }}", _fetch_wheels(wheels, python, device))
    return folder


def for_32_bits(wheels: Sequence[str], python: Python) -> list[str]:
    """pip's arguments on 32-bit ARM, where NumPy and onnxruntime have no wheels and must come from the system."""
    if wheels[0] == "onnxruntime":
        if "onnxruntime" not in python.modules:
            raise CannotRun(
                "onnxruntime has no wheel for 32-bit ARM: on Debian 13, run `apt install python3-onnxruntime` there. "
                "Or use a 64-bit system, or an hd model"
            )
        return ["--no-deps", *wheels[1:]]
    if wheels[0] != "ai-edge-litert":
        raise CannotRun(f"{wheels[0]} has no wheels for 32-bit ARM: use a 64-bit system")
    if tuple(map(int, python.version.split("."))) > _LAST_FOR_TFLITE_RUNTIME:
        raise CannotRun(
            f"no TFLite runtime has a wheel for Python {python.version} on 32-bit ARM: measure the .bit model, which "
            "needs none, or give --benchmark-tool, or name a Python 3.11 with --python, or use a 64-bit system"
        )
    if "numpy" not in python.modules:
        raise CannotRun("NumPy has no wheel for 32-bit ARM: run `apt install python3-numpy` there")
    return ["--no-deps", "tflite-runtime"]


def _fetch_wheels(wheels: Sequence[str], python: Python, device: Device) -> bytes:
    """A tar archive of the packages, as they are once installed."""
    wanted = for_32_bits(wheels, python) if device.is_32_bit else wheels
    machine = f"{device.architecture}l" if device.is_32_bit else device.architecture
    newest_glibc = int(python.glibc.split(".")[1]) if python.glibc else _OLDEST_GLIBC
    tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(_OLDEST_GLIBC, newest_glibc + 1))]
    with TemporaryDirectory(prefix="bitintent-") as folder:
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
        command += ["--only-binary=:all:", "--target", f"{folder}/packages", "--python-version", python.version]
        command += [f"--platform={tag}_{machine}" for tag in reversed(tags)]
        try:
            device.run_here([*command, *wanted], temporary_folder=folder)
        except BitintentError as error:
            raise CannotRun(f"pip finds no {wheels[0]} for Python {python.version} on {machine}: {error}") from error
        with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
            archive.add(f"{folder}/packages", ".")
    return data.getvalue()
