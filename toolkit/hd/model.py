"""The `hd` model as users hold it."""

from typing import Any

from bitintent.hd.encoder import HdEncoder
from bitintent.head import Head
from bitintent.machine.model import KernelModel


class HdModel(KernelModel[HdEncoder]):
    kind = "hd"
    encoder_class = HdEncoder
    kernel = "bitintent.hd.kernel"

    def image(self) -> bytes:
        return self.encoder.image(self.head)

    def _learn(self, task: Any) -> tuple[HdEncoder, Head]:
        from bitintent.hd.teaching import add_lesson

        return add_lesson(self.encoder, self.head, task)
