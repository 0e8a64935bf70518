"""Opens a model file of any format as a `Predictor`."""

from importlib import import_module

from bitintent.errors import BitintentError
from bitintent.files import StrPath, read_file
from bitintent.modelfile import unpack
from bitintent.predictor import Predictor

MAX_MODEL_BYTES = 1000 * 10**6

_KINDS = {"hd": ("bitintent.hd.model", "HdModel")}


def load(path: StrPath) -> Predictor:
    """Open a `.bit` model, or a `.tflite` that bitintent exported. The contents decide, not the name."""
    data = read_file(path, MAX_MODEL_BYTES)
    try:
        if data[4:8] == b"TFL3":
            from bitintent.tflite import TfliteModel

            return TfliteModel(data, str(path))
        if data[4:9] == b"\0\0\0\0{":
            return _load_bit(data, str(path))
    except KeyError as error:
        raise BitintentError(f"{path} is damaged: it lacks {error}") from error
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError, RecursionError) as error:
        raise BitintentError(f"{path} is damaged: {error}") from error
    raise BitintentError(f"{path} is not a bitintent model, or its start is damaged")


def _load_bit(data: bytes, name: str) -> Predictor:
    settings, tensors = unpack(data, name)
    if settings["model"] not in _KINDS:
        raise BitintentError(f"{name} is a {settings['model']!r} model: upgrade to a newer bitintent")
    module, kind = _KINDS[settings["model"]]
    return getattr(import_module(module), kind).restore(settings, tensors)
