"""Ranks and explains for a `.tflite`, whose graph gives every score but only one confidence."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from bitintent.core.modelfile import Tensor
from bitintent.core.predictor import Text, as_batch
from bitintent.loading.card import Export
from bitintent.loading.exported_graph import Output
from bitintent.models.judge import Judge
from bitintent.models.judged import Words, list_words
from bitintent.models.scoring import ScoringPredictor
from bitintent.text.fold.table import FoldTable

# The names of two tensors inside the graph. The entries are transposed there.
ENTRIES, SURPLUS = "verifier_entries", "surplus"
_VETOED = 1e-20  # a confidence under this shows that the graph vetoed the sentence, as it does for a decoy


class Ranker(ScoringPredictor):
    def __init__(
        self,
        export: Export,
        run: Callable[[Text], Output],
        inside: Callable[[Text, str], np.ndarray | None],
        spell: Callable[[Text, int], Text],
    ) -> None:
        """`run` runs the graph on a text, `inside` gives a tensor of it by name, and `spell` is its tokenizer."""
        self._card = export.card | {"intents": export.intents}
        self._run = run
        self._inside = inside
        self._spell = spell
        tensors = export.tensors()
        if (entries := inside("", ENTRIES)) is not None:
            tensors[ENTRIES] = Tensor.of(entries.T)
        self._fold = FoldTable.restore(self._card, tensors)
        self.judge = Judge.restore(self._card, tensors)
        self.intents = self.judge.intents
        self.threshold = self.judge.threshold

    def scores(self, texts: Iterable[Text]) -> np.ndarray:
        return self._score(as_batch(texts))[0]

    def words(self, texts: Sequence[Text]) -> Words:
        return list_words(self._fold, [self._spell(text, self._fold.max_bytes) for text in texts])

    def describe(self) -> dict[str, Any]:
        return self._card

    def _surplus(self, text: Text) -> float:
        surplus = self._inside(text, SURPLUS)
        return 0.0 if surplus is None else surplus.item()

    def _score(self, texts: Sequence[Text]) -> tuple[np.ndarray, np.ndarray]:
        outputs = list(map(self._run, texts))
        return np.array([each.scores for each in outputs]), np.array([each.confidence < _VETOED for each in outputs])
