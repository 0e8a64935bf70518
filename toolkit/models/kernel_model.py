"""A model that a compiled kernel runs."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar

from bitintent.core.predictor import Prediction, Text, as_batch
from bitintent.core.ranking import Ranked
from bitintent.jit.runner import Runner
from bitintent.models.head import Head
from bitintent.models.judged import Words, list_words
from bitintent.models.model import E, Model

if TYPE_CHECKING:
    import numpy as np

    from bitintent.jit.builtin import Loaded


class KernelModel(Model[E]):
    kernel: ClassVar[str]  # the module, which has a `classify` and its `entry_points`

    @abstractmethod
    def image(self) -> bytes:
        """The whole model, as the kernel reads it."""

    def _adopt(self, encoder: E, head: Head) -> None:
        super()._adopt(encoder, head)
        self._spell = self._speller()
        if "_runner" in vars(self):
            self._runner.load(self.image(), self.intents)
            return
        self._runner: Runner = Runner(self.kernel, self.image(), self.intents, owner=self)
        if not self._spell:
            vars(self)["predict"] = self._runner.predict  # spares each call the method's Python frame

    def _speller(self) -> Callable[[Text], Text] | None:
        """What must prepare a text for the kernel, if anything."""
        return None

    def _compiled_classifier(self) -> "tuple[int, Loaded] | None":
        return None if self._spell else (self._runner.entry_points["classify_spans"], self._runner.loaded)

    def predict(self, text: Text, /) -> Prediction:
        return self._runner.predict(self._spell(text) if self._spell else text)

    def predict_many(self, texts: Iterable[Text]) -> list[Prediction]:
        return self._runner.predict_many(self._spelled(texts))

    def scores(self, texts: Iterable[Text]) -> "np.ndarray":
        return self._runner.scores(self._spelled(texts))

    def rank(self, text: Text, /, top: int = 3, among: Iterable[str] | None = None) -> list[Ranked]:
        return self._runner.rank(self._spell(text) if self._spell else text, top, among)

    def words(self, texts: Sequence[Text]) -> Words:
        return list_words(self.encoder.fold, list(self._spelled(texts)))  # type: ignore[attr-defined]

    def _spelled(self, texts: Iterable[Text]) -> Iterable[Text]:
        return map(self._spell, as_batch(texts)) if self._spell else texts
