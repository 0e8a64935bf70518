"""The context network of `models/tagger/network_kernel.py`. Floats hold its integers, which are below 2**24."""

from typing import Any

import numpy as np

from bitintent.export.tflite.tagger.words import Words, find_keys
from bitintent.litert.arrays import Array, concatenate, first_rows, ints, op, take
from bitintent.litert.graph import Graph
from bitintent.models.tagger import spec

Tensors = dict[str, np.ndarray]


def encode(tensors: Tensors, vector: Array, words: Words, roles: Array) -> Array:
    """The states [word, WIDTH], for the intent whose row of `vectors` is `vector`. No words give one state."""
    count = words.number.at_least(1)
    states = _first_states(tensors, vector, words, roles, count)
    places = op("RANGE", [ints(0), count, ints(1)], (1,))
    reciprocal = take(np.float32((2 << spec.MEAN_SHIFT) // np.arange(1, spec.MAX_WORDS + 1)), count - 1)
    for block in range(len(spec.DISTANCES)):
        states = _run_block(tensors, block, states, places, reciprocal)
    return states


def multiply(inputs: Array, weights: Array) -> Array:
    """[row, input] by [output, input]."""
    biases = np.zeros(weights.shape[0], np.float32)
    return op("FULLY_CONNECTED", [inputs, weights, biases], (inputs.shape[0], weights.shape[0]))


def _first_states(tensors: Tensors, vector: Array, words: Words, roles: Array, count: Array) -> Array:
    trigram_counts = first_rows(words.trigram_counts, count).at_most(spec.MAX_TRIGRAMS)
    steps = ints(range(spec.MAX_TRIGRAMS))
    is_trigram = trigram_counts.column() > steps
    trigrams = words.trigrams[(first_rows(words.first_trigrams, count).column() + steps) * is_trigram]
    signs = _row_signs(tensors["trigram_rows"], trigrams % len(tensors["trigram_rows"]))
    chosen = is_trigram.astype(np.float32).reshape(-1, 1, spec.MAX_TRIGRAMS)
    totals = op("BATCH_MATMUL", [chosen, signs], (1, 1, spec.WIDTH)).reshape(-1, spec.WIDTH)
    states = _rounded(
        totals * take(np.array(spec.TRIGRAM_WEIGHTS, np.float32), trigram_counts).column(), spec.TRIGRAM_SHIFT
    )

    rows = find_keys(tensors["word_keys"], first_rows(words.hashes, count))
    weights = (rows < len(tensors["word_keys"])).astype(np.float32) * spec.WORD_WEIGHT
    states += _row_signs(np.pad(tensors["word_rows"], ((0, 1), (0, 0))), rows) * weights.column()

    roles = first_rows(roles, count)
    is_number = (roles >= 0) & (roles <= spec.HALF_MORE)
    classes = is_number * ints(1 + spec.NUMBER_CLASS) + roles.equals(spec.UNIT) * ints(1 + spec.UNIT_CLASS)
    for row in (classes, vector):
        states += take(tensors["vectors"], row).astype(np.float32)
    return states.clip(-spec.MAX_STATE, spec.MAX_STATE)


def _row_signs(rows: np.ndarray, places: Array) -> Array:
    """The one-bit rows at `places` as ±1. They are stored with bit j of byte i as dimension 16 j + i."""
    bits = np.unpackbits(rows[:, None], axis=1, bitorder="little").reshape(-1, spec.WIDTH)
    in_order = np.packbits(bits, axis=1, bitorder="little")
    return take(Graph.BYTE_SIGNS, take(in_order, places)).reshape(-1, *places.shape[1:], spec.WIDTH)


def _run_block(tensors: Tensors, block: int, states: Array, places: Array, reciprocal: Array) -> Array:
    distance = spec.DISTANCES[block]
    steps = _rounded(states, spec.INPUT_SHIFT).clip(-spec.MAX_INPUT, spec.MAX_INPUT)
    mean = _rounded(steps.sum(axis=0) * reciprocal, spec.MEAN_SHIFT).clip(-spec.MAX_INPUT, spec.MAX_INPUT)

    # Row 0 is the mean. Rows of zeros stand for the neighbours that the sentence lacks.
    edge = np.zeros((distance, spec.WIDTH), np.float32)
    rows = concatenate(mean.reshape(1, -1), edge, steps, edge)
    taps = places.column() * ints([1, 1, 1, 0]) + ints([1, 1 + distance, 1 + 2 * distance, 0])
    inputs = rows[taps].reshape(-1, spec.TAPS * spec.WIDTH)

    gains = np.split(tensors["gains"][block], [spec.HIDDEN])
    biases = np.split(tensors["biases"][block], [spec.HIDDEN])
    hidden = _layer(inputs, tensors["first_weights"][block], gains[0], biases[0]).clip(0, spec.MAX_INPUT)
    outputs = _layer(hidden, tensors["second_weights"][block], gains[1], biases[1])
    return (states + outputs).clip(-spec.MAX_STATE, spec.MAX_STATE)


def _layer(inputs: Array, bits: np.ndarray, gains: Any, biases: Any) -> Array:
    """A one-bit layer. An output that a float cannot hold exactly is far past where the caller clips it."""
    weights = Array(inputs.scope, inputs.scope.graph.unpack_bytes(bits.T), (bits.shape[1], 8 * len(bits)))
    scaled = multiply(inputs, weights).astype(np.int32) * gains + biases
    return (scaled.astype(np.float32) * 2.0**-spec.GAIN_SHIFT).floor()


def _rounded(values: Array, shift: int) -> Array:
    return (values * 2.0**-shift + 0.5).floor()
