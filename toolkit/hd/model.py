"""The `hd` model as users hold it."""

from typing import TYPE_CHECKING, Self

from bitintent.hd.encoder import HdEncoder
from bitintent.machine.model import KernelModel

if TYPE_CHECKING:
    from bitintent.examples import Data


class HdModel(KernelModel[HdEncoder]):
    kind = "hd"
    encoder_class = HdEncoder
    kernel = "bitintent.hd.kernel"

    def image(self) -> bytes:
        return self.encoder.image(self.head)

    def teach(self, data: "Data") -> Self:
        from bitintent.hd.teaching import add_lesson
        from bitintent.options import Options
        from bitintent.task import read_task

        task = read_task(data, Options(max_bytes=self.encoder.fold.max_bytes), least_intents=1)
        self.encoder, self.head = add_lesson(self.encoder, self.head, task)
        self.intents, self.training = (
            self.head.intents,
            self.training | {"taught": self.training.get("taught", 0) + task.examples},
        )
        self._set_threshold(self.threshold)
        return self
