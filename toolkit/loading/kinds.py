"""The kinds of model, and what each can do. A new kind is a folder in `models`, one in `training`, and a line here."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from bitintent.models.model import Model


class Kind(NamedTuple):
    family: str  # the folder in `models` that runs it, and the one in `training` whose `trainer.train` makes it
    model_class: str  # as `module.Class`, within that folder of `models`
    options: tuple[str, ...]  # the training options that not every kind takes
    exports: tuple[str, ...]  # the formats that it can be written in

    @property
    def runs_on_kernel(self) -> bool:
        return "native" in self.exports


_HD_OPTIONS = ("teacher", "unlabelled", "base", "max_size", "dim", "max_bytes", "out_of_scope")
_NETWORK_OPTIONS = ("tokenizer", "preset", "dim", "max_bytes")
_BINARY_EXPORTS = ("tflite", "mediapipe", "native", "lce")

KINDS = {
    "hd": Kind("hd", "model.HdModel", _HD_OPTIONS, ("tflite", "mediapipe", "native")),
    "binary-lenet": Kind("lenet", "binary.BinaryLenet", _NETWORK_OPTIONS, _BINARY_EXPORTS),
    "text-lenet": Kind("lenet", "floating.TextLenet", _NETWORK_OPTIONS, ("tflite", "mediapipe")),
    "binary-mlp": Kind("lenet", "binary.BinaryMlp", _NETWORK_OPTIONS, _BINARY_EXPORTS),
    "encoder": Kind("encoder", "model.EncoderModel", ("encoder", "out_of_scope"), ("onnx",)),
}


def model_class(kind: str) -> type["Model"]:
    """The class of a kind of model. It is imported only now, since some bring a runtime with them."""
    module, name = KINDS[kind].model_class.split(".")
    return getattr(import_module(f"bitintent.models.{KINDS[kind].family}.{module}"), name)
