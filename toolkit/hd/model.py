"""The `hd` model as users hold it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from bitintent.hd.encoder import Encoder, build_image
from bitintent.head import Head
from bitintent.machine.runner import Runner
from bitintent.model import Layer, Model
from bitintent.modelfile import Tensor
from bitintent.predictor import Prediction, Text

if TYPE_CHECKING:
    import numpy as np

KERNEL = "bitintent.hd.kernel"


class HdModel(Model):
    kind = "hd"

    def __init__(self, encoder: Encoder, head: Head, training: dict[str, Any]) -> None:
        self.encoder, self.head, self.training = encoder, head, training
        self.intents, self.max_bytes = head.intents, encoder.max_bytes
        self._set_threshold(head.threshold)

    def _set_threshold(self, value: float) -> None:
        self._threshold, self.head = value, replace(self.head, threshold=value)
        self._runner = Runner(KERNEL, build_image(self.encoder, self.head), self.intents)
        vars(self)["predict"] = self._runner.predict  # spares each call the method's Python frame

    def predict(self, text: Text, /) -> Prediction:
        return self._runner.predict(text)

    def predict_many(self, texts: Iterable[Text]) -> list[Prediction]:
        return self._runner.predict_many(texts)

    def scores(self, texts: Iterable[Text]) -> "np.ndarray":
        return self._runner.scores(texts)

    def layers(self) -> list[Layer]:
        encoder = self.encoder
        return [
            Layer("fold table", encoder.blocks.shape, 32, len(encoder.pages.data) + len(encoder.blocks.data)),
            Layer("token rows", (encoder.rows.shape[0], encoder.dim), 1, len(encoder.rows.data)),
            Layer.of("row weights", encoder.weights),
            Layer.of("prototypes", self.head.prototypes),
        ]

    def parts(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        return self.head.settings(), self.encoder.tensors() | {"prototypes": self.head.prototypes}

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> Self:
        head = Head.restore(settings, tensors.pop("prototypes"))
        return cls(Encoder(**tensors, max_bytes=settings["max_bytes"]), head, settings["training"])
