"""The file of a distilled context network. The one in the package is where every tagger starts."""

from pathlib import Path

import numpy as np

from bitintent.core.files import StrPath, read_file
from bitintent.core.modelfile import MAX_MODEL_BYTES, Tensor, pack, reporting_damage, unpack
from bitintent.models.tagger.spec import DISTANCES
from bitintent.training.tagger.network import BinaryLayer, Network

CONTEXT_PATH = Path(__file__).with_name("context.table")
# The float behind a row's bit is stored as its sign, and whether it is in the row's larger half.
_SMALL, _LARGE = 0.25, 0.75


def context_bytes(network: Network, notes: dict[str, object]) -> bytes:
    sizes = np.abs(network.rows)
    arrays = {
        "keys": network.keys,
        "signs": np.packbits(network.rows >= 0, axis=1),
        "large": np.packbits(sizes > np.median(sizes, axis=1, keepdims=True), axis=1),
    }
    for number, layer in enumerate(network.layers):
        weights = layer.weights.value / np.abs(layer.weights.value).max()
        arrays[f"weights{number}"] = np.floor(127.9 * weights).astype(np.int8)  # rounding down keeps each sign
        arrays[f"gains{number}"] = layer.gains.value
        arrays[f"biases{number}"] = layer.biases.value
    return pack({"model": "context", **notes}, {name: Tensor.of(array) for name, array in arrays.items()})


def load_context(path: StrPath | None = None) -> Network:
    name = str(path or CONTEXT_PATH)
    with reporting_damage(name):
        arrays = {key: tensor.array() for key, tensor in unpack(read_file(name, MAX_MODEL_BYTES), name)[1].items()}
        codes = 2 * np.unpackbits(arrays["signs"], axis=1) + np.unpackbits(arrays["large"], axis=1)
        layers = [
            BinaryLayer((arrays[f"weights{number}"] + 0.5) / 128, arrays[f"gains{number}"], arrays[f"biases{number}"])
            for number in range(2 * len(DISTANCES))
        ]
        return Network(arrays["keys"], np.array([-_SMALL, -_LARGE, _SMALL, _LARGE], np.float32)[codes], layers)
