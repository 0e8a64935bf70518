"""From UTF-8 to an intent, in Python for Numba. `export/hd_graph.py` computes the same integers.

Only the compiler imports this. It serves `predict` and gives training its features.
"""

from numba import cfunc
from numba.types import CPointer, float32, int8, int32, intp, uint8, uint16, uint32, uint64

from bitintent.fold.kernel import cut, fold
from bitintent.hd.encoder import Field
from bitintent.hd.spec import BIGRAM_KEYS, MASK, MAX_WEIGHT, PEAK, PRIME, TRIGRAM_KEYS, WAYS, WEIGHT_BITS
from bitintent.hd.vectors import GROUP, add_rows, find_way
from bitintent.head import BLOCK
from bitintent.head_kernel import answer
from bitintent.machine.bindings import bind
from bitintent.machine.intrinsics import BYTES, OPTIONS, Pointer, compiled, field, number, stack, table, view

_LANES = 16


@compiled
def _hash_trigram(left: int, middle: int, right: int) -> int:
    """Only letters see their neighbours. Squaring makes a word's sum depend on its letters' order."""
    sides = max(left, int32(0)) * TRIGRAM_KEYS[0] + max(right, int32(0)) * TRIGRAM_KEYS[2]
    mixed = uint32(middle * TRIGRAM_KEYS[1] + (sides if middle > 0 else 0) & MASK)
    square = uint64(mixed) * uint64(mixed)
    folded = uint32((square & uint64(PRIME)) + (square >> uint64(31)))  # 2**31 is 1, modulo PRIME
    return min(folded, uint32(folded - uint32(PRIME)))


@compiled
def _hash_features(image: Pointer, text: Pointer, size: int, hashes: Pointer) -> int:
    """Write the hash of each trigram, word and word bigram, and give their count.

    Each loop always stores, and moves on only past a real feature: a branch would often be mispredicted.
    """
    symbols = view(stack(size + 4 + _LANES, int32), 1, int32)
    length = fold(image, text, size, symbols)
    symbols[-1] = 0
    for lane in range(_LANES):
        symbols[length + lane] = 0
    for start in range(0, length, _LANES):
        for lane in range(_LANES):
            here = view(symbols, start + lane, int32)
            hashes[start + lane] = _hash_trigram(here[-1], here[0], here[1])

    # A word's hash is the sum of its trigrams'. Running sums at the words' ends overwrite spent symbols.
    count, words, total = 0, 0, 0
    for index in range(length):
        symbol, trigram = symbols[index], hashes[index]
        ends = (symbol != 0) & (min(symbol, symbols[index + 1]) <= 0)
        total += trigram
        hashes[count], symbols[words - 1] = trigram, total
        count += trigram != 0
        words += ends

    # Bigrams include the two with the sentence's ends, which count as words of hash 0.
    before, previous = 0, 0
    for index in range(words + 1):
        total = intp(symbols[index - 1]) if index < words else before
        word = total - before & MASK
        bigram = previous * BIGRAM_KEYS[0] + word * BIGRAM_KEYS[1] & MASK
        hashes[count] = word
        count += word != 0
        hashes[count] = bigram
        count += bigram != 0
        before, previous = total, word
    return count


@compiled
def _look_up(image: Pointer, hashes: Pointer, count: int, weights: Pointer) -> tuple[int, int]:
    """Replace `hashes` by the offsets of their rows, leaving out those with none. Gives their count and weight."""
    slots, buckets = table(image, Field.SLOTS, uint16), field(image, Field.BUCKET_COUNT)
    reciprocal, shift = uint64(uint32(field(image, Field.RECIPROCAL))), uint64(field(image, Field.SHIFT))
    row_bytes, known, total = field(image, Field.DIM) >> 3, 0, 0
    for index in range(count):
        quotient = uint32(uint64(hashes[index]) * reciprocal >> shift)
        first = intp(uint32(hashes[index] - quotient * buckets)) * WAYS
        way = intp(find_way(view(slots, first, uint16), uint16(hashes[index] << WEIGHT_BITS)))
        row = first + way % WAYS
        weight = slots[row] & MAX_WEIGHT * (way < WAYS)
        hashes[known], weights[known] = row * row_bytes, weight
        known += weight != 0
        total += weight
    return known, total


@compiled
def _bundle(image: Pointer, hashes: Pointer, features: int, vector: Pointer) -> float:
    """Sum the features' weighted ±1 rows, and scale the sums to int8. Gives the length of what is unknown."""
    dim, packed = field(image, Field.DIM), table(image, Field.ROWS, uint8)
    sums, weights = stack(dim, int32), stack(features, uint8)
    count, total = _look_up(image, hashes, features, weights)

    peak = int32(0)
    for block in range(0, dim, BLOCK):
        part, bits = view(sums, block, int32), view(packed, block >> 3, uint8)
        for lane in range(BLOCK):
            part[lane] = -(total >> 1)
        for start in range(0, count, GROUP):
            add_rows(part, bits, view(hashes, start, uint32), view(weights, start, uint8), min(GROUP, count - start))
        for lane in range(BLOCK):
            part[lane] = 2 * part[lane] - (total & 1)  # twice the set bits' weight, less all the weight
            peak = max(peak, int32(abs(part[lane])))

    scale = uint32(PEAK) // uint32(max(peak, 1))
    for block in range(0, dim, BLOCK):
        for lane in range(block, block + BLOCK):
            vector[lane] = int32(sums[lane] * scale) >> 16
    return float32(int32(features - count)) * number(image, Field.UNKNOWN) * float32(int32(scale)) * float32(2**-16)


@compiled
def classify(image: Pointer, text: Pointer, size: int, scores: Pointer) -> tuple[int, float]:
    folding = table(image, Field.FOLD, uint8)
    size = cut(folding, size)
    hashes, vector = stack(3 * size + 2 * _LANES, uint32), stack(field(image, Field.DIM), int8)
    unknown = _bundle(image, hashes, _hash_features(folding, text, size, hashes), vector)
    return answer(table(image, Field.HEAD, uint8), vector, unknown, scores)


@cfunc(intp(BYTES, BYTES, intp, CPointer(uint32)), **OPTIONS)
def features(image: Pointer, text: Pointer, size: int, hashes: Pointer) -> int:
    return _hash_features(image, text, cut(image, size), hashes)


ENTRY_POINTS = {**bind(classify), "features": features}
