"""An export whose graph holds the whole head, as a `Predictor`."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from bitintent.core.predictor import Prediction, Predictor, Text, as_batch


class Output(NamedTuple):
    scores: np.ndarray
    intent: int  # by the thresholds that the graph was exported with. -1 is none
    confidence: float


class ExportedGraph(Predictor):
    def __init__(self, intents: tuple[str, ...], card: dict[str, Any], describe: Callable[[], dict[str, Any]]) -> None:
        self.intents = intents
        self._describe = describe
        self.threshold = card["threshold"]
        self.thresholds = card.get("thresholds", {})
        self._is_as_exported = True

    @abstractmethod
    def _run(self, text: Text) -> Output: ...

    def _run_many(self, texts: Iterable[Text]) -> Iterable[Output]:
        return map(self._run, as_batch(texts))

    def predict(self, text: Text, /) -> Prediction:
        return self._answer(self._run(text))

    def predict_many(self, texts: Iterable[Text]) -> list[Prediction]:
        return list(map(self._answer, self._run_many(texts)))

    def scores(self, texts: Iterable[Text]) -> np.ndarray:
        rows = [output.scores for output in self._run_many(texts)]
        return np.array(rows, np.float32).reshape(-1, len(self.intents))

    def describe(self) -> dict[str, Any]:
        return self._describe() | {"threshold": self.threshold, "thresholds": dict(self.thresholds)}

    def _set_thresholds(self, threshold: float, thresholds: Mapping[str, float]) -> None:
        super()._set_thresholds(threshold, thresholds)
        self._is_as_exported = False

    def _answer(self, output: Output) -> Prediction:
        scores, number, confidence = output
        if self._is_as_exported:
            return Prediction(self.intents[number] if number >= 0 else None, confidence)
        top = self.intents[scores.argmax()]
        return Prediction(top if scores.any() and confidence >= self.threshold_of(top) else None, confidence)
