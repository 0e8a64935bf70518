"""Rounds float rows to signs and a small weight, steering the error away from the prototypes.

A row has more bits than a task has directions that matter. Flipping bits one at a time, while that lowers
the error as the prototypes weigh it, wins back most of what plain signs lose.
"""

import numpy as np

from bitintent.models.hd.spec import MAX_WEIGHT

_EMPHASIS = 10.0  # of the prototypes' directions in all, against all directions alike
_CLIPPED = 0.005  # the share of rows too long for the largest weight, which leaves finer steps for the short
_SWEEPS = 3
_STRIDE = 16  # dimensions whose slopes are worked out together
_CHUNK = 2048  # rows that stay in the cache


def weigh(rows: np.ndarray) -> tuple[np.ndarray, float]:
    """Each row's weight, and what a weight of 1 stands for."""
    sizes = np.sqrt(np.einsum("ij,ij->i", rows, rows) / rows.shape[1])
    step = float(np.quantile(sizes, 1 - _CLIPPED)) / MAX_WEIGHT
    return np.clip(np.rint(sizes / step), 1, MAX_WEIGHT), step


def binarize(rows: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    """Rows whose values differ only in sign."""
    weights, step = weigh(rows)
    sizes = (weights * step)[:, None]
    # The square root of the prototypes' covariance, since its lesser directions part the intents that are most alike.
    _, spreads, directions = np.linalg.svd(prototypes - prototypes.mean(axis=0), full_matrices=False)
    shares = _EMPHASIS * rows.shape[1] * spreads / (spreads.sum() + 1e-9)
    metric = np.eye(rows.shape[1], dtype=np.float32) + directions.T * shares @ directions
    wanted = rows / sizes
    return sizes * np.concatenate(
        [_descend(wanted[start : start + _CHUNK].T, metric).T for start in range(0, len(rows), _CHUNK)]
    )


def _descend(wanted: np.ndarray, metric: np.ndarray) -> np.ndarray:
    """Signs [dim, row] at a local minimum, or near one, of (signs - wanted)ᵀ metric (signs - wanted)."""
    wanted = np.ascontiguousarray(wanted)
    signs, goal = np.copysign(np.float32(1), wanted), metric @ wanted
    others = metric - np.diag(np.diag(metric))
    for start in list(range(0, len(metric), _STRIDE)) * _SWEEPS:
        part = slice(start, start + _STRIDE)
        pulls = goal[part] - others[part] @ signs + others[part, part] @ signs[part]
        for dimension in range(start, start + _STRIDE):
            np.copysign(
                np.float32(1), pulls[dimension - start] - others[dimension, part] @ signs[part], out=signs[dimension]
            )
    return signs
