"""A user's own network that takes arrays and not text, in a Keras, TFLite, LCE or ONNX file, run on prepared inputs."""

import io
import re
import struct
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.core.files import StrPath, read_file
from bitintent.core.modelfile import MAX_MODEL_BYTES, reporting_damage
from bitintent.data.prepared import Prepared
from bitintent.loading.opening import is_keras, is_onnx, is_tflite

_SCORE_NAMES = ("scores", "logits", "probabilities")  # by which one of several outputs is chosen


class Port(NamedTuple):
    """An input or an output, as it is for one example."""

    name: str
    shape: tuple[int | None, ...]  # None is any size
    dtype: np.dtype
    scale: float = 0  # where it is not 0, an integer q stands for scale * (q - zero_point)
    zero_point: int = 0


class Network(ABC):
    name: str
    inputs: list[Port]
    outputs: list[Port]
    intents: tuple[str, ...] = ()  # the names of its classes, where its file has them

    @abstractmethod
    def run(self, example: Sequence[np.ndarray]) -> np.ndarray:
        """The output with the classes' scores, for one row of each array that `fit` gives."""

    @cached_property
    def scores_index(self) -> int:
        """Which of `outputs` has the classes' scores."""
        names = [port.name for port in self.outputs]
        for wanted in _SCORE_NAMES:
            if wanted in names:
                return names.index(wanted)
        if len(names) != 1:
            raise BitintentError(f"{self.name} has the outputs {', '.join(names)}: name the classes' one 'scores'")
        return 0

    def fit(self, prepared: Prepared) -> list[np.ndarray]:
        """For each input, an array whose rows have exactly that input's shape and type."""
        arrays = prepared.in_order([port.name for port in self.inputs])
        return [_fit(array, port, prepared.name) for array, port in zip(arrays, self.inputs, strict=True)]

    def run_all(self, prepared: Prepared) -> np.ndarray:
        """What `run` gives, flattened, for each example."""
        try:
            outputs = [self.run(example).ravel() for example in zip(*self.fit(prepared), strict=True)]
        except BitintentError:
            raise
        except Exception as error:  # the runtimes' classes have no common base
            reason = str(error).strip().partition("\n")[0]
            raise BitintentError(f"{self.name} fails on {prepared.name}: {reason:.200}") from error
        return np.array(outputs)

    def classes_of(self, outputs: np.ndarray, prepared: Prepared) -> list[str]:
        """The top class of each row of `outputs`, named as the labels of `prepared` are."""
        names, scores = self.class_scores(outputs, prepared)
        return [names[number] for number in scores.argmax(axis=1)]

    def class_scores(self, outputs: np.ndarray, prepared: Prepared) -> tuple[Sequence[str], np.ndarray]:
        """The classes' names, and `outputs` as real numbers with a column for each class."""
        if not np.isfinite(outputs).all():
            raise BitintentError(f"{self.name} gives NaN or infinity on {prepared.name}")
        port = self.outputs[self.scores_index]
        scores = (outputs.astype(float) - port.zero_point) * (port.scale or 1)
        if scores.shape[1] == 1:  # the probability of the second of two classes, or its logit
            is_probability = scores.min() >= 0 and scores.max() <= 1
            scores = np.hstack([1 - scores if is_probability else np.zeros_like(scores), scores])
        count = scores.shape[1]
        names = self._names(count, prepared)
        if unknown := sorted(set(prepared.labels) - set(names)):
            raise BitintentError(
                f"{prepared.name} has the label {unknown[0]!r}, which is none of the {count} classes of {self.name}. "
                "Labels are class numbers from 0, or the names that an array 'intents' lists in the outputs' order"
            )
        return names, scores

    def _names(self, count: int, prepared: Prepared) -> Sequence[str]:
        if prepared.intents:
            if len(prepared.intents) != count:
                raise BitintentError(f"{prepared.name} names {len(prepared.intents)} intents, for {count} outputs")
            return prepared.intents
        return self.intents if prepared.has_names and len(self.intents) == count else list(map(str, range(count)))


def open_network(path: StrPath) -> Network:
    """Open a Keras file or SavedModel folder, or a TFLite, LCE or ONNX file. The contents decide, not the name."""
    name = str(path)
    if Path(path, "saved_model.pb").is_file():
        return KerasNetwork(name, None)
    if not Path(path).is_dir():
        data = read_file(path, MAX_MODEL_BYTES)
        with reporting_damage(name):
            if is_keras(data):
                return KerasNetwork(name, data)
            if is_tflite(data):
                return TfliteNetwork(name, data)
            if is_onnx(data):
                return OnnxNetwork(name)
    raise BitintentError(f"{name} takes no prepared inputs, as a Keras, TFLite or ONNX file does: give it sentences")


