"""Compares a converted model's outputs with Keras's, on random inputs and on the user's own."""

from typing import Any

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.tensorflow_setup import tf
from bitintent.data.prepared import Prepared
from bitintent.litert.interpreter import open_interpreter
from bitintent.loading.lce import open_lce

_RANDOM_INPUTS = 100
_BATCH = 256
_AGREEMENT = 0.97  # rounding in a float layer may flip a sign that follows it


def input_sets(layers: list[Any], spec: Any, prepared: Prepared | None) -> dict[str, np.ndarray]:
    """Each set of inputs to check on, by what a message calls it. `spec` is the model's input, as a batch of one."""
    shape = tuple(spec.shape[1:])
    dtype = spec.dtype.as_numpy_dtype
    rng = np.random.default_rng(0)
    vocabularies = [layer.input_dim for layer in layers if type(layer).__name__ == "Embedding"]
    random: np.ndarray
    if vocabularies:
        random = rng.integers(min(vocabularies), size=(_RANDOM_INPUTS, *shape))
    else:
        random = rng.standard_normal((_RANDOM_INPUTS, *shape))
    sets = {"random inputs": random.astype(dtype)}
    if prepared is not None:
        (own,) = prepared.in_order(["input"])
        if _without_ones(own.shape[1:]) != _without_ones(shape):
            raise BitintentError(
                f"the model takes inputs of the shape {shape}, but {prepared.name} has {own.shape[1:]}"
            )
        sets[f"inputs in {prepared.name}"] = own.reshape(-1, *shape).astype(dtype)
    return sets


def _without_ones(shape: tuple[int, ...]) -> list[int]:
    return [size for size in shape if size != 1]


def run_keras(network: Any, samples: np.ndarray, name: str) -> np.ndarray:
    """The outputs of `network`, as [sample, score]."""
    batches = [samples[start : start + _BATCH] for start in range(0, len(samples), _BATCH)]
    try:
        outputs = [network(batch, training=False).numpy() for batch in batches]
    except tf.errors.InvalidArgumentError as error:  # such as a token's number past the vocabulary
        reason = " ".join(error.message.split())
        raise BitintentError(f"the model cannot take the {name}: {reason:.300}") from error
    return np.concatenate(outputs).reshape(len(samples), -1)


def check_outputs(flatbuffer: bytes, to: str, samples: np.ndarray, wanted: np.ndarray, name: str) -> None:
    """Raise unless the converted model gives `wanted` for nearly all of `samples`."""
    if to == "lce":
        interpreter = open_lce(flatbuffer, "the export")
        outputs = [interpreter.predict([sample[None]])[0] for sample in samples]
    else:
        run = open_interpreter(flatbuffer).get_signature_runner()
        outputs = [run(input=sample[None])["scores"] for sample in samples]
    got = np.concatenate(outputs).reshape(wanted.shape)
    agrees = np.isclose(got, wanted, rtol=1e-3, atol=1e-4 * np.abs(wanted).max()).all(axis=1)
    if agrees.mean() < _AGREEMENT:
        raise BitintentError(
            f"the export disagrees with Keras on {(~agrees).sum()} of {len(samples)} {name}. Nothing was written"
        )
