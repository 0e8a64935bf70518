"""Answers from a probability for each label, as users' own models give them."""

from collections.abc import Iterable

import numpy as np

from bitintent.core.predictor import Prediction, Predictor, Text

_ROUNDING = 0.02  # how far from 1 the sum of quantized probabilities may be


class ProbabilityPredictor(Predictor):
    """Its `scores` are probabilities, and its confidence is the highest of them."""

    def predict(self, text: Text, /) -> Prediction:
        return self.predict_many([text])[0]

    def predict_many(self, texts: Iterable[Text]) -> list[Prediction]:
        answers = []
        for row in self.scores(texts):
            intent = self.intents[row.argmax()]
            confidence = min(float(row.max()), 1.0)
            is_accepted = row.any() and confidence >= self.threshold_of(intent)
            answers.append(Prediction(intent if is_accepted else None, confidence))
        return answers


def are_probabilities(outputs: np.ndarray) -> bool:
    """Whether a network's outputs, as [example, label], have been through a softmax already."""
    return bool(outputs.min() >= 0 and np.abs(outputs.sum(axis=1) - 1).max() < _ROUNDING)


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
