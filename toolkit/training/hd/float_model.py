"""An `hd` model while its rows are still floats. `train` refines one, and `teach` takes it as it starts."""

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
from bitintent.training.base.table import Table
from bitintent.training.features import Bags, hash_features
from bitintent.training.hd.binarizing import binarize, weigh
from bitintent.training.hd.budget import Budget, plan
from bitintent.training.options import Options
from bitintent.training.prototypes import as_centres, class_means
from bitintent.training.task import OUTSIDE, Task, check_learnable

if TYPE_CHECKING:
    from bitintent.training.hd.teacher import Taught

PRIOR = Calibration(steepness=30.0, edge=0.32, margin=24.0, bias=-0.3)
_COMMON = 0.3  # of the task's shared direction, added to every prototype: what lacks it is off the topic
_NEW_SHARES = [0.16, 0.28]  # of features that the base table lacks: in its own language, and in another
_UNKNOWN = 0.02  # an unknown feature's length, where a sentence's is about 1


def survey(task: Task, options: Options) -> tuple[Budget, Bags]:
    """How the model's size is to be spent, and the features of the task's texts."""
    budget = plan(task, options)
    hashes = hash_features(task.texts, budget.fold)
    check_learnable(task, hashes.sizes())
    return budget, hashes


class FloatModel:
    def __init__(
        self, base: Table, budget: Budget, hashes: Bags, labels: np.ndarray, seed: int, taught: "Taught | None" = None
    ) -> None:
        """`hashes`, `labels` and what is `taught` are of the sentences to learn."""
        self._budget, self.hashes, self.labels = budget, hashes, labels
        self._inside = inside = labels != OUTSIDE
        table, self.is_new = base.for_task(hashes, seed)
        bags = hashes.among(table.keys)
        vectors = unit(bags.sums(table.rows))
        self.foreign = float(np.interp(self.is_new[bags.values].mean(), _NEW_SHARES, [0, 1]))
        self.trust = np.zeros(len(labels), np.float32)  # the teacher's share in each sentence's target
        if taught:
            asked = taught.sentences
            vectors[asked], self.trust[asked] = projection.blend(
                taught.vectors, vectors[asked], labels[asked], self.foreign
            )
        matrix = projection.projection(vectors[inside], labels[inside], budget.dim, seed)
        self.table, self.targets = replace(table, rows=table.rows @ matrix), unit(vectors @ matrix)
        self.prototypes = projection.discriminants(self.targets[inside], labels[inside])

    def prune(self) -> None:
        """Keep the features that the budget has rows for."""
        table = self.table
        self._buckets = min(self._budget.buckets, len(table.keys) // 4 + 1) - 1 | 1
        kept, self._places = buckets.assign(table.keys, table.worth(), self._buckets)
        self.table = Table(table.keys[kept], table.rows[kept], table.frequencies[kept])
        self.is_new = self.is_new[kept]

    def binarize(self) -> None:
        self.table = replace(self.table, rows=binarize(self.table.rows, self.prototypes))

    def as_model(self, intents: tuple[str, ...], training: dict[str, object]) -> HdModel:
        """Follows `prune` and `binarize`."""
        (weights, step), count = weigh(self.table.rows), self._buckets * WAYS
        entries, rows = np.zeros(count, np.uint16), np.zeros((count, self._budget.dim // 8), np.uint8)
        entries[self._places] = buckets.locate(self.table.keys, self._buckets)[1] | weights.astype(np.uint16)
        rows[self._places] = buckets.pack_rows(self.table.rows)
        unknown = round(min(_UNKNOWN / step, 1000), 2)
        encoder = HdEncoder(self._budget.fold, Tensor.of(entries.reshape(-1, WAYS)), Tensor.of(rows), unknown)
        directions = unit(self.prototypes) + _COMMON * unit(self.targets[self._inside].mean(axis=0))
        head = Head.of(intents, directions, PRIOR)
        if self._budget.keeps_centres:
            head = replace(head, centres=as_centres(class_means(self.vectors(), self.labels[self._inside])))
        return HdModel(encoder, head, training)

    def vectors(self) -> np.ndarray:
        """Those of the sentences that have an intent."""
        return unit(self.hashes.among(self.table.keys).sums(self.table.rows))[self._inside]
