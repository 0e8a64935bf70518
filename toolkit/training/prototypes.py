"""Adds intents or examples to a head. The sentences that made it are gone, so its centres stand in for them."""

from dataclasses import replace

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.modelfile import Tensor
from bitintent.models.head import MAX_INTENTS, Head
from bitintent.models.scoring import unit
from bitintent.training.task import by_label

_RIDGE = 2.0
_STEPS, _RATE, _COSINE_SCALE = 50, 0.15, 20.0
_DRAWS = 4  # for each intent in a step
_SPREAD = 0.35  # the length of the noise that makes a sentence of a centre or an example
_RIVALS = 100  # the nearest intents that take part, besides those taught
_MOST_INVOLVED = 2000  # the cost grows with their square, so with more the ridge regression stands
_EARLIER = 10  # the examples that an intent's centre counts as


def class_means(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.stack([vectors[members].mean(axis=0) for members in by_label(labels)])


def as_centres(means: np.ndarray) -> Tensor:
    """Means of vectors of length 1, whose values seldom pass a half."""
    return Tensor.of(np.rint(256 * means).clip(-127, 127).astype(np.int8))


def extend_head(head: Head, names: tuple[str, ...], vectors: np.ndarray, labels: np.ndarray) -> Head:
    """`vectors` have length 1, and `labels` index `names`. New intents follow the head's own."""
    intents, count = tuple(dict.fromkeys(head.intents + names)), len(head.intents)
    if len(intents) > MAX_INTENTS:
        raise BitintentError(f"that makes {len(intents)} intents, and the limit is {MAX_INTENTS}")
    places, means = np.array(list(map(intents.index, names))), class_means(vectors, labels)
    old = head.prototypes.array() / np.float32(head.norm)
    common, room = old.mean(axis=0), ((0, len(intents) - count), (0, 0))
    centres = head.centres.array() / np.float32(256) if head.centres else 0.8 * unit(old + 0.5 * unit(common))
    prototypes, centres, is_new = np.pad(old, room), np.pad(centres, room), places >= count
    shares = np.where(is_new, 1, 1 / (1 + _EARLIER / np.bincount(labels)))
    updated = centres.copy()
    updated[places] += shares[:, None] * (means - centres[places])

    # A new prototype starts as what tells its centre from the others, by ridge regression.
    points = unit(updated - np.outer(updated @ unit(common), unit(common)))
    directions = np.linalg.solve(points.T @ points + _RIDGE * np.eye(head.dim), points[count:].T).T
    prototypes[count:] = common + np.linalg.norm(old - common, axis=1).mean() * unit(directions)

    nearest = np.argsort(-(centres[:count] @ means.T).max(axis=1), kind="stable")[:_RIVALS]
    rivals = np.setdiff1d(nearest, places)
    involved = np.append(places, rivals)
    if len(involved) <= _MOST_INVOLVED:
        prototypes[places] = _descend(prototypes[involved], centres[involved], shares, vectors, labels)
    rounded = Tensor.of(np.rint(prototypes * head.norm).clip(-127, 127).astype(np.int8))
    return replace(head, intents=intents, prototypes=rounded, centres=head.centres and as_centres(updated))


def _descend(
    prototypes: np.ndarray, centres: np.ndarray, shares: np.ndarray, vectors: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Softmax regression of the first prototypes. An intent's sentences are examples by its share, else its centre."""
    random, taught, dim = np.random.default_rng(0), len(shares), vectors.shape[1]
    length = np.linalg.norm(prototypes[taught:] if len(prototypes) > taught else prototypes, axis=1).mean()
    wanted = np.repeat(np.arange(len(prototypes)), _DRAWS)
    order = np.argsort(labels, kind="stable")
    counts = np.bincount(labels)
    own = wanted[: taught * _DRAWS]
    noise = random.standard_normal((4096, dim), np.float32) * np.float32(_SPREAD / dim**0.5)
    for step in range(_STEPS):
        drawn = centres[wanted]
        real = np.flatnonzero(random.random(len(own)) < np.maximum(shares[own], 0.5))
        drawn[real] = vectors[order[(np.cumsum(counts) - counts)[own[real]] + random.integers(counts[own[real]])]]
        drawn = unit(drawn + noise[random.integers(len(noise), size=len(drawn))])
        chances = np.exp(_COSINE_SCALE * drawn @ prototypes.T)
        chances /= chances.sum(axis=1, keepdims=True)
        chances[np.arange(len(wanted)), wanted] -= 1
        slopes = chances[:, :taught].T @ drawn
        size = _RATE * (1 - step / _STEPS) * shares[:, None] / (np.linalg.norm(slopes) / taught**0.5 + 0.1)
        prototypes[:taught] = length * unit(prototypes[:taught] - size * slopes)
    return prototypes[:taught]
