"""Trains the `hd` network with TensorFlow and Larq.

A row is the sign of a float latent row, times that row's mean magnitude (Rastegari et al. 2016, XNOR-Net).
Gradients pass straight through both, and a step reads and writes only the rows that its batch touches.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from bitintent.hd import spec
from bitintent.hd.features import Bags
from bitintent.head import BLOCK
from bitintent.modelfile import Tensor
from bitintent.tensorflow_setup import larq, tf

_INDICES, _NUMBER = tf.TensorSpec([None], tf.int32), tf.TensorSpec([], tf.float32)


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int
    dropout: float  # the share of features left out of each step
    row_rate: float = 0.2
    prototype_rate: float = 0.008
    cosine_scale: float = 12.0


class Network:
    def __init__(self, rows: int, dim: int, intents: int, schedule: Schedule, seed: int) -> None:
        self._random, self._schedule = np.random.default_rng(seed), schedule
        with tf.device("CPU"):  # a GPU's sums come in no fixed order, and these steps are too small for one
            # Rows that no sentence touches stay random, so unknown words lower every cosine.
            self._latent = tf.Variable(0.1 * self._random.standard_normal((rows, dim), np.float32))
            self._energy = tf.Variable(tf.fill([rows], 1e-12))
            self._prototypes = tf.Variable(self._random.choice([-1, 1], (intents, dim)) / dim**0.5, dtype=tf.float32)

    def fit(self, bags: Bags, labels: np.ndarray, sentences: np.ndarray, on_step: Callable[[], object]) -> None:
        """Learn from `sentences`, which index `bags` (of row numbers) and `labels`."""
        with tf.device("CPU"):
            update = tf.function(self._update, autograph=False).get_concrete_function(*[_INDICES] * 6, _NUMBER)
            for step, batch in enumerate(self._batches(sentences)):
                rows, owners = bags.gather(batch)
                kept = self._random.random(len(rows), np.float32) >= self._schedule.dropout
                rate = np.float32(1 - step / self._schedule.steps)
                update(*map(tf.constant, (*_index(rows[kept], owners[kept]), labels[batch], rate)))
                on_step()

    def tables(self) -> tuple[Tensor, Tensor]:
        """The packed rows and their weights."""
        latent = self._latent.numpy()
        planes = (latent >= 0).reshape(len(latent), -1, 8, BLOCK // 8)
        packed = np.packbits(planes, axis=2, bitorder="little").reshape(len(latent), -1)
        magnitudes = np.abs(latent).mean(axis=1)
        weights = np.clip(np.rint(magnitudes * spec.MAX_WEIGHT / magnitudes.max()), 1, spec.MAX_WEIGHT)
        return Tensor.of(packed), Tensor.of(weights.astype(np.uint8))

    def prototypes(self) -> np.ndarray:
        return self._prototypes.numpy()

    def _batches(self, sentences: np.ndarray) -> Iterator[np.ndarray]:
        order = sentences[:0]
        for _ in range(self._schedule.steps):
            while len(order) < self._schedule.batch:
                order = np.append(order, self._random.permutation(sentences))
            yield order[: self._schedule.batch]
            order = order[self._schedule.batch :]

    def _update(
        self, rows: Any, slots: Any, owners: Any, sorted_slots: Any, sorted_owners: Any, labels: Any, rate: Any
    ) -> None:
        schedule = self._schedule
        latent = tf.gather(self._latent, rows)
        binary = larq.quantizers.ste_sign(latent) * tf.reduce_mean(tf.abs(latent), 1, keepdims=True)
        bundles = tf.sparse.segment_sum(binary, slots, owners, num_segments=tf.size(labels))
        with tf.GradientTape() as tape:
            tape.watch(bundles)
            cosines = tf.matmul(
                tf.math.l2_normalize(bundles, 1, 1e-9), tf.math.l2_normalize(self._prototypes, 1), transpose_b=True
            )
            loss = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, schedule.cosine_scale * cosines)
        to_bundles, to_prototypes = tape.gradient(loss, [bundles, self._prototypes])
        to_rows = tf.sparse.segment_sum(to_bundles, sorted_owners, sorted_slots)

        # Adagrad with one sum a row. Adding the batch's mean keeps rare rows from memorizing their sentences.
        energy = tf.gather(self._energy, rows) + tf.reduce_mean(tf.square(to_rows), 1)
        self._energy.scatter_update(tf.IndexedSlices(energy, rows))
        sizes = schedule.row_rate * rate / (tf.sqrt(energy) + tf.reduce_mean(tf.sqrt(energy)))
        self._latent.scatter_sub(tf.IndexedSlices(to_rows * sizes[:, None], rows))
        mean_square = tf.reduce_mean(tf.reduce_mean(tf.square(to_prototypes), 1)) + 1e-20
        self._prototypes.assign_sub(to_prototypes * (schedule.prototype_rate * rate * tf.math.rsqrt(mean_square)))


def _index(rows: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, ...]:
    """The distinct rows; then each feature's slot among them and its owner, by owner and again by slot."""
    order = np.argsort(rows.astype(np.uint16), kind="stable")  # a radix sort
    ordered = rows[order]
    is_first = np.diff(ordered, prepend=-1) != 0
    sorted_slots = np.cumsum(is_first, dtype=np.int32) - 1
    slots = np.empty_like(sorted_slots)
    slots[order] = sorted_slots
    return ordered[is_first], slots, owners, sorted_slots, owners[order]
