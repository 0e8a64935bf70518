"""Lets what scores a text model score a network that takes arrays, by giving each prepared example a name as text."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath
from bitintent.core.predictor import Predictor, Text, as_batch
from bitintent.data.dataset import Dataset, Row
from bitintent.data.prepared import read_prepared
from bitintent.loading.networks import open_network
from bitintent.loading.probabilities import ProbabilityPredictor, are_probabilities, softmax


def replay_prepared(model: Predictor | StrPath, data: StrPath) -> tuple[Predictor, Dataset]:
    """Run a network on the examples of an `.npz` file, and give its answers and their labels as `evaluate` takes them.

    Args:
        model: A Keras, TFLite, LCE or ONNX file.
        data: What `read_prepared` reads, with labels.

    Returns:
        A predictor that repeats the network's answers, and the labelled rows "example 0", "example 1" and so on.

    Example:
        >>> evaluate(*replay_prepared("own.tflite", "test.npz")).macro_f1
    """
    if isinstance(model, Predictor):
        raise BitintentError(f"{data} holds prepared inputs, and this model takes text: give it sentences")
    prepared = read_prepared(data)
    if not prepared.labels:
        raise BitintentError(f"{data} has no labels: save them in it as 'labels'")
    network = open_network(model)
    classes, scores = network.class_scores(network.run_all(prepared), prepared)
    rows = [Row(str(data), f"example {number}", label) for number, label in enumerate(prepared.labels)]
    probabilities = scores if are_probabilities(scores) else softmax(scores)
    return _Replay(classes, {row.text: own for row, own in zip(rows, probabilities, strict=True)}), Dataset(rows)


class _Replay(ProbabilityPredictor):
    def __init__(self, classes: Sequence[str], probabilities: dict[Text, np.ndarray]) -> None:
        self.intents = tuple(classes)
        self.threshold = 0
        self._probabilities = probabilities

    def scores(self, texts: Iterable[Text]) -> np.ndarray:
        batch = as_batch(texts)
        if not all(text in self._probabilities for text in batch):
            raise BitintentError("a network that takes prepared inputs cannot be asked about sentences")
        return np.array([self._probabilities[text] for text in batch], np.float32)

    def describe(self) -> dict[str, Any]:
        return {"model": "network", "intents": self.intents, "threshold": self.threshold}
