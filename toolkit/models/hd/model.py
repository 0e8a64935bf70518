"""The `hd` model as users hold it."""

from bitintent.models.hd.encoder import HdEncoder
from bitintent.models.kernel_model import KernelModel


class HdModel(KernelModel[HdEncoder]):
    kind = "hd"
    encoder_class = HdEncoder
    kernel = "bitintent.models.hd.kernel"

    def image(self) -> bytes:
        return self.encoder.image(self.head)
