"""From UTF-8 to an intent, in Python for Numba. `export/hd_graph.py` computes the same integers.

Only the compiler imports this. It serves `predict` and gives training its features and their sums.
"""

from typing import Any

from numba import cfunc
from numba.types import CPointer, float32, int8, int32, intp, uint8, uint16, uint32, uint64, void

from bitintent.jit.bindings import FLOATS, INTS, WORDS, bind
from bitintent.jit.intrinsics import BYTES, OPTIONS, Pointer, compiled, field, number, stack, table, view
from bitintent.jit.vectors import FAMILY
from bitintent.models.hd.encoder import Field
from bitintent.models.hd.spec import BIGRAM_KEYS, MASK, MAX_WEIGHT, PEAK, WAYS, WEIGHT_BITS
from bitintent.models.hd.vectors import GROUP, add_rows, find_slot, hash_trigrams
from bitintent.models.head import BLOCK
from bitintent.models.head_kernel import answer
from bitintent.text.fold.kernel import cut, fold_part

# A text is read a stretch at a time, so that the stack's size does not depend on it.
_STRETCH, _LANES = (32, 1) if FAMILY == "scalar" else (256, 16 if FAMILY == "x86" else 8)
_SYMBOL_ROOM = _STRETCH + 6 + _LANES
_HASH_ROOM = 3 * (_STRETCH + 3) + 3  # a symbol gives at most a trigram, a word and a bigram
_TOTAL, _BEFORE, _PREVIOUS = range(3)  # the sum of all trigrams, that sum at the last word's end, and that word


@compiled
def _hash_stretch(
    image: Pointer, text: Pointer, start: int, size: int, symbols: Pointer, state: Pointer, hashes: Pointer
) -> int:
    """Write the hash of each trigram, word and word bigram that the stretch from `start` completes. Gives their count.

    The start of `symbols`, and `state`, carry over from the stretch before.
    Each loop always stores, and moves on only past a real feature: a branch would often be mispredicted.
    """
    if start == 0:
        for index in range(3):
            symbols[index] = state[index] = 0
    is_end = start + _STRETCH >= size
    last = fold_part(image, text, start, min(start + _STRETCH, size), size, symbols, 2)
    for lane in range(_LANES + 2):
        symbols[last + 1 + lane] = 0
    # A mark may yet change the last symbol, so it and its neighbour wait.
    length = last if is_end else last - 2
    waiting = symbols[length], symbols[length + 1], symbols[length + 2]
    for first in range(0, length, _LANES):
        hash_trigrams(view(symbols, first, int32), view(hashes, first, uint32), _LANES)

    # A word's hash is the sum of its trigrams'. Running sums at the words' ends overwrite spent symbols.
    count, words, total, symbol = 0, 0, state[_TOTAL], symbols[1]
    for index in range(length):
        following, trigram = symbols[index + 2], hashes[index]
        total = uint32(total + trigram)
        hashes[count], symbols[words] = trigram, total
        count += trigram != 0
        words += (symbol != 0) & (min(symbol, following) <= 0)
        symbol = following

    # Bigrams include the two with the sentence's ends, which count as words of hash 0.
    before, previous = state[_BEFORE], state[_PREVIOUS]
    symbols[words] = total
    for index in range(words + is_end):
        word = uint32(symbols[index] - before & MASK)
        bigram = uint32(previous * BIGRAM_KEYS[0] + word * BIGRAM_KEYS[1] & MASK)
        hashes[count] = word
        count += word != 0
        hashes[count] = bigram
        count += bigram != 0
        before, previous = uint32(symbols[index]), word
    state[_TOTAL], state[_BEFORE], state[_PREVIOUS] = total, before, previous
    symbols[0], symbols[1], symbols[2] = waiting
    return count


@compiled
def _look_up(image: Pointer, hashes: Pointer, count: int, weights: Pointer) -> tuple[int, int]:
    """Replace `hashes` by the offsets of their rows. Gives how many have none, and the others' weight."""
    slots, buckets = table(image, Field.SLOTS, uint16), field(image, Field.BUCKET_COUNT)
    reciprocal = uint64(uint32(field(image, Field.RECIPROCAL)))
    shift = uint64(field(image, Field.SHIFT))
    row_bytes, unknown, total = field(image, Field.DIM) >> 3, int32(0), int32(0)
    for index in range(count):
        quotient = uint32(uint64(hashes[index]) * reciprocal >> shift)
        first = intp(uint32(hashes[index] - quotient * buckets)) * WAYS
        code = intp(find_slot(view(slots, first, uint16), uint16(hashes[index] << WEIGHT_BITS)))
        hashes[index] = (first + (code >> WEIGHT_BITS) % WAYS) * row_bytes
        weights[index] = code & MAX_WEIGHT
    for index in range(count):
        unknown, total = int32(unknown + (weights[index] == 0)), int32(total + weights[index])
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
def classify(image: Pointer, text: Pointer, size: int, scores: Pointer) -> tuple[int, float]:
    folding, dim = table(image, Field.FOLD, uint8), field(image, Field.DIM)
    size, symbols, state = cut(folding, size), stack(_SYMBOL_ROOM, int32), stack(3, uint32)
    hashes, weights, sums = stack(_HASH_ROOM, uint32), stack(_HASH_ROOM, uint8), stack(dim, int32)
    for block in range(0, dim, BLOCK):
        for lane in range(block, block + BLOCK):
            sums[lane] = 0
    total, unknown = 0, 0
    for start in range(0, size, _STRETCH):
        count = _hash_stretch(folding, text, start, size, symbols, state, hashes)
        missing, weight = _look_up(image, hashes, count, weights)
        total, unknown = total + weight, unknown + missing
        for block in range(0, dim, BLOCK):
            part = view(sums, block, int32)
            bits = view(table(image, Field.ROWS, uint8), block >> 3, uint8)
            for first in range(0, count, GROUP):
                add_rows(
                    part, bits, view(hashes, first, uint32), view(weights, first, uint8), min(GROUP, count - first)
                )
    vector = stack(dim, int8)
    length = float32(int32(unknown)) * number(image, Field.UNKNOWN) * _scale(sums, total, dim, vector)
    return answer(table(image, Field.HEAD, uint8), vector, length, scores)


def _features(image: Pointer, text: Pointer, size: int, hashes: Pointer) -> int:
    """`image` is a fold table's. `hashes` has room for three a byte and 32 more."""
    size, symbols, state, count = cut(image, size), stack(_SYMBOL_ROOM, int32), stack(3, uint32), 0
    for start in range(0, size, _STRETCH):
        count += _hash_stretch(image, text, start, size, symbols, state, view(hashes, count, uint32))
    return count


def _sum_rows(values: Pointer, starts: Pointer, count: int, rows: Pointer, dim: int, sums: Pointer) -> None:
    for sentence in range(count):
        total = view(sums, sentence * dim, float32)
        for index in range(starts[sentence], starts[sentence + 1]):
            row = view(rows, values[index] * dim, float32)
            for lane in range(dim):
                total[lane] += row[lane]


def entry_points() -> dict[str, Any]:
    features = cfunc(intp(BYTES, BYTES, intp, CPointer(uint32)), **OPTIONS)(_features)
    sum_rows = cfunc(void(INTS, WORDS, intp, FLOATS, intp, FLOATS), **OPTIONS)(_sum_rows)
    return {**bind(classify), "features": features, "sum_rows": sum_rows}
