"""Ranks and explains for a `.tflite`, whose graph gives every score but only one confidence."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from bitintent.core.modelfile import Tensor
from bitintent.core.predictor import Text, as_batch
from bitintent.loading.exported_graph import Output
from bitintent.models.judge import Judge
from bitintent.models.judged import Words, list_words
from bitintent.models.scoring import ScoringPredictor
from bitintent.text.fold.table import FoldTable

_VETOED = 1e-20  # a confidence under this shows that the graph vetoed the sentence, as it does for a decoy


class Ranker(ScoringPredictor):
    def __init__(
        self,
        card: dict[str, Any],
        tensors: dict[str, Tensor],
        run: Callable[[Text], Output],
        spell: Callable[[Text, int], Text],
    ) -> None:
        """`run` runs the graph on a text, and `spell` is its tokenizer."""
        self._card = card
        self._run = run
        self._spell = spell
        self._fold = FoldTable.restore(card, tensors)
        self.judge = Judge.restore(card, tensors)
        self.intents = self.judge.intents
        self.threshold = self.judge.threshold

    def scores(self, texts: Iterable[Text]) -> np.ndarray:
        return self._score(as_batch(texts))[0]

    def words(self, texts: Sequence[Text]) -> Words:
        return list_words(self._fold, [self._spell(text, self._fold.max_bytes) for text in texts])

    def describe(self) -> dict[str, Any]:
        return self._card

    def _score(self, texts: Sequence[Text]) -> tuple[np.ndarray, np.ndarray]:
        outputs = list(map(self._run, texts))
        return np.array([each.scores for each in outputs]), np.array([each.confidence < _VETOED for each in outputs])
