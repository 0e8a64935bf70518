"""Opens a model file of any format as a `Predictor`."""

from bitintent.core.errors import BitintentError, Foreign
from bitintent.core.files import StrPath, read_file
from bitintent.core.modelfile import MAX_MODEL_BYTES, reporting_damage, unpack
from bitintent.core.predictor import Predictor
from bitintent.loading.kinds import KINDS, model_class


def load(path: StrPath) -> Predictor:
    """Open a `.bit` model, or a file that bitintent exported. The contents decide, not the name."""
    return open_model(read_file(path, MAX_MODEL_BYTES), str(path))


def open_model(data: bytes, name: str) -> Predictor:
    with reporting_damage(name):
        if data[4:8] == b"TFL3":
            return _load_export(data, name)
        if data[4:9] == b"\0\0\0\0{":
            return _load_bit(data, name)
        if data[0] == 0x08:  # an ONNX file opens with its version
            from bitintent.loading.onnx import OnnxModel

            return OnnxModel(data, name)
    raise BitintentError(f"{name} is not a bitintent model, or its start is damaged")


def is_keras(data: bytes) -> bool:
    """Whether it opens as HDF5 or as a zip archive does."""
    return data.startswith((b"\x89HDF", b"PK\x03\x04"))


def _load_export(data: bytes, name: str) -> Predictor:
    from bitintent.loading.card import read_export

    export = read_export(data, name)
    if export.card["model"] == "keras":
        raise Foreign(f"{name} came from a Keras file, and takes no text but {export.card['input']}")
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
