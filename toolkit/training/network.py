"""Trains float rows whose sum is a sentence's vector. A step reads and writes only the rows that its batch uses."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bitintent.core.progress import Tick
from bitintent.training.calling import empty_matrix, run
from bitintent.training.features import Bags
from bitintent.training.softmax import Softmax
from bitintent.training.task import OUTSIDE, by_label, endless_batches

_LEAST_SHARE = 0.25  # of the largest intent, the size to which a small one is repeated


@dataclass(frozen=True)
class Schedule:
    """How long and how fast a network learns. Both rates fall in a straight line to 0 at the last step."""

    steps: int
    batch: int  # sentences in a step
    row_rate: float
    dropout: float  # the share of features left out of each step
    prototype_rate: float = 0.002
    damping: float = 1.0  # the share of the typical root of the Adagrad sums that is added to each row's
    decay: float = 0.0  # draws the rows that a step uses towards zero


@dataclass(frozen=True)
class Samples:
    """What a network learns from. The loss is the cross-entropy of the labels, less each vector · its target."""

    bags: Bags  # of row numbers
    targets: np.ndarray  # float32 [sentence, dim]; a longer one pulls harder
    labels: np.ndarray | None = None
    epoch: np.ndarray | None = None  # the sentences of one pass, which may repeat. By default each comes once

    def batches(self, size: int, random: np.random.Generator) -> Iterator[np.ndarray]:
        epoch = np.arange(len(self.bags)) if self.epoch is None else self.epoch
        return endless_batches(epoch.astype(np.int32), size, random)


def balanced_epoch(labels: np.ndarray) -> np.ndarray:
    """The numbers of all the sentences, with those of each small intent repeated, lest a large one drown it."""
    outside, *intents = by_label(labels - OUTSIDE)
    sizes = list(map(len, intents))
    least = int(min(_LEAST_SHARE * max(sizes), sum(sizes) / len(sizes)))
    return np.concatenate([outside, *(np.tile(members, max(1, least // len(members))) for members in intents)])


class Network:
    """Trains `rows` in place, and the prototypes of `softmax` with them. With none, it only imitates its targets."""

    def __init__(self, rows: np.ndarray, softmax: Softmax | None, schedule: Schedule, seed: int) -> None:
        self.rows = rows
        self.rates = np.ones(len(rows), np.float32)  # each row's share of the schedule's rate
        self._softmax = softmax
        self._schedule = schedule
        self._random = np.random.default_rng(seed)
        self._energies = np.full(len(rows), 1e-12, np.float32)
        self._typical_root = np.array([1e9], np.float32)  # so the first step only measures it
        self._latest_uses = np.full(len(rows), -1, np.int32)

    def fit(self, samples: Samples, steps: range, tick: Tick, *, moves_rows: bool = True) -> None:
        """Take `steps`, which are a part of the schedule's."""
        schedule = self._schedule
        count = schedule.batch
        dim = self.rows.shape[1]
        bags = samples.bags
        kept = Bags(np.empty(count * int(bags.sizes().max()) + 1, np.int32), np.empty(count + 1, np.int32))
        links = np.empty(3 * len(kept.values), np.int32)
        vectors = empty_matrix(count, dim)
        lengths = np.empty(count, np.float32)
        dropouts = np.full(len(bags), schedule.dropout, np.float32)
        if samples.labels is not None:
            # Without the word that makes it a negative, a sentence would be an example of the intent that it resembles.
            dropouts[samples.labels == OUTSIDE] = 0
        seeds = self._random.integers(1 << 62, size=len(steps)).tolist()
        for step, seed, batch in zip(steps, seeds, samples.batches(count, self._random), strict=False):
            left = 1 - step / schedule.steps
            run("drop_features", bags.values, bags.starts, batch, count, dropouts, seed, kept.values, kept.starts)
            run("sum_rows", kept.values, kept.starts, count, self.rows, dim, vectors)
            run("normalize", vectors, count, dim, lengths)
            if self._softmax and samples.labels is not None:
                slopes = self._softmax.step(vectors, samples.labels[batch], left * schedule.prototype_rate)
            else:
                slopes = np.zeros_like(vectors)
            if moves_rows:
                run("slopes_of_sums", vectors, lengths, samples.targets, batch, count, dim, slopes)
                self._update_rows(kept, slopes, left * schedule.row_rate, links)
            tick()

    def _update_rows(self, bags: Bags, slopes: np.ndarray, rate: float, links: np.ndarray) -> None:
        batch = (bags.values, bags.starts, len(bags), slopes)
        state = (self.rows, self.rows.shape[1], self._energies, self._typical_root, self.rates)
        settings = (rate, self._schedule.damping, self._schedule.decay)
        run("update_rows", *batch, *state, *settings, self._latest_uses, links)
