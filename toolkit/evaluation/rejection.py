"""How well a model's confidence tells right answers from wrong ones, and from sentences with no intent."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_BINS = 15
_SHOWN = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
# Confidences crowd near 1, so the thresholds that may be advised do too.
_ADVISABLE = (*(step / 100 for step in range(100)), 0.995, 0.998, 0.999, 0.9995, 0.9999, 1.0)


@dataclass(frozen=True)
class Operating:
    """What users get at one threshold. The three in-scope shares add up to 1."""

    threshold: float
    in_scope_accuracy: float  # answered with the right intent
    in_scope_rejected: float
    in_scope_wrong: float  # answered with another intent
    out_of_scope_recall: float | None  # the share of negatives that were refused, if there are any
    wrong_actions: float  # of all sentences: wrong intents, and negatives that got an intent


@dataclass(frozen=True)
class Rejection(Operating):
    """The figures at the model's threshold, and at others."""

    auroc: float | None  # None without negatives
    trade_off: list[Operating]
    max_wrong: float | None  # the share of wrong actions that the user allows
    advised: Operating | None  # at the lowest threshold that keeps to `max_wrong` without refusing every right answer

    @classmethod
    def of(
        cls,
        inside: np.ndarray,
        right: np.ndarray,
        outside: np.ndarray,
        threshold: float,
        own: np.ndarray | None = None,
        max_wrong: float | None = None,
    ) -> Self:
        """From the confidences of sentences with an intent (`inside`) and without (`outside`).

        `right` tells where the top intent is the label. `own` is as `accepted` takes it, for `inside` then `outside`.
        """
        confidences = np.concatenate([inside, outside])

        def at(general: float) -> Operating:
            answered, acted = np.split(accepted(confidences, general, own), [len(inside)])
            wrong = answered & ~right
            return Operating(
                threshold=general,
                in_scope_accuracy=float(np.mean(answered & right)),
                in_scope_rejected=float(np.mean(~answered)),
                in_scope_wrong=float(np.mean(wrong)),
                out_of_scope_recall=float(np.mean(~acted)) if len(acted) else None,
                wrong_actions=int(wrong.sum() + acted.sum()) / len(confidences),
            )

        advised = None
        if max_wrong is not None:
            useful = (point for point in map(at, _ADVISABLE) if point.in_scope_accuracy > 0)
            advised = next((point for point in useful if point.wrong_actions <= max_wrong), None)
        thresholds = {*_SHOWN, threshold, advised.threshold if advised else threshold}
        return cls(
            **vars(at(threshold)),
            auroc=auroc(inside, outside) if len(outside) else None,
            trade_off=list(map(at, sorted(thresholds))),
            max_wrong=max_wrong,
            advised=advised,
        )


def accepted(confidences: np.ndarray, threshold: float, own: np.ndarray | None = None) -> np.ndarray:
    """Which sentences get their top intent. Where `own` is not NaN, it takes the place of `threshold`."""
    least = np.full(len(confidences), threshold) if own is None else np.where(np.isnan(own), threshold, own)
    return confidences.astype(np.float32) >= least.astype(np.float32)  # as the kernel compares them


def auroc(inside: np.ndarray, outside: np.ndarray) -> float:
    """The chance that a value of `inside` exceeds one of `outside`, with ties as halves."""
    ordered = np.sort(outside)
    below = np.searchsorted(ordered, inside, "left") + np.searchsorted(ordered, inside, "right")
    return float(below.mean() / (2 * len(outside)))


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width (ECE)."""
    bins = np.minimum(confidences * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / len(right))
