"""Rounds float rows to signs and a small weight, steering the error away from the prototypes.

A row has more bits than a task has directions that matter. Flipping bits one at a time, while that lowers
the error as the prototypes weigh it, wins back most of what plain signs lose.
"""

import numpy as np

from bitintent.models.hd.buckets import pack_rows
from bitintent.models.hd.spec import MAX_WEIGHT
from bitintent.training.calling import empty_matrix, run

_EMPHASIS = 10.0  # of the prototypes' directions in all, against all directions alike
_CLIPPED = 0.005  # the share of rows too long for the largest weight, which leaves finer steps for the short
_CHUNK = 512  # rows that stay in the cache


def root_mean_squares(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows) / rows.shape[1])


def choose_step(sizes: np.ndarray) -> float:
    """What a weight of 1 stands for, among rows whose root mean squares are `sizes`."""
    return float(np.quantile(sizes, 1 - _CLIPPED)) / MAX_WEIGHT


class Binarizer:
    """Rounds a row to about `step * weight * signs`.

    The signs are a local minimum of eᵀ M e, where e is the row's error and M is `_metric(prototypes)`.
    """

    def __init__(self, prototypes: np.ndarray, step: float = 1.0) -> None:
        metric = _metric(prototypes)
        self._step = np.float32(step)
        self._diagonal = metric.diagonal().copy()
        self._couplings = np.subtract(metric, np.diag(self._diagonal), out=empty_matrix(*metric.shape))

    def binarize(self, rows: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The packed signs and the weights of the float32 `rows[chosen]`."""
        dim = rows.shape[1]
        bits = np.empty((len(chosen), dim // 8), np.uint8)
        weights = np.empty(len(chosen), np.uint16)
        all_signs = empty_matrix(_CHUNK, dim)
        all_pulls = empty_matrix(_CHUNK, dim)
        for start in range(0, len(chosen), _CHUNK):
            part = slice(start, start + _CHUNK)
            wanted = rows[chosen[part]]
            weights[part] = np.clip(np.rint(root_mean_squares(wanted) / self._step), 1, MAX_WEIGHT)
            wanted *= (1 / (self._step * weights[part]))[:, None]
            signs = np.copysign(np.float32(1), wanted, out=all_signs[: len(wanted)])
            # A sign should agree with its pull: its own wanted value, and the others' error that it can cancel.
            pulls = np.matmul(wanted - signs, self._couplings, out=all_pulls[: len(wanted)])
            pulls += wanted * self._diagonal
            run("flip_signs", signs, pulls, len(signs), dim, self._couplings)
            bits[part] = pack_rows(signs)
        return bits, weights


def _metric(prototypes: np.ndarray) -> np.ndarray:
    """The identity, plus the square root of the prototypes' covariance.

    The root is taken because the lesser directions are those that separate the most similar intents.
    """
    dim = prototypes.shape[1]
    _, spreads, directions = np.linalg.svd(prototypes - prototypes.mean(axis=0), full_matrices=False)
    shares = _EMPHASIS * dim * spreads / (spreads.sum() + 1e-9)
    return (np.eye(dim) + directions.T * shares @ directions).astype(np.float32)
