"""The kinds of file that can be measured, and how each is run on a device."""

import io
import json
import os
import warnings
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from bitintent.core.errors import BitintentError, Foreign
from bitintent.core.files import StrPath, read_file
from bitintent.core.modelfile import MAX_MODEL_BYTES
from bitintent.core.predictor import Predictor
from bitintent.data.prepared import Prepared
from bitintent.devices import benchmark_tool, portable, runtimes
from bitintent.devices.measurement import HOST_FIGURES
from bitintent.devices.testdata import TestData
from bitintent.devices.transports.device import CannotRun, Device
from bitintent.evaluation.metrics import evaluate, top_intents
from bitintent.loading.classifiers import UserClassifier
from bitintent.loading.kinds import KINDS
from bitintent.loading.networks import KerasNetwork, Network, OnnxNetwork, TfliteNetwork, open_network
from bitintent.loading.opening import load
from bitintent.models.model import Model

Result = dict[str, Any]  # as `worker` prints it
_CONSTANT_LENGTH = 16  # of an input's axis that may have any size


class Artifact(ABC):
    """A model's file or folder, with the data that it is to be measured on."""

    def __init__(self, path: StrPath, data: TestData) -> None:
        self.path = os.fspath(path)
        self.data = data

    @cached_property
    @abstractmethod
    def expected(self) -> list[Any]:
        """This machine's answers, or none."""

    @abstractmethod
    def run(self, device: Device) -> Result:
        """Answer the data there, and time the answers."""

    def fields(self) -> dict[str, Any]:
        """Those of a `Measurement` that are the same on every device."""
        return {"artifact": self.path, "size_bytes": size_of(Path(self.path)), **self.data.fields()}


def size_of(path: Path) -> int:
    """The bytes of a file, or of all the files in a folder."""
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())


def open_artifact(path: StrPath, data: TestData) -> Artifact:
    """A file that takes no text is timed on constant input, unless `data` has prepared inputs for it."""
    if data.prepared is None:
        try:
            model = load(path)
        except Foreign as error:
            artifact = ArrayArtifact(path, data)
            if data.sentences:
                warnings.warn(f"there is no F1 for {path}: {error}", stacklevel=3)
            return artifact
        if isinstance(model, UserClassifier):
            return ClassifierArtifact(path, data, model)
        return TextArtifact(path, data, model)
    return ArrayArtifact(path, data)


class TextArtifact(Artifact):
    """A model of ours, or one of its exports."""

    def __init__(self, path: StrPath, data: TestData, model: Predictor) -> None:
        super().__init__(path, data)
        self.model = model
        self.texts = data.texts or [f"could you help me with {name.replace('_', ' ')} today" for name in model.intents]

    @cached_property
    def expected(self) -> list[Any]:
        return top_intents(self.model, self.texts)

    def fields(self) -> dict[str, Any]:
        return super().fields() | self._evaluate()

    def run(self, device: Device) -> Result:
        if device.is_local:
            return runtimes.run_worker(runtimes.BITINTENT, str(Path(self.path).resolve()), self.texts, device)
        if isinstance(self.model, Model):
            return self._run_bit(self.model, device)
        if self.model.describe()["format"] == "onnx":
            return _run_file(runtimes.ONNX, read_file(self.path, MAX_MODEL_BYTES), self.texts, device)
        flatbuffer = read_file(self.path, MAX_MODEL_BYTES)
        network = TfliteNetwork(self.path, flatbuffer)
        if self.model.describe()["format"] == "mediapipe" and device.has_python:
            return ArrayArtifact(self.path, TestData()).run(device)  # only MediaPipe turns text into its input
        if not network.is_lce and device.has_python:
            try:
                self._check_tokenizer()
                return _run_file(runtimes.TFLITE, flatbuffer, self.texts, device)
            except CannotRun:
                if not device.settings.benchmark_tool:
                    raise
        return self._run_tool(network, flatbuffer, device)

    def _evaluate(self) -> dict[str, Any]:
        """The figures that need the model's threshold or its slots. They come from this machine."""
        if self.data.sentences is None:
            return {}
        evaluation = evaluate(self.model, self.data.sentences)
        return {name: getattr(evaluation, name) for name in HOST_FIGURES}

    def _check_tokenizer(self) -> None:
        if tokenizer := self.model.outside_tokenizer:
            raise CannotRun(f"its {tokenizer} tokenizer runs only in bitintent: measure it on local")

    def _run_bit(self, model: Model, device: Device) -> Result:
        self._check_tokenizer()
        if KINDS[model.kind].runs_on_kernel:
            from bitintent.devices.timer import KernelModel, run_timer

            assert isinstance(model, KernelModel)
            return run_timer(model, self.texts, device)
        to = KINDS[model.kind].exports[0]
        with portable.exported(self.path, to=to) as path:
            result = TextArtifact(path, self.data, load(path)).run(device)
        return result | {"runtime": f"{result['runtime']}, as its {to} export"}

    def _run_tool(self, network: TfliteNetwork, flatbuffer: bytes, device: Device) -> Result:
        rows = portable.inputs_for_texts(flatbuffer, self.path, self.texts)
        result = benchmark_tool.run_tool(network, flatbuffer, rows, device)
        intents = self.model.intents
        return result | {"answers": [intents[row.argmax()] if row.any() else None for row in result["answers"]]}


