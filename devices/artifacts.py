"""Chooses how a file is run on a device."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from bitintent.core.errors import BitintentError, Foreign
from bitintent.core.files import StrPath, read_file
from bitintent.core.modelfile import MAX_MODEL_BYTES
from bitintent.core.predictor import Predictor
from bitintent.devices import runtimes
from bitintent.devices.transports.device import Device, architecture_of
from bitintent.loading.kinds import KINDS
from bitintent.loading.opening import is_keras, open_model
from bitintent.models.model import Model

_TOOL_AVERAGE = re.compile(rb"Inference \(avg\): ([\d.e+]+)")


@dataclass(frozen=True)
class Artifact:
    path: str
    data: bytes
    model: Predictor | None  # None for a file that bitintent did not write, whose input is unknown

    @classmethod
    def open(cls, path: StrPath) -> Self:
        data, name = read_file(path, MAX_MODEL_BYTES), os.fspath(path)
        try:
            return cls(name, data, None if is_keras(data) else open_model(data, name))
        except Foreign:
            return cls(name, data, None)

    @property
    def is_tflite(self) -> bool:
        return self.data[4:8] == b"TFL3"

    def run(self, texts: Sequence[str], device: Device) -> dict[str, Any]:
        """What `worker` gives."""
        is_local, is_lce = device.name == "local", self.is_tflite and b"LceBconv2d" in self.data
        if is_local and (runtime := self._local_runtime(is_lce and not device.settings.benchmark_tool)):
            return runtimes.run_worker(runtime, str(Path(self.path).resolve()), texts, device)
        if is_keras(self.data):
            raise BitintentError("a Keras file runs only on local: for a device, export it")
        if is_lce or (self.is_tflite and device.name.startswith("adb:")):
            return self._run_tool("lce_benchmark_model" if is_lce else "benchmark_model", device)
        if tokenizer := self.model and self.model.outside_tokenizer:
            raise BitintentError(f"its {tokenizer} tokenizer runs only in bitintent: measure it on local")
        if not isinstance(self.model, Model):
            runtime = runtimes.TFLITE if self.is_tflite else runtimes.ONNX
            device.put("artifact", self.data)
            return runtimes.run_worker(runtime, "artifact", texts, device)
        if not KINDS[self.model.kind].runs_on_kernel:
            raise BitintentError(f"a {self.model.kind} model goes to a device as its export: give that file")
        from bitintent.devices.programs.timer import KernelModel, run_timer

        assert isinstance(self.model, KernelModel)
        return run_timer(self.model, texts, device)

    def _local_runtime(self, is_for_lce: bool) -> runtimes.Runtime | None:
        """What runs it here through bitintent's own code, which a board lacks."""
        if self.model:
            return runtimes.BITINTENT
        return runtimes.KERAS if is_keras(self.data) else runtimes.LCE if is_for_lce else None

    def _run_tool(self, name: str, device: Device) -> dict[str, Any]:
        if not device.settings.benchmark_tool:
            raise BitintentError(f"there this file runs only in {name}: give a build of it with --benchmark-tool")
        tool = read_file(device.settings.benchmark_tool, MAX_MODEL_BYTES)
        if tool.startswith(b"\x7fELF") and architecture_of(tool) != device.architecture:
            raise BitintentError(
                f"{device.settings.benchmark_tool} is for another CPU: give one built for {device.architecture}"
            )
        device.put("tool", tool)
        device.put("artifact", self.data)
        average = _TOOL_AVERAGE.search(device.shell("./tool --graph=artifact --num_threads=1 2>&1"))
        if not average:
            raise BitintentError(f"{device.settings.benchmark_tool} printed no 'Inference (avg)', as {name} does")
        return {
            "answers": [],
            "mean_us": float(average[1]),
            "runtime": f"{name}: a mean, on random input, without tokenizing",
        }
