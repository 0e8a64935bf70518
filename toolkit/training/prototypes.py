"""Adds intents or examples to a head. The sentences that made it are gone, so its centres stand in for them."""

from dataclasses import replace

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.modelfile import Tensor
from bitintent.models.head import MAX_INTENTS, Head
from bitintent.models.scoring import unit
from bitintent.training.softmax import Softmax
from bitintent.training.task import by_label

_RIDGE = 2.0
_LEAST_STEPS, _MOST_STEPS = 50, 400
_RATE = 0.1  # the length of a prototype's first step
_SHARPNESS = 20.0
_DRAWS = 4  # sentences of each intent in a step
_SPREAD = 0.35  # the length of the noise that makes a sentence of a centre or an example
_RIVALS = 100  # the nearest intents that take part, besides the new
_MOST_INVOLVED = 2000  # the cost grows with their square, so with more the ridge regression stands
_MARGIN = 0.05  # by which a corrected sentence's intent should lead
_ROUNDS = 20
_CORRECTION_RIDGE = 0.05


def class_means(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.stack([vectors[members].mean(axis=0) for members in by_label(labels)])


def as_centres(means: np.ndarray) -> Tensor:
    """Means of vectors of length 1, whose values seldom pass a half."""
    return Tensor.of(np.rint(256 * means).clip(-127, 127).astype(np.int8))


def join_intents(head: Head, names: tuple[str, ...]) -> tuple[str, ...]:
    """The head's intents, and then those of `names` that it lacks."""
    intents = tuple(dict.fromkeys(head.intents + names))
    if len(intents) > MAX_INTENTS:
        raise BitintentError(f"that makes {len(intents)} intents, and the limit is {MAX_INTENTS}")
    return intents


def prototypes_of(head: Head) -> np.ndarray:
    """The head's prototypes as float32, the longest of which has a length of about 1."""
    return head.prototypes.array() / np.float32(head.norm)


def leads(cosines: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each sentence: the best of the other intents, and by how much its own intent leads that."""
    sentences = np.arange(len(labels))
    others = cosines.copy()
    others[sentences, labels] = -np.inf
    rivals = others.argmax(axis=1)
    return rivals, cosines[sentences, labels] - others[sentences, rivals]


def extend_head(head: Head, names: tuple[str, ...], vectors: np.ndarray, labels: np.ndarray) -> Head:
    """Teach a head alone, for a model whose vectors cannot change. `vectors` have length 1, and `labels` index `names`.

    New intents follow the head's own. Then prototypes move just enough to give each sentence its intent.
    """
    intents = join_intents(head, names)
    labels = np.array(list(map(intents.index, names)))[labels]
    head = add_intents(head, intents, vectors, labels)
    prototypes = prototypes_of(head)
    centres = _centres_of(head)
    # A step along what is peculiar to a sentence, with the intents' centres taken out, changes few other scores.
    covariance = centres.T @ centres + _CORRECTION_RIDGE * np.eye(head.dim)
    peculiar = np.linalg.solve(covariance, vectors.T).T
    peculiar /= np.sum(peculiar * vectors, axis=1, keepdims=True) + 1e-9
    for _ in range(_ROUNDS):
        rivals, lead = leads(vectors @ prototypes.T, labels)
        short = np.flatnonzero(lead < _MARGIN / 2)
        steps = peculiar[short] * (_MARGIN - lead[short, None]) / 2
        for moved, sign in ((labels[short], 1), (rivals[short], -1)):
            np.add.at(prototypes, moved, sign * steps / np.sqrt(np.bincount(moved)[moved, None]))
    return replace(head, prototypes=_rounded(prototypes, head))


def add_intents(head: Head, intents: tuple[str, ...], vectors: np.ndarray, labels: np.ndarray) -> Head:
    """A head with a prototype for each of `intents`, which start with its own. Its own stay as they are.

    `vectors` have length 1, and `labels` index `intents`. Each new intent has at least one.
    """
    count = len(head.intents)
    is_new = labels >= count
    if not is_new.any():
        return head
    vectors = vectors[is_new]
    labels = labels[is_new] - count
    old = prototypes_of(head)
    old_centres = _centres_of(head)
    means = class_means(vectors, labels)
    centres = np.concatenate([old_centres, means])

    # A new prototype starts as what tells its centre from the others, by ridge regression.
    common = old.mean(axis=0)
    points = unit(centres - np.outer(centres @ unit(common), unit(common)))
    directions = np.linalg.solve(points.T @ points + _RIDGE * np.eye(head.dim), points[count:].T).T
    new = unit(common + np.linalg.norm(old - common, axis=1).mean() * unit(directions))
    new *= np.linalg.norm(old, axis=1).mean()

    rivals = np.argsort(-(old_centres @ means.T).max(axis=1), kind="stable")[:_RIVALS]
    if len(new) + len(rivals) <= _MOST_INVOLVED:
        new = _fit_among(new, vectors, labels, old[rivals], old_centres[rivals])
    prototypes = _rounded(np.concatenate([old, new]), head)
    return replace(head, intents=intents, prototypes=prototypes, centres=head.centres and as_centres(centres))


def _centres_of(head: Head) -> np.ndarray:
    """The mean vector of each intent's sentences, or a guess at it if the head keeps none."""
    if head.centres:
        return head.centres.array() / np.float32(256)
    prototypes = prototypes_of(head)
    return 0.8 * unit(prototypes + 0.5 * unit(prototypes.mean(axis=0)))


def _rounded(prototypes: np.ndarray, head: Head) -> Tensor:
    return Tensor.of(np.rint(prototypes * head.norm).clip(-127, 127).astype(np.int8))


def _fit_among(
    new: np.ndarray, vectors: np.ndarray, labels: np.ndarray, rivals: np.ndarray, rival_centres: np.ndarray
) -> np.ndarray:
    """The `new` prototypes after softmax regression, among `rivals` that do not move."""
    random = np.random.default_rng(0)
    dim = vectors.shape[1]
    total = len(new) + len(rivals)
    softmax = Softmax(np.concatenate([new, rivals]), _SHARPNESS, rates=np.arange(total) < len(new))
    wanted = np.repeat(np.arange(total), _DRAWS)
    own = wanted[: len(new) * _DRAWS]
    stand_ins = rival_centres[wanted[len(own) :] - len(new)]
    in_order = vectors[np.argsort(labels, kind="stable")]
    counts = np.bincount(labels)
    firsts = np.cumsum(counts) - counts
    noise = random.standard_normal((1024, dim), np.float32) * np.float32(_SPREAD / dim**0.5)
    steps = int(np.clip(2 * counts.mean(), _LEAST_STEPS, _MOST_STEPS))
    for step in range(steps):
        drawn = np.concatenate([in_order[firsts[own] + random.integers(counts[own])], stand_ins])
        drawn += noise[random.integers(len(noise), size=len(drawn))]
        softmax.step(unit(drawn), wanted, _RATE / dim**0.5 * (1 - step / steps))
    return softmax.prototypes[: len(new)]
