"""An `hd` model while its rows are still floats. `train` tunes one, and `teach` takes it as it starts."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from bitintent.core.modelfile import Tensor
from bitintent.models.hd import buckets
from bitintent.models.hd.encoder import HdEncoder
from bitintent.models.hd.model import HdModel
from bitintent.models.hd.spec import WAYS
from bitintent.models.head import Calibration, Head
from bitintent.models.scoring import unit
from bitintent.training import projection
from bitintent.training.base.table import BASE_DIM, Table
from bitintent.training.calling import empty_matrix
from bitintent.training.features import Bags, find_places, hash_features
from bitintent.training.hd.binarizing import Binarizer, choose_step, root_mean_squares
from bitintent.training.hd.budget import Budget, plan
from bitintent.training.network import balanced_epoch
from bitintent.training.options import Options
from bitintent.training.prototypes import as_centres, class_means
from bitintent.training.task import OUTSIDE, Task, check_learnable

if TYPE_CHECKING:
    from bitintent.training.hd.teacher import Taught

PRIOR = Calibration(steepness=30.0, edge=0.32, margin=24.0, bias=-0.3)
_COMMON = 0.3  # of the task's shared direction, added to every prototype: what lacks it is off the topic
_NEW_SHARES = [0.16, 0.28]  # of features that the base table lacks: in its own language, and in another
_UNKNOWN = 0.02  # an unknown feature's length, where a sentence's is about 1
_MAX_NEW = 200_000  # features that the base table lacks
_NEW_SPREAD = 0.002  # of the random values with which their rows start
_BASE_SHARE = 0.3  # of the base table's frequencies, added to a task's own to guess what its model will hear
_CANDIDATES, _MORE_CANDIDATES = 1.1, 4000  # of the base table's other rows: for each entry, and in addition


def survey(task: Task, options: Options) -> tuple[Budget, Bags]:
    """How the model's size is to be spent, and the features of the task's texts."""
    budget = plan(task, options)
    hashes = hash_features(task.texts, budget.fold)
    check_learnable(task, hashes.sizes())
    return budget, hashes


class FloatModel:
    """The base table's rows, projected to suit a task. Call `prune`, `binarize` and `as_model`, in that order.

    `hashes`, `labels` and what is `taught` are of the sentences to learn.

    Attributes:
        rows: float32 [feature, dim], for the features of those sentences.
        is_new: which of them the base table lacks.
        bags: the sentences, as numbers of `rows`.
        epoch: their numbers, with those of small intents repeated.
        targets: for each sentence, the unit vector that it starts near and is held to.
        trust: the teacher's share in each target.
        foreign: from 0 for a task in the base table's language to 1 for one in another.
    """

    def __init__(
        self, base: Table, budget: Budget, hashes: Bags, labels: np.ndarray, seed: int, taught: "Taught | None" = None
    ) -> None:
        self._base = base
        self._budget = budget
        self.labels = labels
        self._inside = labels != OUTSIDE
        self._keys, counts = _choose_features(hashes, base)
        self._base_places = find_places(self._keys, base.keys)
        self.is_new = self._base_places < 0
        self.foreign = float(np.interp(counts[self.is_new].sum() / counts.sum(), _NEW_SHARES, [0, 1]))
        self.bags = hashes.among(self._keys)
        self.epoch = balanced_epoch(labels)
        if len(self.epoch) > len(labels):
            counts = np.bincount(self.bags.subset(self.epoch).values, minlength=len(counts))
        in_base = np.where(self.is_new, 0, base.frequencies[self._base_places])
        self._frequencies = counts / len(self.epoch) + _BASE_SHARE * in_base

        rows = base.rows_at(self._base_places)
        random = np.random.default_rng(seed)
        rows[self.is_new] = (random.random((self.is_new.sum(), BASE_DIM), np.float32) - 0.5) * (12**0.5 * _NEW_SPREAD)
        sample = self.epoch[projection.sample(labels[self.epoch], seed)]
        self.trust = np.zeros(len(labels), np.float32)
        if taught:
            asked = taught.sentences
            vectors = projection.normalize(self.bags.sums(rows))
            blended = projection.blend(taught.vectors, vectors[asked], labels[asked], self.foreign)
            vectors[asked], self.trust[asked] = blended
            sampled = vectors[sample]
        else:
            sampled = projection.normalize(self.bags.subset(sample).sums(rows))
        self._matrix = projection.projection(sampled, labels[sample], budget.dim, seed)
        self.rows = np.matmul(rows, self._matrix, out=empty_matrix(len(rows), budget.dim))
        self.targets = projection.normalize(vectors @ self._matrix if taught else self.bags.sums(self.rows))
        self.prototypes = projection.discriminants(self.targets[sample], labels[sample])
        self._shared = unit(self.targets[sample].mean(axis=0))

    def prune(self) -> None:
        """Give the budget's entries to the features that add most to an average sentence.

        They are chosen among the task's own and the base table's others, which let the model know unseen words.
        """
        base = self._base
        is_other = np.ones(len(base.keys), bool)
        is_other[self._base_places[~self.is_new]] = False
        others = np.flatnonzero(is_other)
        self._buckets = _odd_at_most(min(self._budget.buckets, (len(self._keys) + len(others)) // 4 + 1))
        # Most rows would lose whatever the projection does to them, so only the likely ones are projected.
        count = int(_CANDIDATES * self._buckets * WAYS) + _MORE_CANDIDATES
        others = others[buckets.best_first((base.frequencies * base.scales**2)[others])[:count]]
        self._other_rows = np.empty((len(others), self._budget.dim), np.float32)
        base.project(others, self._matrix, self._other_rows)

        keys = np.append(self._keys, base.keys[others])
        frequencies = np.append(self._frequencies, _BASE_SHARE * base.frequencies[others])
        sizes = np.append(root_mean_squares(self.rows), root_mean_squares(self._other_rows))
        self._kept, self._places = buckets.assign(*buckets.locate(keys, self._buckets), frequencies * sizes**2)
        self._kept_keys = keys[self._kept]
        self._other_sizes = sizes[len(self.rows) :]
        is_kept = np.zeros(len(keys), bool)
        is_kept[self._kept] = True
        self.bags = self.bags.where(is_kept[self.bags.values])

    def binarize(self) -> None:
        """Make the model's tables, and give `rows` the values that they have there."""
        step = choose_step(np.append(root_mean_squares(self.rows), self._other_sizes)[self._kept])
        own = self._kept[self._kept < len(self.rows)]
        others = self._kept[len(own) :] - len(self.rows)
        binarizer = Binarizer(self.prototypes, step)
        own_bits, own_weights = binarizer.binarize(self.rows, own)
        other_bits, other_weights = binarizer.binarize(self._other_rows, others)
        self.rows[own] = buckets.unpack_rows(own_bits) * (np.float32(step) * own_weights)[:, None]

        entries = np.zeros(self._buckets * WAYS, np.uint16)
        tags = buckets.locate(self._kept_keys, self._buckets)[1]
        entries[self._places] = tags | np.append(own_weights, other_weights)
        bits = np.zeros((len(entries), self._budget.dim // 8), np.uint8)
        bits[self._places] = np.concatenate([own_bits, other_bits])
        unknown = round(min(_UNKNOWN / step, 1000), 2)
        self._encoder = HdEncoder(self._budget.fold, Tensor.of(entries.reshape(-1, WAYS)), Tensor.of(bits), unknown)

    def as_model(self, intents: tuple[str, ...], training: dict[str, object]) -> HdModel:
        head = Head.of(intents, unit(self.prototypes) + _COMMON * self._shared, PRIOR)
        if self._budget.keeps_centres:
            head = replace(head, centres=as_centres(class_means(self.vectors(), self.labels[self._inside])))
        return HdModel(self._encoder, head, training)

    def vectors(self) -> np.ndarray:
        """The unit vectors of the sentences that have an intent."""
        return projection.normalize(self.bags.subset(np.flatnonzero(self._inside)).sums(self.rows))


def _choose_features(hashes: Bags, base: Table) -> tuple[np.ndarray, np.ndarray]:
    """The rising hashes of the features that get a float row, and how often the sentences have each."""
    keys, counts = np.unique(hashes.values, return_counts=True)
    new = np.flatnonzero(find_places(keys, base.keys) < 0)
    rarest = new[buckets.best_first(counts[new])[_MAX_NEW:]]
    return np.delete(keys, rarest), np.delete(counts, rarest)


def _odd_at_most(number: int) -> int:
    return number if number % 2 else number - 1
