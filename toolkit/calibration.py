"""Fits the map from a model's two best scores to the chance that its top intent is right."""

import numpy as np

from bitintent.head import Calibration
from bitintent.scoring import evidence


def fit_calibration(scores: np.ndarray, labels: np.ndarray, prior: Calibration) -> Calibration:
    """Logistic regression on held-back sentences, drawn towards `prior`, which rules when they are few."""
    inputs = evidence(scores)
    right = scores.argmax(axis=1) == labels
    centre = np.array(prior, np.float64)
    stiffness = np.diag(1 / (0.2 * np.maximum(np.abs(centre), 2)) ** 2)
    weights = centre.copy()
    # The curvature never exceeds this, so every step lowers the loss (Böhning and Lindsay 1988).
    bound = np.linalg.inv(inputs.T @ inputs / 4 + stiffness)
    for _ in range(200):
        chances = (1 + np.tanh(inputs @ weights / 2)) / 2
        weights -= bound @ (inputs.T @ (chances - right) + stiffness @ (weights - centre))
    return Calibration(*weights.round(3).tolist())
