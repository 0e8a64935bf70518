"""The context network in floats, with its gradients. Distilling and a task's training both use it.

Each one-bit weight is the sign of a float, which the gradient moves as if it were the weight (BinaryConnect,
Courbariaux et al. 2015). Inputs are rounded as the kernel rounds them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from bitintent.models.tagger.spec import (
    DISTANCES,
    HIDDEN,
    INPUT_SHIFT,
    MAX_INPUT,
    MAX_TRIGRAMS,
    ONE,
    TAPS,
    TRIGRAM_ROWS,
    WIDTH,
)
from bitintent.text.words import Word
from bitintent.training.tagger.loops import Parameter, run

STEP = np.float32((1 << INPUT_SHIFT) / ONE)  # the value of one step of a layer's input


class Rates(NamedTuple):
    """The learning rates of a network's parts."""

    words: float
    trigrams: float
    weights: float
    gains: float

    def times(self, factor: float) -> Self:
        return type(self)(*(rate * factor for rate in self))


@dataclass(frozen=True)
class Corpus:
    """Sentences as the rows of their words. Words are numbered through all the sentences."""

    starts: np.ndarray  # each sentence's first word, and the count of words
    rows: np.ndarray  # each word's own row, or -1
    trigram_starts: np.ndarray  # each word's first place in `trigrams`, and that array's length
    trigrams: np.ndarray  # rows

    @classmethod
    def of(cls, sentences: Sequence[list[Word]], keys: np.ndarray) -> Self:
        """`keys` are the hashes of the words that have rows, in the rows' order."""
        words = list(chain.from_iterable(sentences))
        trigrams = [word.trigrams[:MAX_TRIGRAMS] for word in words]
        return cls(
            np.cumsum([0, *map(len, sentences)]),
            _own_rows(sentences, keys),
            np.cumsum([0, *map(len, trigrams)], dtype=np.int32),
            np.fromiter(chain.from_iterable(trigrams), np.int32) % TRIGRAM_ROWS,
        )

    def with_rows(self, sentences: Sequence[list[Word]], keys: np.ndarray, trigram_rows: int) -> Self:
        """The corpus of the same `sentences` for other `keys`, whose trigrams share the first `trigram_rows` rows."""
        return replace(self, rows=_own_rows(sentences, keys), trigrams=self.trigrams % trigram_rows)


def _own_rows(sentences: Sequence[list[Word]], keys: np.ndarray) -> np.ndarray:
    row_of = {key: row for row, key in enumerate(keys.tolist(), TRIGRAM_ROWS)}
    return np.array([row_of.get(word.hash, -1) for words in sentences for word in words], np.int32)


class Batch:
    """Some sentences of a corpus, end to end."""

    def __init__(self, corpus: Corpus, sentences: np.ndarray) -> None:
        self.corpus = corpus
        self.lengths = (corpus.starts[sentences + 1] - corpus.starts[sentences]).astype(np.int32)
        self.owners = np.repeat(np.arange(len(sentences)), self.lengths)  # each word's sentence
        self.firsts = np.cumsum(self.lengths) - self.lengths
        self.places = np.arange(len(self.owners)) - self.firsts[self.owners]  # each word's, in its sentence
        self.words = (corpus.starts[sentences][self.owners] + self.places).astype(np.int32)
        self.rows = corpus.rows[self.words]
        self.membership = (self.owners == np.arange(len(sentences))[:, None]).astype(np.float32)

    def hide_words(self, chances: np.ndarray | float, random: np.random.Generator) -> None:
        """Take some words' own rows away, so that the network learns what to make of unknown ones."""
        self.rows[random.random(len(self.rows)) < chances] = -1

    def same_sentence(self, distance: int) -> np.ndarray:
        """[word - distance, 1]: whether each word shares its sentence with the one `distance` after it."""
        return (self.places[distance:] >= distance)[:, None].astype(np.float32)


class BinaryLayer:
    """output = gain * signs(weights) @ input / sqrt(inputs) + bias."""

    def __init__(self, weights: np.ndarray, gains: np.ndarray, biases: np.ndarray) -> None:
        self.weights = Parameter(weights, limit=1)  # [output, input]
        self.gains = Parameter(gains, limit=8)
        self.biases = Parameter(biases, limit=8)
        self.scale = STEP / np.float32(weights.shape[1] ** 0.5)

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        """`inputs` are in steps."""
        self._inputs = inputs
        self._signs = np.copysign(self.scale, self.weights.value)
        self._sums = inputs @ self._signs.T
        return self._sums * self.gains.value + self.biases.value

    def backward(self, gradient: np.ndarray, rates: Rates) -> np.ndarray:
        """Learn from the outputs' gradient, and give the inputs'."""
        of_sums = gradient * self.gains.value
        self.weights.step(of_sums.T @ self._inputs, rates.weights)
        self.gains.step(np.einsum("ij,ij->j", gradient, self._sums), rates.gains)
        self.biases.step(gradient.sum(axis=0), rates.gains)
        return of_sums @ self._signs


