"""Puts models and sentences into the forms that a board can run, which has no bitintent, PyTorch or TensorFlow."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.core.files import read_file
from bitintent.core.modelfile import MAX_MODEL_BYTES
from bitintent.core.predictor import to_utf8
from bitintent.devices.transports.device import CannotRun
from bitintent.export import export_model
from bitintent.loading.card import TENSORS_FILE, read_export
from bitintent.loading.classifiers import MAX_BYTES, OnnxClassifier, TorchClassifier, UserClassifier
from bitintent.loading.networks import KerasNetwork
from bitintent.loading.onnx import LABELS_KEY
from bitintent.models.encoder.runtime import TOKENIZER_KEY
from bitintent.text.ngrams.encoder import Form, NgramEncoder
from bitintent.text.ngrams.tokenizers import Tokenizer

_converting = Lock()  # boards are measured in threads, and the converters keep global state


@contextmanager
def exported(model: str, **options: Any) -> Iterator[Path]:
    """A temporary export of a model's file. `options` are those of `export_model`."""
    with TemporaryDirectory(prefix="bitintent-") as folder:
        with _converting:
            export_model(model, Path(folder, "export"), **options)
        yield Path(folder, "export")


@contextmanager
def exported_keras(network: KerasNetwork) -> Iterator[Path]:
    """A temporary export for Larq Compute Engine if the network has binary layers, and else for stock TFLite."""
    from bitintent.export.keras.lce import is_binary

    classes = math.prod(size or 1 for size in network.outputs[0].shape)
    labels = [str(number) for number in range(max(classes, 2))]
    to = "lce" if any(map(is_binary, _layers_of(network.keras_model))) else "tflite"
    with exported(network.name, to=to, labels=labels) as path:
        yield path


def inputs_for_texts(flatbuffer: bytes, name: str, texts: Sequence[str]) -> list[np.ndarray] | None:
    """What one of our TFLite or LCE exports takes for each sentence. None for MediaPipe's, which tokenizes itself."""
    export = read_export(flatbuffer, name)
    if export.card["format"] == "lce":
        ngrams = NgramEncoder.restore(export.card, export.tensors())
        return [np.stack([ngrams.encode([text], Form.SIGNS)[0] for text in texts])]
    if export.card["format"] != "tflite":
        return None
    tokenizer = Tokenizer.restore(export.card, export.tensors()) if TENSORS_FILE in export.files else Tokenizer()
    size = export.card["max_bytes"]
    padded = b"".join(to_utf8(tokenizer.spell(text, size))[:size].ljust(size, b"\0") for text in texts)
    return [np.frombuffer(padded, np.uint8).reshape(len(texts), 1, size)]


def classifier_as_onnx(model: UserClassifier) -> bytes:
    """One file with the network, its labels and its tokenizer, as `worker.open_onnx` reads it."""
    require("onnx", "sending a classifier to a board")
    import onnx

    if isinstance(model, OnnxClassifier):
        network = onnx.load(model.path)
        outputs = [port for port in network.graph.output if port.name == model.output]
        del network.graph.output[:]
        network.graph.output.extend(outputs)
    else:
        assert isinstance(model, TorchClassifier)
        network = _from_pytorch(model)
    notes = {TOKENIZER_KEY: model.tokenizer.to_str(), LABELS_KEY: "\n".join(model.intents), "max_bytes": str(MAX_BYTES)}
    onnx.helper.set_model_props(network, notes)
    return _serialized(network, model.name)


def onnx_with_weights(path: str) -> bytes:
    """An ONNX file, with any weights that it keeps in a second file taken in."""
    content = read_file(path, MAX_MODEL_BYTES)
    if b"\x0a\x08location" not in content:  # the protobuf key that names such a file
        return content
    require("onnx", "sending an ONNX model of several files to a board")
    import onnx

    return _serialized(onnx.load(path), path)


def _from_pytorch(model: TorchClassifier) -> Any:
    require("torch", "sending a PyTorch classifier to a board")
    from bitintent.training.encoder.converting import export_network, torch

    class Logits(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.network = model.network

        def forward(self, input_ids: Any) -> Any:
            return self.network(input_ids=input_ids).logits

    example = torch.tensor([model.tokenizer.encode("turn the lights on").ids])
    try:
        with _converting:
            return export_network(Logits().eval(), example, "logits", model.tokenizer.truncation["max_length"])
    except torch.onnx.OnnxExporterError as error:
        raise CannotRun(f"PyTorch cannot convert {model.name} to ONNX: export it yourself, and give that") from error


def _serialized(network: Any, name: str) -> bytes:
    if sum(len(tensor.raw_data) for tensor in network.graph.initializer) > MAX_MODEL_BYTES:
        raise BitintentError(f"{name} is larger than the limit of {MAX_MODEL_BYTES // 10**6} MB for a board")
    return network.SerializeToString()


def _layers_of(network: Any) -> Iterator[Any]:
    for layer in network.layers:
        yield from _layers_of(layer) if hasattr(layer, "layers") else [layer]
