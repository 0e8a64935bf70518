"""Runs `worker.py` in a device's Python."""

import json
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from bitintent.devices.installing import provide_packages
from bitintent.devices.programs import worker
from bitintent.devices.transports.device import CannotRun, Device

# Starts the worker with the folder of installed packages first on its path, and on that of its children.
_LAUNCH = (
    "import os, runpy, sys; sys.path.insert(0, sys.argv.pop(1)); "
    "os.environ['PYTHONPATH'] = os.pathsep.join(sys.path); "
    "runpy.run_path('worker.py', run_name='__main__')"
)


class Runtime(NamedTuple):
    """What opens an artifact. To run on a board, the opener's module must need nothing of bitintent's."""

    opener: str  # this and `imported` are as `worker` takes them
    imported: str
    wheels: tuple[str, ...] = ()  # pip's requirements, which `--install-runtime` puts on a board
    label: str = ""  # what runs the file, where that is not `imported`


_ROWS = "bitintent.devices.programs.rows"
BITINTENT = Runtime(":open_bitintent", "bitintent")
TFLITE = Runtime(":open_tflite", worker.LITERT, ("ai-edge-litert",))
ONNX = Runtime(":open_onnx", "onnxruntime", ("onnxruntime", "tokenizers<1"))
TFLITE_ROWS = TFLITE._replace(opener=f"{_ROWS}:open_tflite")
ONNX_ROWS = ONNX._replace(opener=f"{_ROWS}:open_onnx")
LCE_ROWS = Runtime(f"{_ROWS}:open_in_bitintent", "numpy", label="Larq Compute Engine")
KERAS_ROWS = Runtime(f"{_ROWS}:open_in_bitintent", "numpy", label="Keras")


def check_python(device: Device) -> None:
    """Refuse, before anything is converted or copied, a device that has no Python."""
    if not device.has_python:
        raise CannotRun(f"it runs in Python, which is not there: {device.how_to_get_python}")


def run_worker(
    runtime: Runtime, artifact: str, texts: Sequence[str], device: Device, needs_answers: bool = True
) -> dict[str, Any]:
    """What the worker prints. `artifact` is a path on the device."""
    check_python(device)
    device.put("worker.py", Path(worker.__file__).read_bytes())
    job = {"texts": texts, "cores": device.cores, "is_timed": not device.is_emulated, "needs_answers": needs_answers}
    if device.is_local:
        start = [sys.executable, "worker.py"]
        opener = runtime.opener
    else:
        start = [device.settings.python, "-B", "-c", _LAUNCH, provide_packages(runtime.wheels, device)]
        opener = _copy_opener(runtime.opener, device)
    output = device.run([*start, "all", opener, runtime.imported, artifact], json.dumps(job).encode())
    result = json.loads(output.splitlines()[-1])  # a library may have printed before it
    return result | {"runtime": runtime.label} if runtime.label else result


def _copy_opener(opener: str, device: Device) -> str:
    """The opener's name on a board, to which its module is copied unless it is the worker itself."""
    module, _, function = opener.partition(":")
    if not module:
        return opener
    spec = find_spec(module)
    assert spec and spec.origin
    device.put("opener.py", Path(spec.origin).read_bytes())
    return f"opener:{function}"
