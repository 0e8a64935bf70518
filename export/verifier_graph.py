"""The verifier as graph ops. It computes the same as `models/verifier/kernel.py`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bitintent.export.ops import Ops
from bitintent.models.verifier import codes
from bitintent.models.verifier.tables import HIDDEN, KEY_MASK, LANES, VERDICT_LOGITS, Verifier, salt

_RELU = 1  # as TFLite's ActivationFunctionType
_MISSING = np.array([[codes.UNKNOWN], [codes.UNRELATED], [codes.NO_VERDICT]], np.float32)
_VERDICTS = (codes.ACCEPTED, codes.REFUSED)


def add_verifier(
    graph: Ops,
    verifier: Verifier,
    intents: Sequence[str],
    words: Any,
    top: Any,
    signals: Sequence[Any],
    leniency: float,
) -> Any:
    """The head's two logits [1, 2], with the verifier's in place of the first.

    `words` is int64 [words + 1], their hashes and a 0. `top` is int32 [1], the intent to judge.
    `signals` are the logits, and the surplus [1, 1].
    """
    found = _find_codes(graph, verifier, intents, words, top)
    own, carried = _vectors(verifier)
    values = graph.op("ADD", graph.op("GATHER", own, found), graph.op("CUMSUM", graph.op("GATHER", carried, found), 2))
    peaks = graph.op("REDUCE_MAX", graph.op("SUM", values, 1), 1)
    traits = graph.op("GATHER", verifier.traits.array().astype(np.float32), top)
    first, second = _layers(verifier, leniency)
    inputs = graph.op("CONCATENATION", peaks, traits, *signals, axis=1)
    return graph.op(
        "FULLY_CONNECTED", graph.op("FULLY_CONNECTED", inputs, *first, fusedActivationFunction=_RELU), *second
    )


def _find_codes(graph: Ops, verifier: Verifier, intents: Sequence[str], words: Any, top: Any) -> Any:
    """int32 [1, 3, words + 1]: each word's class, its relation, and the verdict on the sentence up to it."""
    apply = graph.arithmetic
    sentences = graph.op("CUMSUM", graph.op("CUMSUM", words, 0), 0)
    salts = np.array([[[0], [salt(intent)], [salt(intent)]] for intent in intents], np.int64)
    hashes = graph.op("ADD", graph.op("PACK", words, words, sentences), graph.op("GATHER", salts, top))
    keys = graph.cast(apply("FLOOR_MOD", hashes, KEY_MASK + 1), np.int32)
    entries = graph.op("GATHER", verifier.entries.array().T, apply("FLOOR_MOD", keys, verifier.buckets), axis=1)
    differences = graph.op("ABS", graph.cast(graph.op("SUB", entries, keys), np.float32))
    return graph.cast(apply("MINIMUM", graph.op("REDUCE_MIN", differences, 0), _MISSING), np.int32)


def _vectors(verifier: Verifier) -> tuple[np.ndarray, np.ndarray]:
    """What each code adds and carries on. A verdict adds 1 to a lane of its own, and nothing else."""
    vectors = np.pad(verifier.vectors.array().astype(np.float32), ((0, 0), (0, 0), (0, len(_VERDICTS))))
    vectors[: codes.NO_VERDICT + 1] = 0
    for verdict in _VERDICTS:
        vectors[verdict, 0, LANES + verdict] = 1
    return vectors[:, 0], vectors[:, 1]


def _layers(verifier: Verifier, leniency: float) -> tuple[tuple[np.ndarray, ...], ...]:
    """The weights [output, input] and the biases of both layers.

    More hidden units pass the verdicts' lanes and the head's logits on, a logit x as relu(x) - relu(-x).
    """
    hidden, output = verifier.hidden.array(), verifier.output.array()
    weights = np.insert(hidden[:-1].T, [LANES] * len(_VERDICTS), 0, axis=1)
    inputs = np.eye(weights.shape[1], dtype=np.float32)
    passing = np.vstack([inputs[LANES : LANES + len(_VERDICTS)], inputs[-3:-1], -inputs[-3:-1]])
    first = (np.vstack([weights, passing]), np.pad(hidden[-1], (0, len(passing))))
    closeness = output[HIDDEN]
    asked = [*output[:HIDDEN], *VERDICT_LOGITS[: len(_VERDICTS)], closeness, 0, -closeness, 0]
    lead = [0] * (HIDDEN + len(_VERDICTS)) + [0, 1, 0, -1]
    return first, (np.array([asked, lead], np.float32), np.array([output[-1] + leniency, 0], np.float32))
