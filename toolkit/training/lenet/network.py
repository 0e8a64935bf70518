"""Trains Text-LeNet and its binary forms with Keras and Larq, and folds their batch norms away.

A float block is convolution, ReLU, pooling and batch norm. In a binary one the next layer's sign takes the
ReLU's place. The batch norms have no scale, so they commute with the pooling.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from bitintent.core.modelfile import Tensor
from bitintent.core.tensorflow_setup import larq, tf
from bitintent.models.lenet.packing import pack_block
from bitintent.training.lenet.recipes import Recipe

Batch = tuple[np.ndarray, np.ndarray]  # vectors and labels

_COSINE_SCALE = 8.0
_BINARY = {"input_quantizer": "ste_sign", "kernel_quantizer": "ste_sign", "kernel_constraint": "weight_clip"}


def _windows(values: Any, width: int) -> Any:
    """Each `width` neighbouring positions as one. A dense layer on these trains much faster than a convolution."""
    count = values.shape[1] - width + 1
    return tf.concat([values[:, start : start + count] for start in range(width)], 2)


def _pool(values: Any, size: int) -> Any:
    _, length, depth = values.shape
    return tf.reduce_max(tf.reshape(values[:, : length // size * size], [-1, length // size, size, depth]), 2)


class Network:
    def __init__(self, recipe: Recipe, intents: int, seed: int) -> None:
        self._recipe = recipe
        layers = tf.keras.layers
        seeds = iter(np.random.default_rng(seed).integers(1, 2**31, 32).tolist())
        sizes = recipe.shape.sizes(recipe.dim)

        def weighted(filters: int, activation: str | None) -> Any:
            initializer = tf.keras.initializers.GlorotUniform(next(seeds))
            if recipe.binary:
                return larq.layers.QuantDense(filters, use_bias=False, kernel_initializer=initializer, **_BINARY)
            return layers.Dense(filters, activation, kernel_initializer=initializer)

        stack = [layers.InputLayer([recipe.dim]), layers.Reshape(sizes[0])]
        self._blocks = []
        for block, (length, _) in zip(recipe.shape.blocks, sizes, strict=False):
            # The last float block has no ReLU, so that its batch norm folds into it.
            layer = weighted(block.filters, None if block.width == length else "relu")
            norm = layers.BatchNormalization(scale=False, momentum=0.0, fused=False)
            windows = partial(_windows, width=block.width)
            pool = partial(_pool, size=block.pool)
            stack += [layers.Lambda(windows), layer, layers.Lambda(pool), norm]
            self._blocks.append((layer, norm))
        stack.append(layers.Flatten())
        if recipe.binary:
            stack.append(larq.quantizers.SteSign())
        self.features = tf.keras.Sequential(stack)
        self._dropout = layers.Dropout(recipe.dropout, seed=next(seeds))
        initial = tf.keras.initializers.GlorotUniform(next(seeds))([intents, sizes[-1][1]])
        self._classifier = tf.Variable(initial, constraint=larq.constraints.WeightClip() if recipe.binary else None)

    def fit(self, batches: Iterable[Batch], on_step: Callable[[], object]) -> None:
        recipe = self._recipe
        optimizers = tf.keras.optimizers
        if recipe.is_paper:
            optimizer = optimizers.legacy.RMSprop(recipe.rate, clipvalue=1.0)
        else:
            optimizer = optimizers.legacy.Adam(optimizers.schedules.CosineDecay(recipe.rate, recipe.steps))
        variables = [*self.features.trainable_variables, self._classifier]

        @tf.function(autograph=False)
        def step(vectors: Any, labels: Any) -> None:
            with tf.GradientTape() as tape:
                features = self._dropout(self.features(vectors, training=True), training=True)
                if not recipe.is_paper:
                    features = _COSINE_SCALE * tf.math.l2_normalize(features, 1)
                logits = tf.matmul(features, self._prototypes(), transpose_b=True)
                loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
            optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))

        for batch in batches:
            step(*batch)
            on_step()

    def settle(self, vectors: np.ndarray) -> None:
        """Take the batch norms' statistics from `vectors`. Averages kept during training lag too far behind."""
        self.features(vectors, training=True)

    def prototypes(self) -> np.ndarray:
        return self._prototypes().numpy()

    def tables(self) -> tuple[tuple[Tensor, ...], tuple[Tensor, ...]]:
        """Each block's weights and offsets, as `NetEncoder` holds them."""
        tables = []
        scale, shift = np.float64(1), np.float64(0)  # the last batch norm, which folds into the next weights
        for block, (layer, norm) in zip(self._recipe.shape.blocks, self._blocks, strict=True):
            kernel = layer.kernel.numpy().reshape(block.width, -1, block.filters).transpose(2, 0, 1)
            spread = np.sqrt(norm.moving_variance.numpy().astype(np.float64) + norm.epsilon)
            offset = norm.beta.numpy() * spread - norm.moving_mean.numpy()  # the norm is (x + offset) / spread
            if self._recipe.binary:
                tables.append(pack_block(kernel, offset))
                continue
            weights = kernel * scale
            bias = layer.bias.numpy() + (kernel * shift).sum(axis=(1, 2))
            scale, shift = 1 / spread, offset / spread
            if layer is self._blocks[-1][0]:
                weights = weights * scale[:, None, None]
                bias = bias * scale + shift
            tables.append((Tensor.of(weights.astype(np.float32)), Tensor.of(bias.astype(np.float32))))
        return tuple(weights for weights, _ in tables), tuple(offsets for _, offsets in tables)

    def _prototypes(self) -> Any:
        if self._recipe.binary:
            return tf.math.l2_normalize(larq.quantizers.ste_sign(self._classifier), 1)
        return self._classifier if self._recipe.is_paper else tf.math.l2_normalize(self._classifier, 1)
