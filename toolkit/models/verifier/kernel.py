"""The verifier, in Python for Numba. `export/verifier_graph.py` computes the same."""

from typing import Any

from numba import types
from numba.extending import intrinsic
from numba.types import float32, int8, int32, intp, uint32, uint64

from bitintent.jit.intrinsics import Pointer, compiled, field, stack, table, view
from bitintent.jit.vectors import I32, load_vector, reduce_lanes, splat, store_vector
from bitintent.models.verifier.codes import NO_VERDICT, UNKNOWN, UNRELATED
from bitintent.models.verifier.tables import HIDDEN, INPUTS, KEY_MASK, LANES, TRAITS, VERDICT_LOGITS, WAYS
from bitintent.models.verifier.tables import VerifierField as Field

_ACCEPTED_LOGIT, _REFUSED_LOGIT, _ = VERDICT_LOGITS


@intrinsic
def _add_weighted(_: Any, sums: Any, weights: Any, factor: Any) -> Any:
    """Add `factor` times HIDDEN `weights` to as many `sums`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, weights = (load_vector(builder, pointer, arguments[2].type, HIDDEN) for pointer in arguments[:2])
        store_vector(
            builder, arguments[0], builder.fadd(sums, builder.fmul(weights, splat(builder, arguments[2], HIDDEN)))
        )

    return types.void(sums, weights, float32), generate


@intrinsic
def _least_difference(_: Any, bucket: Any, key: Any) -> Any:
    """The least of a bucket's entries less `key`, as unsigned numbers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        differences = builder.sub(load_vector(builder, arguments[0], I32, WAYS), splat(builder, arguments[1], WAYS))
        return reduce_lanes(builder, "umin", differences)

    return uint32(bucket, uint32), generate


@compiled
def _find(image: Pointer, hashed: int, missing: int) -> int:
    """The code of a hash, or `missing` if it has no entry."""
    key = uint32(hashed & KEY_MASK)
    quotient = uint32(uint64(key) * uint64(uint32(field(image, Field.RECIPROCAL))) >> uint64(field(image, Field.SHIFT)))
    first = intp(uint32(key - quotient * field(image, Field.BUCKETS))) * WAYS
    return intp(min(uint32(missing), _least_difference(view(table(image, Field.ENTRIES, uint32), first, uint32), key)))


@compiled
def _read_words(image: Pointer, words: Pointer, count: int, salt: int, inputs: Pointer) -> int:
    """Write each lane's peak over the sentence's words and its end. Gives the sentence's verdict.

    A word's value in a lane is its own, plus what it and all the words before it carry on. That is how a negation
    reaches the words that follow it, and the peak is how one word overrules the rest.
    """
    vectors = table(image, Field.VECTORS, int8)
    carried = stack(LANES, int32)
    peaks = stack(LANES, int32)
    for lane in range(LANES):
        carried[lane] = 0
        peaks[lane] = -(1 << 30)
    total = uint32(0)
    sentence = uint32(salt)
    for index in range(count + 1):
        word = words[index] if index < count else uint32(0)
        total = uint32(total + word)
        sentence = uint32(sentence + total)
        of_class = view(vectors, _find(image, word, UNKNOWN) * 2 * LANES, int8)
        of_relation = view(vectors, _find(image, uint32(word + salt), UNRELATED) * 2 * LANES, int8)
        for lane in range(LANES):
            carried[lane] += int32(of_class[LANES + lane] + of_relation[LANES + lane])
            peaks[lane] = max(peaks[lane], int32(carried[lane] + of_class[lane] + of_relation[lane]))
    for lane in range(LANES):
        inputs[lane] = float32(peaks[lane])
    return _find(image, sentence, NO_VERDICT)


@compiled
def verify(image: Pointer, words: Pointer, count: int, intent: int, signals: tuple[float, float, float]) -> float:
    """The logit of the chance that a sentence asks for `intent`.

    `words` are the hashes of its `count` words. `signals` are the intent's closeness and lead, which `Calibration`
    defines, and the sentence's surplus, which `head_kernel.score` does.
    """
    inputs = stack(INPUTS, float32)
    verdict = _read_words(image, words, count, table(image, Field.SALTS, uint32)[intent], inputs)
    traits = view(table(image, Field.TRAITS, int8), intent * TRAITS, int8)
    for index in range(TRAITS):
        inputs[LANES + index] = float32(traits[index])
    closeness, lead, surplus = signals
    inputs[INPUTS - 3] = closeness
    inputs[INPUTS - 2] = lead
    inputs[INPUTS - 1] = surplus

    weights = table(image, Field.HIDDEN, float32)
    hidden = stack(HIDDEN, float32)
    for unit in range(HIDDEN):
        hidden[unit] = weights[INPUTS * HIDDEN + unit]
    for index in range(INPUTS):
        _add_weighted(hidden, view(weights, index * HIDDEN, float32), inputs[index])

    output = table(image, Field.OUTPUT, float32)
    logit = output[HIDDEN] * closeness + output[HIDDEN + 1]
    for unit in range(HIDDEN):
        logit += max(hidden[unit], float32(0)) * output[unit]
    if verdict != NO_VERDICT:
        logit += float32(_REFUSED_LOGIT) if verdict else float32(_ACCEPTED_LOGIT)
    return logit
