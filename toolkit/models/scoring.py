"""Answers from scores, in NumPy, for models that a compiled kernel does not run."""

from collections.abc import Iterable

import numpy as np

from bitintent.core.predictor import Prediction, Predictor, Text, as_batch
from bitintent.models.head import Calibration, Head

_CHUNK = 1024


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1. A row of zeros stays so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))


def cosines(head: Head, vectors: np.ndarray) -> np.ndarray:
    return (unit(vectors) @ head.prototypes.array().T.astype(np.float32)) / np.float32(head.norm)


def best_and_lead(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T.astype(np.float64)
    return best, best - second


def logistic(values: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(values / 2)) / 2


def confidences(scores: np.ndarray, calibration: Calibration) -> np.ndarray:
    (best, lead), (steepness, edge, margin, bias) = best_and_lead(scores), calibration
    return logistic(steepness * (best - edge)) * logistic(margin * lead + bias) * scores.any(axis=1)


class ScoringPredictor(Predictor):
    """A predictor that has only to give `scores` and a `calibration`."""

    calibration: Calibration

    def predict(self, text: Text, /) -> Prediction:
        return self.predict_many([text])[0]

    def predict_many(self, texts: Iterable[Text]) -> list[Prediction]:
        batch, answers = as_batch(texts), []
        for start in range(0, len(batch), _CHUNK):
            scores = self.scores(batch[start : start + _CHUNK])
            chances = confidences(scores, self.calibration)
            accepted = (chances >= self.threshold) & scores.any(axis=1)
            for best, chance, is_accepted in zip(scores.argmax(axis=1), chances.tolist(), accepted, strict=True):
                answers.append(Prediction(self.intents[best] if is_accepted else None, chance))
        return answers
