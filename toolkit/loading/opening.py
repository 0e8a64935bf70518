"""Opens a model file of any format as a `Predictor`."""

from pathlib import Path

from bitintent.core.errors import BitintentError, Foreign
from bitintent.core.files import StrPath, read_file
from bitintent.core.modelfile import MAX_MODEL_BYTES, reporting_damage, unpack
from bitintent.core.predictor import Predictor
from bitintent.loading.kinds import KINDS, model_class


def load(path: StrPath) -> Predictor:
    """Open a model that takes text. A file's contents decide how, not its name.

    Args:
        path: A `.bit` model; a file that bitintent exported; or a text classifier of your own, as a Hugging Face
            folder or as an ONNX file with its `tokenizer.json` and its labels beside it.

    Returns:
        The model, ready to answer.

    Example:
        >>> load("home.bit").predict("turn the lights off").intent
        'lights_off'
    """
    if Path(path).is_dir():
        from bitintent.loading.classifiers import open_folder

        return open_folder(Path(path))
    data = read_file(path, MAX_MODEL_BYTES)
    if is_keras(data):
        raise Foreign(f"{path} is not a bitintent model. If it is a Keras file, give it prepared inputs, as an .npz")
    try:
        return open_model(data, str(path))
    except Foreign as error:
        if not is_onnx(data):
            raise
        from bitintent.loading.classifiers import OnnxClassifier, beside

        if not beside(Path(path), "tokenizer.json"):
            raise Foreign(f"{error}. A classifier of your own needs its tokenizer.json beside it") from error
    with reporting_damage(str(path)):
        return OnnxClassifier(Path(path))


def open_model(data: bytes, name: str) -> Predictor:
    """Open the bytes of a file that bitintent wrote. `name` is for messages."""
    with reporting_damage(name):
        if is_tflite(data):
            return _load_export(data, name)
        if data[4:9] == b"\0\0\0\0{":  # safetensors: a 64-bit length, then JSON
            return _load_bit(data, name)
        if is_onnx(data):
            from bitintent.loading.onnx import OnnxModel

            return OnnxModel(data, name)
    raise BitintentError(f"{name} is not a bitintent model, or its start is damaged")


def is_keras(data: bytes) -> bool:
    """Whether `data` starts as HDF5 or as a zip archive does, which are Keras's two formats."""
    return data.startswith((b"\x89HDF", b"PK\x03\x04"))


def is_tflite(data: bytes) -> bool:
    return data[4:8] == b"TFL3"


def is_onnx(data: bytes) -> bool:
    """Whether `data` starts with protobuf's tag for field 1, which in ONNX is the version."""
    return data.startswith(b"\x08")


def _load_export(data: bytes, name: str) -> Predictor:
    from bitintent.loading.card import read_export

    export = read_export(data, name)
    if export.card["model"] == "keras":
        raise Foreign(f"{name} came from a Keras file, and takes no text: give it prepared inputs, as an .npz file")
    if export.card["format"] == "lce":
        from bitintent.loading.lce import LceModel

        return LceModel(export, name)
    if export.card["format"] == "mediapipe":
        from bitintent.loading.mediapipe import MediapipeModel

        return MediapipeModel(export)
    from bitintent.loading.tflite import TfliteModel

    return TfliteModel(export)


def _load_bit(data: bytes, name: str) -> Predictor:
    settings, tensors = unpack(data, name)
    if settings["model"] == "base":
        raise BitintentError(f"{name} is a base table, not a model: give it to train as --base")
    if settings["model"] not in KINDS:
        raise BitintentError(f"{name} is a {settings['model']!r} model: upgrade to a newer bitintent")
    return model_class(settings["model"]).restore(settings, tensors)
