"""Turns a tuned network's floats into the bits and integers that the kernel runs on."""

import numpy as np

from bitintent.models.tagger.spec import GAIN_SHIFT, MAX_STATE, ONE, POINT, TRIGRAM_ROWS, WIDTH
from bitintent.training.tagger.fitting import EMISSION_STEPS, TaskNetwork
from bitintent.training.tagger.network import STEP, BinaryLayer


def pack_network(tuned: TaskNetwork, trigram_rows: int) -> dict[str, np.ndarray]:
    network = tuned.network
    order = np.argsort(network.keys)
    gains, biases = [], []
    for block in network.blocks:
        first, second = _scaling(block.first, 1 / float(STEP)), _scaling(block.second, ONE)
        gains.append(np.append(first[0], second[0]))
        biases.append(np.append(first[1], second[1]))
    return {
        "word_keys": network.keys[order],
        "word_rows": _pack_rows(network.rows[TRIGRAM_ROWS:][order]),
        "trigram_rows": _pack_rows(network.rows[:trigram_rows]),
        "vectors": _to_int8(ONE * tuned.vectors.value),
        "first_weights": np.stack([_pack_weights(block.first) for block in network.blocks]),
        "second_weights": np.stack([_pack_weights(block.second) for block in network.blocks]),
        "gains": np.rint(gains).astype(np.int32),
        "biases": np.rint(biases).astype(np.int32),
        "emissions": _to_int8(EMISSION_STEPS * tuned.emissions.value[1:].reshape(-1, 2, WIDTH)),
        "transitions": np.rint(POINT * tuned.transitions.value).astype(np.int32),
    }


def _scaling(layer: BinaryLayer, steps: float) -> tuple[np.ndarray, np.ndarray]:
    """The gains and biases that give the layer's outputs, rounded, with `steps` to 1.0."""
    factor = steps * (1 << GAIN_SHIFT)
    return factor * layer.scale * layer.gains.value, factor * layer.biases.value + (1 << GAIN_SHIFT - 1)


def _pack_rows(rows: np.ndarray) -> np.ndarray:
    """Bit j of byte i is dimension 16 j + i, and is set for +1."""
    return np.packbits((rows >= 0).reshape(len(rows), 8, WIDTH // 8), axis=1, bitorder="little")[:, 0]


def _pack_weights(layer: BinaryLayer) -> np.ndarray:
    """[input / 8, output]: bit j is for the input 8 i + j."""
    return np.packbits(~np.signbit(layer.weights.value.T), axis=0, bitorder="little")


def _to_int8(values: np.ndarray) -> np.ndarray:
    return np.rint(values).clip(-MAX_STATE, MAX_STATE).astype(np.int8)