class TfliteNetwork(Network):
    """Its ports are read from the flatbuffer, so those of an LCE file are known where that engine is absent."""

    def __init__(self, name: str, data: bytes) -> None:
        from ai_edge_litert import schema_py_generated as schema

        self.name = name
        self._data = data
        self.is_lce = b"LceBconv2d" in data
        types = {number: kind.lower() for kind, number in vars(schema.TensorType).items() if kind.isupper()}
        try:
            graph = schema.Model.GetRootAs(data).Subgraphs(0)
            self.inputs = [_tflite_port(graph.Tensors(index), types) for index in graph.InputsAsNumpy().tolist()]
            self.outputs = [_tflite_port(graph.Tensors(index), types) for index in graph.OutputsAsNumpy().tolist()]
        except (struct.error, AttributeError) as error:
            raise ValueError(error) from error
        if zipfile.is_zipfile(io.BytesIO(data)):  # TFLite's metadata keeps its files in an archive at the end
            labels = zipfile.Path(zipfile.ZipFile(io.BytesIO(data)), "labels.txt")
            self.intents = tuple(labels.read_text("utf-8").splitlines()) if labels.exists() else ()

    @cached_property
    def _interpreter(self) -> Any:
        from bitintent.litert.interpreter import open_interpreter
        from bitintent.loading.lce import open_lce

        return open_lce(self._data, self.name) if self.is_lce else open_interpreter(self._data)

    def run(self, example: Sequence[np.ndarray]) -> np.ndarray:
        interpreter = self._interpreter
        if self.is_lce:
            return interpreter.predict(list(example))[self.scores_index]
        for port, array in zip(interpreter.get_input_details(), example, strict=True):
            if tuple(port["shape"]) != array.shape:
                interpreter.resize_tensor_input(port["index"], array.shape)
                interpreter.allocate_tensors()
        for port, array in zip(interpreter.get_input_details(), example, strict=True):
            interpreter.set_tensor(port["index"], array)
        interpreter.invoke()
        return interpreter.get_tensor(interpreter.get_output_details()[self.scores_index]["index"])


class OnnxNetwork(Network):
    def __init__(self, name: str) -> None:
        from bitintent.models.encoder.runtime import open_session

        self.name = name
        self._session = open_session(name)
        self.inputs = [_onnx_port(port) for port in self._session.get_inputs()]
        self.outputs = [_onnx_port(port) for port in self._session.get_outputs()]
        self.intents = tuple(self._session.get_modelmeta().custom_metadata_map.get("labels", "").splitlines())

    def run(self, example: Sequence[np.ndarray]) -> np.ndarray:
        feed = {port.name: array for port, array in zip(self.inputs, example, strict=True)}
        return self._session.run([self.outputs[self.scores_index].name], feed)[0]


class KerasNetwork(Network):
    def __init__(self, name: str, data: bytes | None) -> None:
        """`data` is None for a SavedModel folder."""
        require("train", "a Keras model")
        from bitintent.core.tensorflow_setup import tf
        from bitintent.loading.keras import open_keras, open_saved_model

        network = open_saved_model(name) if data is None else open_keras(data, name)
        spec = tf.TensorSpec([1, *tuple(network.inputs[0].shape)[1:]], network.inputs[0].dtype)
        self.name = name
        self.keras_model = network
        self.inputs = [Port("input", tuple(spec.shape), np.dtype(spec.dtype.as_numpy_dtype))]
        self.outputs = [Port("scores", (1, *tuple(network.outputs[0].shape)[1:]), np.dtype(np.float32))]
        # A traced function is many times quicker than `predict`.
        traced = tf.function(lambda given: network(given, training=False), autograph=False)
        self._function = traced.get_concrete_function(spec)
        self._as_tensor = tf.constant

    def run(self, example: Sequence[np.ndarray]) -> np.ndarray:
        return self._function(self._as_tensor(example[0])).numpy()


def _tflite_port(tensor: Any, types: dict[int, str]) -> Port:
    name = re.sub(r"^serving_default_|:\d+$", "", (tensor.Name() or b"").decode())
    sizes = [tensor.ShapeSignature(axis) for axis in range(tensor.ShapeSignatureLength())]
    sizes = sizes or [tensor.Shape(axis) for axis in range(tensor.ShapeLength())]
    dtype = np.dtype(types[tensor.Type()] if types[tensor.Type()] in np.sctypeDict else object)
    port = Port(name, tuple(None if size < 0 else size for size in sizes), dtype)
    quantization = tensor.Quantization()
    if quantization and quantization.ScaleLength() and quantization.ZeroPointLength() and dtype.kind in "iu":
        return port._replace(scale=quantization.Scale(0), zero_point=quantization.ZeroPoint(0))
    return port


def _onnx_port(port: Any) -> Port:
    kind = port.type.removeprefix("tensor(").removesuffix(")")
    kind = "float32" if kind == "float" else kind
    shape = tuple(size if isinstance(size, int) else None for size in port.shape)
    return Port(port.name, shape, np.dtype(kind if kind in np.sctypeDict else object))


def _fit(array: np.ndarray, port: Port, source: str) -> np.ndarray:
    """Axes of size 1 may be added or dropped. No other reshaping is done, since it could scramble the values."""
    if port.dtype.kind not in "biuf":
        raise BitintentError(f"the model's input {port.name!r} does not take numbers")
    shape = (1, *array.shape[1:])
    fits = len(shape) == len(port.shape) and all(
        size in (None, own) for size, own in zip(port.shape, shape, strict=True)
    )
    if not fits:
        wanted = (1, *port.shape[1:]) if port.shape[:1] == (None,) else port.shape
        if [size for size in wanted if size != 1] != [size for size in shape if size != 1]:
            raise BitintentError(f"the model takes {port.name!r} as {wanted}, but an example in {source} is {shape}")
        shape = tuple(size or 1 for size in wanted)
    if port.scale and array.dtype != port.dtype:
        limits = np.iinfo(port.dtype)
        array = np.clip(np.round(array / port.scale) + port.zero_point, limits.min, limits.max)
    converted = array.astype(port.dtype)
    if port.dtype.kind != "f" and not np.array_equal(converted, array):
        raise BitintentError(f"the model takes {port.name!r} as {port.dtype}, which cannot hold the values in {source}")
    return np.ascontiguousarray(converted.reshape(len(array), *shape))
