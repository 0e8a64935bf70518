"""Trains an `hd` table's rows with TensorFlow and Larq. A step reads and writes only those that its batch touches.

In binary steps a row is the sign of a float latent row, times that row's mean magnitude (Rastegari et al.
2016, XNOR-Net), and gradients pass straight through both.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bitintent.core.progress import Tick
from bitintent.training.features import Bags
from bitintent.training.task import OUTSIDE, OUTSIDE_COSINE, endless_batches
from bitintent.training.tensorflow_setup import larq, tf

_INDICES, _NUMBER = tf.TensorSpec([None], tf.int32), tf.TensorSpec([], tf.float32)
_VECTORS = tf.TensorSpec([None, None], tf.float32)


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int
    row_rate: float
    dropout: float  # the share of features left out of each step
    imitation: float  # the weight of a sentence's cosine to its target vector
    cosine_scale: float = 0.0  # turns cosines to prototypes into logits
    prototype_rate: float = 0.002
    damping: float = 1.0  # the share of the batch's mean added to each row's Adagrad sum
    decay: float = 0.0  # draws the rows that a step touches towards zero


@dataclass(frozen=True)
class Lesson:
    bags: Bags  # of row numbers
    targets: np.ndarray  # a longer one pulls harder
    labels: np.ndarray | None = None


class Network:
    def __init__(self, rows: np.ndarray, prototypes: np.ndarray | None, schedule: Schedule, seed: int) -> None:
        """With no `prototypes`, it only imitates its targets."""
        self._random, self._schedule = np.random.default_rng(seed), schedule
        with tf.device("CPU"):  # a GPU's sums come in no fixed order, and these steps are too small for one
            self.rows, self._energy = tf.Variable(rows), tf.Variable(tf.fill([len(rows)], 1e-12))
            self.rates = tf.Variable(tf.ones([len(rows)]))
            self.prototypes = None if prototypes is None else tf.Variable(prototypes)
            update = tf.function(self._update, autograph=False)
            self._step = update.get_concrete_function(*[_INDICES] * 6, _VECTORS, _NUMBER, tf.TensorSpec([], tf.bool))

    def read(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(self.rows.sparse_read(rows))

    def write(self, rows: np.ndarray, values: np.ndarray) -> None:
        self.rows.scatter_update(tf.IndexedSlices(tf.constant(values, tf.float32), tf.constant(rows)))

    def fit(self, lesson: Lesson, steps: range, tick: Tick, binary: bool = False) -> None:
        """Take `steps`, a stretch of the schedule's."""
        labels = np.zeros(len(lesson.bags), np.int32) if lesson.labels is None else lesson.labels
        with tf.device("CPU"):
            for step, batch in zip(
                steps, endless_batches(np.arange(len(labels)), self._schedule.batch, self._random), strict=False
            ):
                rows, owners = lesson.bags.gather(batch)
                kept = self._random.random(len(rows), np.float32) >= self._schedule.dropout
                if kept.any():
                    rate = np.float32(1 - step / self._schedule.steps)
                    targets = lesson.targets[batch].astype("f4")
                    inputs = (*_index(rows[kept], owners[kept]), labels[batch], targets, rate, binary)
                    self._step(*map(tf.constant, inputs))
                tick()

    def _update(
        self,
        rows: Any,
        slots: Any,
        owners: Any,
        by_slot: Any,
        their_owners: Any,
        labels: Any,
        targets: Any,
        rate: Any,
        binary: Any,
    ) -> None:
        schedule, latent = self._schedule, tf.gather(self.rows, rows)
        values = tf.cond(
            binary,
            lambda: larq.quantizers.ste_sign(latent) * tf.reduce_mean(tf.abs(latent), 1, keepdims=True),
            lambda: latent,
        )
        bundles = tf.sparse.segment_sum(values, slots, owners, num_segments=tf.size(labels))
        lengths = tf.norm(bundles, axis=1, keepdims=True) + 1e-6
        vectors, pulls = bundles / lengths, -schedule.imitation * targets
        if self.prototypes is not None:
            pulls += self._classify(vectors, labels, rate)
        # Only a bundle's direction counts. A very short one would otherwise take a step far too long.
        to_bundles = (pulls - vectors * tf.reduce_sum(pulls * vectors, 1, True)) / tf.maximum(
            lengths, 0.3 * tf.reduce_mean(lengths)
        )
        to_rows = tf.sparse.segment_sum(to_bundles * tf.reduce_mean(lengths), their_owners, by_slot)

        # Adagrad with one sum a row. Adding the batch's mean keeps rare rows from memorizing their sentences.
        energy = tf.gather(self._energy, rows) + tf.reduce_mean(tf.square(to_rows), 1)
        self._energy.scatter_update(tf.IndexedSlices(energy, rows))
        roots = tf.sqrt(energy)
        sizes = (
            schedule.row_rate * rate * tf.gather(self.rates, rows) / (roots + schedule.damping * tf.reduce_mean(roots))
        )
        slopes = to_rows + schedule.decay * latent if schedule.decay else to_rows
        self.rows.scatter_sub(tf.IndexedSlices(slopes * sizes[:, None], rows))

    def _classify(self, vectors: Any, labels: Any, rate: Any) -> Any:
        """Take the prototypes' step down the cross-entropy, and give its slope for `vectors`."""
        assert self.prototypes is not None
        with tf.GradientTape() as tape:
            tape.watch(vectors)
            cosines = tf.matmul(vectors, tf.math.l2_normalize(self.prototypes, 1), transpose_b=True)
            # A first column stands for no intent, and competes only for sentences that have none.
            floor = tf.where(labels == OUTSIDE, OUTSIDE_COSINE, -1e3)[:, None]
            logits = self._schedule.cosine_scale * tf.concat([floor, cosines], 1)
            loss = tf.nn.sparse_softmax_cross_entropy_with_logits(labels - OUTSIDE, logits)
        to_vectors, to_prototypes = tape.gradient(loss, [vectors, self.prototypes])
        mean_square = tf.reduce_mean(tf.reduce_mean(tf.square(to_prototypes), 1)) + 1e-20
        self.prototypes.assign_sub(to_prototypes * (self._schedule.prototype_rate * rate * tf.math.rsqrt(mean_square)))
        return to_vectors


def _index(rows: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, ...]:
    """The distinct rows; then each feature's slot among them and its owner, by owner and again by slot."""
    pairs = np.sort(rows.astype(np.int64) << 32 | np.arange(len(rows)))  # several times quicker than a stable argsort
    ordered, order = (pairs >> 32).astype(np.int32), pairs & 0xFFFFFFFF
    is_first = np.diff(ordered, prepend=-1) != 0
    by_slot = np.cumsum(is_first, dtype=np.int32) - 1
    slots = np.empty_like(by_slot)
    slots[order] = by_slot
    return ordered[is_first], slots, owners, by_slot, owners[order]