class ClassifierArtifact(TextArtifact):
    """A user's own text classifier. It goes to a board as one ONNX file, with its tokenizer inside."""

    model: UserClassifier

    def __init__(self, path: StrPath, data: TestData, model: UserClassifier) -> None:
        if data.labels and not set(data.labels) & set(model.intents):
            raise BitintentError(
                f"{path} has labels such as {model.intents[0]!r}, and the data has none of them, but such as "
                f"{data.labels[0]!r}: name the model's labels in its config.json, under id2label"
            )
        super().__init__(path, data, model)

    def fields(self) -> dict[str, Any]:
        return super().fields() | {"size_bytes": self.model.describe()["size_bytes"]}

    def run(self, device: Device) -> Result:
        is_pytorch = self.model.format == "pytorch"
        if device.is_local:
            runtime = runtimes.BITINTENT._replace(imported="torch" if is_pytorch else "onnxruntime")
            return runtimes.run_worker(runtime, str(Path(self.path).resolve()), self.texts, device)
        runtimes.check_python(device)
        result = _run_file(runtimes.ONNX, self._as_onnx, self.texts, device)
        return result | {"runtime": f"{result['runtime']}, converted from PyTorch"} if is_pytorch else result

    def _evaluate(self) -> dict[str, Any]:
        return {}  # it has no threshold and no slots

    @cached_property
    def _as_onnx(self) -> bytes:
        return portable.classifier_as_onnx(self.model)


class ArrayArtifact(Artifact):
    """A network that takes arrays: any Keras, TFLite, LCE or ONNX file."""

    def __init__(self, path: StrPath, data: TestData) -> None:
        super().__init__(path, data)
        self.network = open_network(path)
        self._prepared = data.prepared if data.prepared is not None else _constant_input(self.network)
        self._rows = self.network.fit(self._prepared)
        self._has_answers = data.prepared is not None

    @cached_property
    def expected(self) -> list[Any]:
        if not self._has_answers:
            return []
        try:
            return self.network.classes_of(self.network.run_all(self._prepared), self._prepared)
        except Foreign:  # this machine lacks Larq Compute Engine, which the device may have
            return []

    def run(self, device: Device) -> Result:
        if isinstance(self.network, KerasNetwork) and not device.is_local:
            with portable.exported_keras(self.network) as path:
                result = ArrayArtifact(path, self.data).run(device)
            return result | {"runtime": f"{result['runtime']}, converted from Keras"}
        result = self._run_rows(device)
        if not self._has_answers:
            return result | {"answers": [], "runtime": f"{result['runtime']}, on constant input"}
        outputs = np.array(result["answers"])
        return result | {"answers": self.network.classes_of(outputs, self._prepared) if outputs.size else []}

    def _run_rows(self, device: Device) -> Result:
        network = self.network
        if isinstance(network, KerasNetwork):
            return self._run_worker(runtimes.KERAS_ROWS, device)
        if isinstance(network, OnnxNetwork):
            return self._run_worker(runtimes.ONNX_ROWS, device)
        assert isinstance(network, TfliteNetwork)
        has_tool = bool(device.settings.benchmark_tool)
        if network.is_lce and device.is_local and not has_tool:
            return self._run_worker(runtimes.LCE_ROWS, device)
        if not network.is_lce and device.has_python:
            try:
                return self._run_worker(runtimes.TFLITE_ROWS, device)
            except CannotRun:
                if not has_tool:
                    raise
        rows = self._rows if self._has_answers else None
        return benchmark_tool.run_tool(network, read_file(self.path, MAX_MODEL_BYTES), rows, device)

    def _run_worker(self, runtime: runtimes.Runtime, device: Device) -> Result:
        runtimes.check_python(device)
        names = [f"input{number}.npy" for number in range(len(self._rows))]
        for name, array in zip(names, self._rows, strict=True):
            np.save(saved := io.BytesIO(), array)
            device.put(name, saved.getvalue())
        scores = self.network.scores_index if self._has_answers else 0
        device.put("rows.json", json.dumps({"inputs": names, "scores": scores}).encode())
        numbers = [str(number) for number in range(len(self._prepared))]
        if device.is_local:
            path = str(Path(self.path).resolve())
            return runtimes.run_worker(runtime, path, numbers, device, self._has_answers)
        is_onnx = isinstance(self.network, OnnxNetwork)
        content = portable.onnx_with_weights(self.path) if is_onnx else read_file(self.path, MAX_MODEL_BYTES)
        return _run_file(runtime, content, numbers, device, self._has_answers)


def _run_file(
    runtime: runtimes.Runtime, content: bytes, texts: list[str], device: Device, needs_answers: bool = True
) -> Result:
    runtimes.check_python(device)
    device.put("artifact", content)
    return runtimes.run_worker(runtime, "artifact", texts, device, needs_answers)


def _constant_input(network: Network) -> Prepared:
    """One example. It is ones for ONNX, where zeros would mask every token, and zeros for the others."""
    fill = np.ones if isinstance(network, OnnxNetwork) else np.zeros
    inputs = {}
    for port in network.inputs:
        shape = [size or (_CONSTANT_LENGTH if axis else 1) for axis, size in enumerate(port.shape)]
        inputs[port.name] = fill(shape if shape[:1] == [1] else [1, *shape], np.float32)
    return Prepared("constant input", inputs, [])