class Block:
    """Two layers, whose output is added to the words' states."""

    def __init__(self, first: BinaryLayer, second: BinaryLayer, distance: int) -> None:
        self.first = first
        self.second = second
        self.distance = distance

    def forward(self, states: np.ndarray, batch: Batch, kept: np.ndarray | float = 1.0) -> np.ndarray:
        """`kept` multiplies the hidden units, for dropout."""
        steps = _round(states / STEP, -MAX_INPUT)
        distance = self.distance
        self._joined = batch.same_sentence(distance)
        self._averaging = batch.membership * (2 / batch.lengths[:, None]).astype(np.float32)
        inputs = np.zeros((len(states), TAPS, WIDTH), np.float32)
        np.multiply(steps[:-distance], self._joined, out=inputs[distance:, 0])
        inputs[:, 1] = steps
        np.multiply(steps[distance:], self._joined, out=inputs[:-distance, 2])
        inputs[:, 3] = _round(self._averaging @ steps, -MAX_INPUT)[batch.owners]
        hidden = self.first.forward(inputs.reshape(len(states), -1)) / STEP
        self._slopes = ((hidden > 0) & (hidden < MAX_INPUT)) * (kept / STEP)
        self._slopes = self._slopes.astype(np.float32, copy=False)
        return states + self.second.forward(_round(hidden, 0) * kept)

    def backward(self, gradient: np.ndarray, batch: Batch, rates: Rates) -> np.ndarray:
        of_hidden = self.second.backward(gradient, rates) * self._slopes
        of_inputs = self.first.backward(of_hidden, rates).reshape(len(gradient), TAPS, WIDTH)
        distance = self.distance
        of_steps = of_inputs[:, 1] + self._averaging.T @ (batch.membership @ of_inputs[:, 3])
        of_steps[:-distance] += of_inputs[distance:, 0] * self._joined
        of_steps[distance:] += of_inputs[:-distance, 2] * self._joined
        return gradient + of_steps / STEP


class Network:
    def __init__(self, keys: np.ndarray, rows: np.ndarray, layers: Sequence[BinaryLayer]) -> None:
        self.keys = keys  # int32: the hashes of the words with rows, the most useful first
        self.rows = np.ascontiguousarray(rows, np.float32)  # [TRIGRAM_ROWS + word, WIDTH]
        self.squares = np.zeros(len(rows), np.float32)  # Adagrad's
        self.layers = list(layers)
        self.blocks = list(map(Block, layers[::2], layers[1::2], DISTANCES))

    @classmethod
    def untrained(cls, keys: np.ndarray, word_rows: np.ndarray, random: np.random.Generator) -> Self:
        shapes = [((HIDDEN, TAPS * WIDTH), 1.0), ((WIDTH, HIDDEN), 0.2)] * len(DISTANCES)
        layers = [
            BinaryLayer(random.uniform(-0.1, 0.1, shape), np.full(shape[0], gain), np.zeros(shape[0]))
            for shape, gain in shapes
        ]
        return cls(keys, np.concatenate([random.uniform(-0.05, 0.05, (TRIGRAM_ROWS, WIDTH)), word_rows]), layers)

    def embed(self, batch: Batch) -> np.ndarray:
        states = np.zeros((len(batch.words), WIDTH), np.float32)
        run("embed", *self._row_arguments(batch), states)
        return states

    def learn_rows(self, gradient: np.ndarray, batch: Batch, rates: Rates) -> None:
        """`gradient` is that of what `embed` gave."""
        means = np.einsum("ij,ij->i", gradient, gradient) / np.float32(WIDTH)
        run("move_rows", *self._row_arguments(batch), gradient, means, self.squares, rates.words, rates.trigrams)

    def learn_blocks(self, gradient: np.ndarray, batch: Batch, rates: Rates) -> np.ndarray:
        """Learn from the gradient of the last block's output, and give that of the first one's input."""
        for block in reversed(self.blocks):
            gradient = block.backward(gradient, batch, rates)
        return gradient

    def _row_arguments(self, batch: Batch) -> tuple[np.ndarray | int, ...]:
        corpus = batch.corpus
        return len(batch.words), batch.words, batch.rows, corpus.trigram_starts, corpus.trigrams, self.rows


def _round(values: np.ndarray, least: int) -> np.ndarray:
    rounded = np.rint(values)
    return rounded.clip(least, MAX_INPUT, out=rounded)
