"""How well a model's confidence tells right answers from wrong ones, and from sentences with no intent."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_BINS = 15
_THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


@dataclass(frozen=True)
class Operating:
    threshold: float
    in_scope_accuracy: float  # a rejected sentence counts as wrong
    in_scope_rejected: float
    out_of_scope_recall: float | None


@dataclass(frozen=True)
class Rejection(Operating):
    """At the model's own threshold. What needs out-of-scope sentences is None without them."""

    auroc: float | None
    trade_off: list[Operating]

    @classmethod
    def of(cls, inside: np.ndarray, right: np.ndarray, outside: np.ndarray, threshold: float) -> Self:
        """From the confidences of sentences with an intent and without. A text with no words has exactly 0."""

        def at(least: float) -> Operating:
            kept, strays = ((confidences >= least) & (confidences > 0) for confidences in (inside, outside))
            recall = float(1 - strays.mean()) if len(strays) else None
            return Operating(least, float(np.mean(kept & right)), float(1 - kept.mean()), recall)

        area = auroc(inside, outside) if len(outside) else None
        return cls(**vars(at(threshold)), auroc=area, trade_off=list(map(at, sorted({*_THRESHOLDS, threshold}))))


def auroc(inside: np.ndarray, outside: np.ndarray) -> float:
    """The chance that a value of `inside` exceeds one of `outside`, with ties as halves."""
    ordered = np.sort(outside)
    below = np.searchsorted(ordered, inside, "left") + np.searchsorted(ordered, inside, "right")
    return float(below.mean() / (2 * len(outside)))


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width (ECE)."""
    bins = np.minimum(confidences * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / len(right))
