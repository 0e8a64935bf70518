"""Opens the encoder or the classifier that a user names: a file, a folder, or a model on Hugging Face."""

import json
import os
from importlib.util import find_spec
from pathlib import Path

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.core.files import StrPath, read_file
from bitintent.core.hub import Missing, fetch
from bitintent.core.modelfile import MAX_MODEL_BYTES, reporting_damage
from bitintent.models.encoder.runtime import TOKENIZER_KEY, OnnxEncoder, open_session
from bitintent.training.encoder.pooling import find_pooling

_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


def find_encoder(model: StrPath, cure: str) -> OnnxEncoder:
    """A model that has no ONNX file is converted, which needs PyTorch. `cure` says what to do without the model."""
    name = os.fspath(model)
    require("onnx", "a sentence encoder", only="onnxruntime")
    with reporting_damage(name):
        encoder = _from_file(name) if name.endswith(".onnx") or Path(name).is_file() else _from_files(name, cure)
        assert encoder.width
    return encoder


def is_classifier(model: StrPath, cure: str) -> bool:
    if os.fspath(model).endswith(".onnx") or Path(model).is_file():
        return False
    try:
        with reporting_damage(os.fspath(model)):
            config = json.loads(fetch(os.fspath(model), "config.json", cure=cure).read_bytes())
            return any(name.endswith("ForSequenceClassification") for name in config.get("architectures") or ())
    except Missing:
        return False


def _from_file(name: str) -> OnnxEncoder:
    network = read_file(name, MAX_MODEL_BYTES)
    notes = open_session(network).get_modelmeta().custom_metadata_map
    if TOKENIZER_KEY not in notes:
        raise BitintentError(
            f"{name} has no tokenizer inside: name a folder with it, as model.onnx, and its tokenizer.json"
        )
    return OnnxEncoder(network, notes[TOKENIZER_KEY])


def _from_files(name: str, cure: str) -> OnnxEncoder:
    try:
        network = read_file(fetch(name, *_FILES, cure=cure), MAX_MODEL_BYTES)
    except BitintentError:
        if not find_spec("torch"):
            raise
        fetch(name, "config.json", cure=cure)
        from bitintent.training.encoder.converting import to_onnx
        from bitintent.training.encoder.pretrained import Pretrained

        return to_onnx(Pretrained.load(name))
    tokenizer = fetch(name, "tokenizer.json", cure=cure)
    return OnnxEncoder(network, tokenizer.read_text("utf-8"), find_pooling(str(tokenizer.parent), cure))
