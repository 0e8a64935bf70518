"""The `hd` model as users hold it."""

from bitintent.hd.encoder import HdEncoder
from bitintent.machine.model import KernelModel


class HdModel(KernelModel[HdEncoder]):
    kind = "hd"
    encoder_class = HdEncoder
    kernel = "bitintent.hd.kernel"

    def image(self) -> bytes:
        return self.encoder.image(self.head)
