"""From UTF-8 to an intent, in Python for Numba. `export/tflite/hd_graph.py` computes the same integers.

Only the compiler imports this. Besides `hd` models it serves training, with a text's features, and the models that
other runtimes score, with a text's words and the judge.
"""

from typing import Any

from numba import cfunc
from numba.types import CPointer, float32, int8, int32, intp, uint8, uint16, uint32, uint64, void

from bitintent.jit.bindings import FLOATS, INTS, bind
from bitintent.jit.intrinsics import BYTES, OPTIONS, Pointer, compiled, field, number, stack, table, view
from bitintent.models.hd.encoder import Field
from bitintent.models.hd.hashing import (
    HASH_ROOM,
    STATE_ROOM,
    STRETCH,
    SYMBOL_ROOM,
    WORD_COUNT,
    hash_stretch,
    hash_words,
)
from bitintent.models.hd.spec import MAX_WEIGHT, PEAK, WAYS, WEIGHT_BITS
from bitintent.models.hd.vectors import GROUP, add_rows, find_entry
from bitintent.models.head import BLOCK
from bitintent.models.head_kernel import score
from bitintent.models.judge_kernel import answering, is_too_long, rank_scores
from bitintent.text.fold.kernel import cut

_HASHES = CPointer(uint32)


@compiled
def _look_up(image: Pointer, hashes: Pointer, count: int, weights: Pointer) -> tuple[int, int]:
    """Replace `hashes` by the offsets of their rows. Gives how many have none, and the others' weight."""
    entries = table(image, Field.ENTRIES, uint16)
    buckets = field(image, Field.BUCKET_COUNT)
    reciprocal = uint64(uint32(field(image, Field.RECIPROCAL)))
    shift = uint64(field(image, Field.SHIFT))
    row_bytes = field(image, Field.DIM) >> 3
    for index in range(count):
        quotient = uint32(uint64(hashes[index]) * reciprocal >> shift)
        first = intp(uint32(hashes[index] - quotient * buckets)) * WAYS
        code = intp(find_entry(view(entries, first, uint16), uint16(hashes[index] << WEIGHT_BITS)))
        hashes[index] = (first + (code >> WEIGHT_BITS) % WAYS) * row_bytes
        weights[index] = code & MAX_WEIGHT
    unknown = total = int32(0)
    for index in range(count):
        unknown = int32(unknown + (weights[index] == 0))
        total = int32(total + weights[index])
    return unknown, total


@compiled
def _scale(sums: Pointer, total: int, dim: int, vector: Pointer) -> float:
    """From the weight of each dimension's set bits to the sum of the ±1 rows, as int8. Gives the factor."""
    peak = int32(1)
    for block in range(0, dim, BLOCK):
        for lane in range(block, block + BLOCK):
            sums[lane] = 2 * sums[lane] - total
            peak = max(peak, abs(sums[lane]))
    scale = int32(float32(PEAK) / float32(peak))  # as exact as an integer division, which some CPUs lack
    for block in range(0, dim, BLOCK):
        for lane in range(block, block + BLOCK):
            vector[lane] = int32(sums[lane] * scale) >> 16
    return float32(scale) * float32(2**-16)


@compiled
def _read(image: Pointer, text: Pointer, size: int, words: Pointer, scores: Pointer) -> tuple[int, Any]:
    fold = table(image, Field.FOLD, uint8)
    dim = field(image, Field.DIM)
    symbols = stack(SYMBOL_ROOM, int32)
    state = stack(STATE_ROOM, uint32)
    hashes = stack(HASH_ROOM, uint32)
    weights = stack(HASH_ROOM, uint8)
    sums = stack(dim, int32)
    for block in range(0, dim, BLOCK):
        for lane in range(block, block + BLOCK):
            sums[lane] = 0
    state[WORD_COUNT] = 0
    total = unknown = 0
    for start in range(0, size, STRETCH):
        count = hash_stretch(fold, text, start, size, symbols, state, hashes, words)
        missing, weight = _look_up(image, hashes, count, weights)
        total += weight
        unknown += missing
        for block in range(0, dim, BLOCK):
            part = view(sums, block, int32)
            bits = view(table(image, Field.ROWS, uint8), block >> 3, uint8)
            for first in range(0, count, GROUP):
                offsets = view(hashes, first, uint32)
                add_rows(part, bits, offsets, view(weights, first, uint8), min(GROUP, count - first))
    vector = stack(dim, int8)
    length = float32(int32(unknown)) * number(image, Field.UNKNOWN) * _scale(sums, total, dim, vector)
    return intp(state[WORD_COUNT]), score(table(image, Field.HEAD, uint8), vector, length, scores)


@compiled
def _parts(image: Pointer) -> tuple[Pointer, Pointer]:
    return table(image, Field.FOLD, uint8), table(image, Field.HEAD, uint8)


classify, rank = answering(_read, _parts)


def _features(fold: Pointer, text: Pointer, size: int, hashes: Pointer) -> int:
    """Write the hashes of a text's features, and give their count. `hashes` has room for three a byte and 32 more."""
    size = cut(fold, size)
    symbols = stack(SYMBOL_ROOM, int32)
    state = stack(STATE_ROOM, uint32)
    words = stack(size + 2, uint32)
    count = 0
    for start in range(0, size, STRETCH):
        count += hash_stretch(fold, text, start, size, symbols, state, view(hashes, count, uint32), words)
    return count


def _list_words(
    fold: Pointer, text: Pointer, sizes: Pointer, count: int, words: Pointer, starts: Pointer, too_long: Pointer
) -> None:
    """Fill in a `Words` for `count` texts that stand end to end. `words` has room for two more a text than bytes."""
    starts[0] = 0
    for index in range(count):
        room = view(words, starts[index], uint32)
        starts[index + 1] = starts[index] + hash_words(fold, text, cut(fold, sizes[index]), room)
        too_long[index] = is_too_long(fold, text, sizes[index])
        text = view(text, sizes[index], uint8)


def _rank_scores(
    judge: Pointer,
    scores: Pointer,
    surplus: float,
    words: Pointer,
    count: int,
    is_vetoed: int,
    among: Pointer,
    top: int,
    intents: Pointer,
    confidences: Pointer,
) -> int:
    return rank_scores(judge, scores, surplus, words, count, is_vetoed != 0, among, top, intents, confidences)


def entry_points() -> dict[str, Any]:
    signatures = {
        "features": (_features, intp(BYTES, BYTES, intp, _HASHES)),
        "list_words": (_list_words, void(BYTES, BYTES, INTS, intp, _HASHES, INTS, BYTES)),
        "rank_scores": (_rank_scores, intp(BYTES, FLOATS, float32, _HASHES, intp, intp, BYTES, intp, INTS, FLOATS)),
    }
    own = {name: cfunc(signature, **OPTIONS)(function) for name, (function, signature) in signatures.items()}
    return bind(classify, rank) | own
