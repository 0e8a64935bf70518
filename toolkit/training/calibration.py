"""Fits a model's confidence to its scores on held-back sentences. The prior rules where those are few."""

import numpy as np

from bitintent.models.head import Calibration
from bitintent.models.scoring import best_and_lead, logistic
from bitintent.training.task import OUTSIDE

_PRIOR_SENTENCES = 20
_MOST_TRUST = 0.6  # the scores of stray sentences vary less between tasks than those of right ones do
_SPREADS = 2.4  # of the right answers' best scores, from their mean down to the edge
_STRAY_SHARE = 0.2  # the weight of all out-of-scope sentences, against all right answers


def fit_calibration(scores: np.ndarray, labels: np.ndarray, prior: Calibration) -> Calibration:
    best, lead = best_and_lead(scores)
    right, inside = scores.argmax(axis=1) == labels, labels != OUTSIDE
    edge = _fit_edge(best[right], best[~inside], prior)
    # A sentence past the edge is already doubted, and should not be blamed on its lead as well.
    weights = logistic(prior.steepness * (best - edge)) * inside
    margin, bias = _fit_lead(lead, right, weights, prior)
    return Calibration(prior.steepness, round(edge, 4), round(margin, 3), round(bias, 3))


def _fit_edge(right: np.ndarray, strays: np.ndarray, prior: Calibration) -> float:
    """Just under nearly all right answers, and then, given strays, towards where it parts them from those."""
    edge = prior.edge
    if len(right) > 2:
        edge += _MOST_TRUST * _trust(right) * (max(right.mean() - _SPREADS * right.std(ddof=1), edge / 2) - edge)
    if len(right) and len(strays):
        edges = np.linspace(0, 1, 201)[:, None]
        lost, passed = (logistic(prior.steepness * gaps).mean(axis=1) for gaps in (edges - right, strays - edges))
        edge += _trust(strays) * (edges[np.argmin(lost + _STRAY_SHARE * passed), 0] - edge)
    return float(edge)


def _trust(sample: np.ndarray) -> float:
    return len(sample) / (len(sample) + _PRIOR_SENTENCES)


def _fit_lead(lead: np.ndarray, right: np.ndarray, weights: np.ndarray, prior: Calibration) -> list[float]:
    """Weighted logistic regression, drawn towards the prior."""
    inputs, centre = np.stack([lead, np.ones_like(lead)], axis=1), np.array([prior.margin, prior.bias])
    stiffness, fitted = np.diag([1 / (0.25 * prior.margin) ** 2, 1 / 0.4**2]), centre.copy()
    # The curvature never exceeds this, so every step lowers the loss (Böhning and Lindsay 1988).
    bound = np.linalg.inv(inputs.T * weights @ inputs / 4 + stiffness)
    for _ in range(300):
        fitted -= bound @ (inputs.T @ (weights * (logistic(inputs @ fitted) - right)) + stiffness @ (fitted - centre))
    return fitted.tolist()
