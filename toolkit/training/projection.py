"""The geometry of a task: which directions matter, where its prototypes lie, and what a teacher adds."""

import numpy as np

from bitintent.models.scoring import unit
from bitintent.training.calling import run
from bitintent.training.prototypes import class_means
from bitintent.training.task import OUTSIDE, by_label

_CENTRING = 0.6  # of the direction that all of a task's sentences share, and on which bits would be wasted
_SAMPLE = 5000
_MOST, _LEAST_EACH = 4000, 30  # sentences that show a task's geometry: in all, and of each intent


def normalize(vectors: np.ndarray) -> np.ndarray:
    """Scale each float32 row to length 1 in place, with none of the copies that `unit` makes."""
    run("normalize", vectors, *vectors.shape, np.empty(len(vectors), np.float32))
    return vectors


def sample(labels: np.ndarray, seed: int) -> np.ndarray:
    """The numbers of enough sentences of each intent to show the task's geometry."""
    random = np.random.default_rng(seed)
    intents = by_label(labels - OUTSIDE)[1:]
    most = max(_LEAST_EACH, _MOST // len(intents))
    return np.concatenate([random.permutation(members)[:most] for members in intents])


def discriminants(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A direction for each intent, by linear discriminant analysis with a covariance shrunk halfway to a sphere."""
    means = class_means(vectors, labels)
    residuals = vectors - means[labels]
    covariance = residuals.T @ residuals / len(vectors)
    sphere = np.eye(len(covariance), dtype=np.float32) * (np.trace(covariance) / len(covariance) + 1e-4)
    return unit(np.linalg.solve(covariance + sphere, (means - means.mean(axis=0)).T).T.astype(np.float32))


def projection(vectors: np.ndarray, labels: np.ndarray, dim: int, seed: int) -> np.ndarray:
    """A map to `dim` dimensions that damps what the sentences share, and keeps most of what separates the intents."""
    centre = unit(vectors.mean(axis=0))
    size = vectors.shape[1]
    matrix = np.eye(size, dtype=np.float32) - _CENTRING * np.outer(centre, centre)
    if dim < size:
        centred = vectors @ matrix
        means = class_means(centred, labels)
        spread = centred.T @ centred / len(centred) + 2 * means.T @ means / len(means)
        matrix = matrix @ np.linalg.eigh(spread)[1][:, -dim:]
    if dim != size:
        matrix = matrix @ rotation(dim, seed)[: matrix.shape[1]].astype(np.float32)
    return (matrix / np.linalg.norm(vectors @ matrix, axis=1).mean()).astype(np.float32)


def rotation(dim: int, seed: int) -> np.ndarray:
    """A random rotation. It spreads the variance evenly, so that every bit carries as much."""
    return np.linalg.qr(np.random.default_rng(seed).standard_normal((dim, dim)))[0]


def blend(taught: np.ndarray, own: np.ndarray, labels: np.ndarray, foreign: float) -> tuple[np.ndarray, float]:
    """The vectors to learn from, and the teacher's share in them.

    The teacher's vectors are turned to lie nearest to the table's own (orthogonal Procrustes). Its share falls
    to nothing where it ranks the right intent worse than those do, as in a language that it does not know. As
    `foreign` goes from 0 to 1 the table knows the language less, and the teacher must beat it by more.
    """
    trust = float(np.clip(1 + 20 * (_rank_quality(taught, labels) - _rank_quality(own, labels) - 0.1 * foreign), 0, 1))
    left, _, right = np.linalg.svd(taught.T @ own, full_matrices=False)
    return unit(trust * unit(taught @ (left @ right)) + (1 - trust) * own), trust


def _rank_quality(vectors: np.ndarray, labels: np.ndarray) -> float:
    """The mean reciprocal rank of each sentence's intent by class means, leaving that sentence out."""
    centred = unit(vectors - vectors.mean(axis=0))
    counts = np.bincount(labels)
    sums = class_means(centred, labels) * counts[:, None].astype(np.float32)
    judged = np.flatnonzero(counts[labels] > 1)
    judged = judged[:: 1 + len(judged) // _SAMPLE]
    asked = centred[judged]
    places = (np.arange(len(judged)), labels[judged])
    scores = asked @ unit(sums).T
    scores[places] = np.sum(asked * unit(sums[labels[judged]] - asked), axis=1)
    return float(np.sum(1 / np.sum(scores >= scores[places][:, None], axis=1)) / max(len(judged), 1))
