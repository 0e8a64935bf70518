"""Runs `worker.py` on a device's Python and, when asked, installs a runtime there from wheels fetched here."""

import io
import json
import shlex
import subprocess
import sys
import tarfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from bitintent.core.errors import BitintentError
from bitintent.devices.programs import worker
from bitintent.devices.transports.device import Device

_ASK = (
    "import json, os, platform, sys; "
    "print(json.dumps([os.path.expanduser('~'), '%d.%d' % sys.version_info[:2], platform.libc_ver()[1]]))"
)
# The runtime's folder goes first on the path.
_LAUNCH = (
    "import os, runpy, sys; sys.path.insert(0, sys.argv.pop(1)); "
    "os.environ['PYTHONPATH'] = os.pathsep.join(sys.path); "
    "runpy.run_path('worker.py', run_name='__main__')"
)


class Runtime(NamedTuple):
    opener: str  # these two are as `worker` takes them
    imported: str
    wheels: tuple[str, ...] = ()
    label: str = ""  # what runs the file, where that is not `imported`


BITINTENT = Runtime(":open_bitintent", "bitintent")
LCE = Runtime("bitintent.devices.programs.openers:open_lce_file", "numpy", label="Larq Compute Engine")
KERAS = Runtime("bitintent.devices.programs.openers:open_keras_file", "numpy", label="Keras")
TFLITE = Runtime(":open_tflite", worker.LITERT, ("ai-edge-litert",))
ONNX = Runtime(":open_onnx", "onnxruntime", ("onnxruntime", "tokenizers<1"))


def run_worker(
    runtime: Runtime, artifact: str, texts: Sequence[str], device: Device, needs_answers: bool = True
) -> dict[str, Any]:
    """`artifact` is a path on the device."""
    device.put("worker.py", Path(worker.__file__).read_bytes())
    job = {"texts": texts, "cores": device.cores, "is_timed": not device.is_emulated, "needs_answers": needs_answers}
    if device.name == "local":
        start = [sys.executable, "worker.py"]
    else:
        start = [device.settings.python, "-B", "-c", _LAUNCH, _provide(runtime, device)]
    output = device.run([*start, "all", runtime.opener, runtime.imported, artifact], json.dumps(job).encode())
    return json.loads(output) | ({"runtime": f"{runtime.label}, on constant input"} if runtime.label else {})


def _provide(runtime: Runtime, device: Device) -> str:
    """The folder in which an installed runtime is looked for, before the system's."""
    home, version, libc = json.loads(device.run([device.settings.python, "-B", "-c", _ASK]))
    folder = f"{home}/.bitintent-runtime/{runtime.wheels[0]}-{device.architecture}-{version}"
    place, draft = shlex.quote(folder), shlex.quote(f"{folder}.part")
    if device.settings.install_runtime and not device.shell(f"[ -d {place} ] && echo there; true"):
        unpack = f"rm -rf {draft}; mkdir -p {draft} && tar -xof - -C {draft} && mv {draft} {place}"
        unpack += f" || {{ rm -rf {draft}; exit 1; }}"
        device.shell(unpack, _fetch_wheels(runtime, device.architecture, version, libc))
    return folder


def _fetch_wheels(runtime: Runtime, architecture: str, version: str, libc: str) -> bytes:
    """Them unpacked, as a tar archive."""
    wanted, machine = list(runtime.wheels), architecture.replace("armv7", "armv7l")
    if architecture == "armv7":
        if runtime != TFLITE:
            raise BitintentError("onnxruntime has no wheel for 32-bit ARM: use a 64-bit system, or an hd model")
        wanted = ["--no-deps", "tflite-runtime"]  # NumPy has none either, and must come from the system's packages
    tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, int((libc or "2.17").split(".")[1]) + 1))]
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--only-binary=:all:"]
        command += ["--target", folder, "--python-version", version, *(f"--platform={tag}_{machine}" for tag in tags)]
        command += wanted
        if (done := subprocess.run(command, capture_output=True, text=True, check=False)).returncode:
            raise BitintentError(
                f"pip finds no {wanted[-1]} for Python {version} on {machine}: {done.stderr.strip().splitlines()[-1]}"
            )
        with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
            archive.add(folder, ".")
    return data.getvalue()
