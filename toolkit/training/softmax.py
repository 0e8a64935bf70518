"""Softmax regression on cosines, which fits the prototypes of `hd` and `encoder` models, and of lessons."""

import numpy as np

from bitintent.training.calling import empty_matrix, run
from bitintent.training.task import OUTSIDE_COSINE

# What a sentence with no intent counts for. More would also lower the scores of the intent that it resembles.
_OUTSIDE_WEIGHT = 0.2


class Softmax:
    """Turns prototypes so as to lower the cross-entropy of `softmax(sharpness * cosines)`. Each keeps its length.

    A sentence labelled OUTSIDE pushes away the prototypes to which its cosine is near or above OUTSIDE_COSINE.

    Args:
        prototypes: where they start, as [intent, dim].
        sharpness: what turns cosines into logits.
        rates: how far each prototype moves, against the others. By default all move alike.
    """

    def __init__(self, prototypes: np.ndarray, sharpness: float, rates: np.ndarray | None = None) -> None:
        self.prototypes = empty_matrix(*prototypes.shape)
        self.prototypes[:] = prototypes
        self._sharpness = float(sharpness)
        self._rates = np.ones(len(prototypes), np.float32) if rates is None else rates.astype(np.float32)
        self._slopes = empty_matrix(*prototypes.shape)

    def step(self, vectors: np.ndarray, labels: np.ndarray, rate: float) -> np.ndarray:
        """Learn from a batch of unit `vectors`, with a step whose root mean square is `rate`.

        Gives the gradient of the loss with respect to `vectors`.
        """
        intents, dim = self.prototypes.shape
        vectors = np.ascontiguousarray(vectors, np.float32)
        labels = np.ascontiguousarray(labels, np.int32)
        scores = vectors @ self.prototypes.T
        to_vectors = empty_matrix(*vectors.shape)
        inputs = (vectors, labels, len(vectors), self.prototypes, intents, dim, self._sharpness)
        run("softmax_slopes", *inputs, OUTSIDE_COSINE, _OUTSIDE_WEIGHT, scores, to_vectors, self._slopes)
        run("turn_prototypes", self.prototypes, self._slopes, intents, dim, self._rates, float(rate))
        return to_vectors
