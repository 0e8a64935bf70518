"""Opens the encoder or the classifier that a user names: a file, a folder, or a model on Hugging Face."""

import json
import os
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.core.files import StrPath, read_file
from bitintent.core.hub import Missing, fetch
from bitintent.core.modelfile import MAX_MODEL_BYTES, expect, reporting_damage
from bitintent.models.encoder.runtime import TOKENIZER_KEY, OnnxEncoder, open_session
from bitintent.training.encoder.pipeline import read_pipeline

_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


def find_encoder(model: StrPath, cure: str, *, quick: bool = False) -> OnnxEncoder:
    """An encoder whose vectors point where those of sentence-transformers do.

    A model that has no ONNX file is converted, which needs PyTorch; `quick` is as `to_onnx` takes it. `cure` tells
    the user what to do without the model.
    """
    name = os.fspath(model)
    require("onnx", "a sentence encoder", only="onnxruntime")
    with reporting_damage(name):
        encoder = _from_file(name) if _is_file(name) else _from_files(name, cure, quick)
        expect(encoder.width > 0, "it gives empty vectors")  # which also runs it once
    return encoder


def is_classifier(model: StrPath, cure: str) -> bool:
    """Whether `model` is a fine-tuned text classifier, and not an encoder."""
    if _is_file(os.fspath(model)):
        return False
    try:
        with reporting_damage(os.fspath(model)):
            config = json.loads(fetch(os.fspath(model), "config.json", cure=cure).read_bytes())
            return any(name.endswith("ForSequenceClassification") for name in config.get("architectures") or ())
    except Missing:
        return False


def _is_file(name: str) -> bool:
    return name.endswith(".onnx") or Path(name).is_file()


def _from_file(name: str) -> OnnxEncoder:
    network = read_file(name, MAX_MODEL_BYTES)
    notes = open_session(network).get_modelmeta().custom_metadata_map
    if TOKENIZER_KEY not in notes:
        raise BitintentError(
            f"{name} has no tokenizer inside: name a folder with it, as model.onnx, and its tokenizer.json"
        )
    return OnnxEncoder(network, notes[TOKENIZER_KEY])


def _from_files(name: str, cure: str, quick: bool) -> OnnxEncoder:
    try:
        network = read_file(fetch(name, *_FILES, cure=cure), MAX_MODEL_BYTES)
    except BitintentError:
        if not find_spec("torch"):
            raise
        return _from_pytorch(name, cure, quick)
    pipeline = read_pipeline(name, cure)
    tokenizer = pipeline.adapt_tokenizer(fetch(name, "tokenizer.json", cure=cure).read_text("utf-8"), name)
    encoder = OnnxEncoder(network, tokenizer, max_tokens=pipeline.max_tokens)
    if pipeline.is_mean or not encoder.gives_tokens:
        return encoder
    require("onnx", f"the pooling of {name}")
    import onnx

    from bitintent.training.encoder.finishing import add_pipeline

    finished = onnx.load_from_string(network)
    add_pipeline(finished, pipeline)
    return replace(encoder, network=finished.SerializeToString())


def _from_pytorch(name: str, cure: str, quick: bool) -> OnnxEncoder:
    fetch(name, "config.json", "modules.json", cure=cure)  # fails before the slow imports
    require("torch", f"converting {name} to ONNX")
    from bitintent.training.encoder.converting import to_onnx
    from bitintent.training.encoder.pretrained import Pretrained

    return to_onnx(Pretrained.load(name), quick=quick)
