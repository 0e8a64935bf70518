"""The binary networks as users hold them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from bitintent.lenet.encoder import NetEncoder
from bitintent.machine.model import KernelModel
from bitintent.modelfile import expect
from bitintent.predictor import Prediction, Text, as_batch

if TYPE_CHECKING:
    import numpy as np


class BinaryNet(KernelModel[NetEncoder]):
    encoder_class = NetEncoder
    kernel = "bitintent.lenet.kernel"

    def image(self) -> bytes:
        expect(self.encoder.is_binary, "its weights are not binary")
        return self.encoder.image(self.head)

    def predict(self, text: Text, /) -> Prediction:
        return self._runner.predict(self.encoder.ngrams.spell(text))

    def predict_many(self, texts: Iterable[Text]) -> list[Prediction]:
        return super().predict_many(map(self.encoder.ngrams.spell, as_batch(texts)))

    def scores(self, texts: Iterable[Text]) -> "np.ndarray":
        return super().scores(map(self.encoder.ngrams.spell, as_batch(texts)))


class BinaryLenet(BinaryNet):
    kind = "binary-lenet"


class BinaryMlp(BinaryNet):
    kind = "binary-mlp"
