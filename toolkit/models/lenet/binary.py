"""The binary networks as users hold them."""

from collections.abc import Callable

from bitintent.core.modelfile import expect
from bitintent.core.predictor import Text
from bitintent.models.kernel_model import KernelModel
from bitintent.models.lenet.encoder import NetEncoder


class BinaryNet(KernelModel[NetEncoder]):
    encoder_class = NetEncoder
    kernel = "bitintent.models.lenet.kernel"

    def image(self) -> bytes:
        expect(self.encoder.is_binary, "its weights are not binary")
        return self.encoder.image(self.head)

    def _speller(self) -> Callable[[Text], Text] | None:
        return self.encoder.ngrams.spell if self.encoder.ngrams.tokenizer.stored else None


class BinaryLenet(BinaryNet):
    kind = "binary-lenet"


class BinaryMlp(BinaryNet):
    kind = "binary-mlp"
