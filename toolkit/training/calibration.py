"""Fits a model's confidence to its answers on held-back sentences. The prior rules where those are few."""

import math

import numpy as np

from bitintent.models.judge import THRESHOLD, Calibration
from bitintent.models.scoring import best_and_lead, logistic
from bitintent.training.task import OUTSIDE

_PRIOR_SENTENCES = 20
_MOST_TRUST = 0.6  # the scores of stray sentences vary less between tasks than those of right ones do
_SPREADS = 2.4  # of the right answers' best scores, from their mean down to the edge
_STRAY_SHARE = 0.2  # the weight of all out-of-scope sentences, against all right answers
_OUTWEIGHS = 3  # an intent counts for at most this many times the median intent's sentences
# The share of right answers that the verifier may refuse, by the examples that an intent has. A few examples are
# written to differ from each other, so one that is held back is stranger than most real requests.
_EXAMPLES, _REFUSALS = (10, 50), (0.2, 0.05)
_MOST_LENIENCY = 4.0  # more would let negated commands through
_LENIENCIES = (0.6, -0.6)  # the least, at those numbers of examples. They were chosen on validation data
_DEVIATIONS = 2.0  # by which a sample's refusals may exceed that share by chance


def fit_calibration(scores: np.ndarray, labels: np.ndarray, prior: Calibration) -> Calibration:
    """The calibration of the head's two logits, from the held-back sentences' `scores`."""
    best, lead = best_and_lead(scores)
    right = scores.argmax(axis=1) == labels
    inside = labels != OUTSIDE
    edge = _fit_edge(best[right & even_sample(labels)], best[~inside], prior)
    # A sentence past the edge is already doubted, and should not be blamed on its lead as well.
    weights = logistic(prior.steepness * (best - edge)) * inside
    margin, bias = _fit_lead(lead, right, weights, prior)
    return Calibration(prior.steepness, round(edge, 4), round(margin, 3), round(bias, 3))


def fit_leniency(scores: np.ndarray, confidences: np.ndarray, calibration: Calibration, examples: float) -> float:
    """What to add to the verifier's output, so that it refuses no more right answers than it should.

    `scores` and `confidences` are those of held-back sentences that got the right top intent, and `examples` is how
    many a typical intent has.
    """
    lead_chances = logistic(calibration.margin * best_and_lead(scores)[1] + calibration.bias)
    could_pass = lead_chances > THRESHOLD
    lead_chances = lead_chances[could_pass]
    shortfalls = np.sort(_logit(THRESHOLD / lead_chances) - _logit(confidences[could_pass] / lead_chances))[::-1]
    expected = len(shortfalls) * float(np.interp(math.log(examples), np.log(_EXAMPLES), _REFUSALS))
    allowed = math.ceil(expected + _DEVIATIONS * math.sqrt(expected))
    least = float(np.interp(math.log(examples), np.log(_EXAMPLES), _LENIENCIES))
    needed = float(shortfalls[allowed]) + 0.01 if allowed < len(shortfalls) else least
    return round(min(max(needed, least), _MOST_LENIENCY), 2)


def even_sample(labels: np.ndarray) -> np.ndarray:
    """A flag for each sentence, which leaves out enough of a very large intent's that it cannot speak for all."""
    counts = np.bincount(labels - OUTSIDE)
    typical = np.median(counts[1:]) if len(counts) > 1 else 0
    strides = np.ceil(counts / (_OUTWEIGHS * max(typical, 1))).clip(min=1).astype(int)
    order = np.argsort(labels, kind="stable")
    places = np.empty(len(labels), int)
    places[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return places % strides[labels - OUTSIDE] == 0


def _logit(chances: np.ndarray) -> np.ndarray:
    chances = chances.clip(1e-12, 1 - 1e-6)
    return np.log(chances / (1 - chances))


def _fit_edge(right: np.ndarray, strays: np.ndarray, prior: Calibration) -> float:
    """A score just under nearly all right answers'. Given strays, it moves towards the score that parts the two."""
    edge = prior.edge
    if len(right) > 2:
        edge += _MOST_TRUST * _trust(right) * (max(right.mean() - _SPREADS * right.std(ddof=1), edge / 2) - edge)
    if len(right) and len(strays):
        edges = np.linspace(0, 1, 201)[:, None]
        lost = logistic(prior.steepness * (edges - right)).mean(axis=1)
        passed = logistic(prior.steepness * (strays - edges)).mean(axis=1)
        edge += _trust(strays) * (edges[np.argmin(lost + _STRAY_SHARE * passed), 0] - edge)
    return float(edge)


def _trust(sample: np.ndarray) -> float:
    return len(sample) / (len(sample) + _PRIOR_SENTENCES)


def _fit_lead(lead: np.ndarray, right: np.ndarray, weights: np.ndarray, prior: Calibration) -> list[float]:
    """Weighted logistic regression, drawn towards the prior."""
    inputs = np.stack([lead, np.ones_like(lead)], axis=1)
    centre = np.array([prior.margin, prior.bias])
    stiffness = np.diag([1 / (0.25 * prior.margin) ** 2, 1 / 0.4**2])
    fitted = centre.copy()
    # The curvature never exceeds this, so every step lowers the loss (Böhning and Lindsay 1988).
    bound = np.linalg.inv(inputs.T * weights @ inputs / 4 + stiffness)
    for _ in range(300):
        fitted -= bound @ (inputs.T @ (weights * (logistic(inputs @ fitted) - right)) + stiffness @ (fitted - centre))
    return fitted.tolist()
