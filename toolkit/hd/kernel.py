"""From UTF-8 to an intent, in Python for Numba. `export/hd_graph.py` computes the same integers.

Only the compiler imports this. It serves `predict` and gives training its features.
"""

import math

from numba import cfunc
from numba.types import CPointer, float32, int8, int32, intp, uint8, uint16, uint32, uint64

from bitintent.hd.encoder import Field
from bitintent.hd.spec import (
    BIGRAM_KEYS,
    BLOCK_BITS,
    FEATURE_ROOM,
    KIND_BITS,
    MARK,
    MASK,
    MAX_BYTES,
    MAX_DIM,
    PAGE,
    PAGE_BITS,
    PAIR,
    PAIR_BITS,
    PEAK,
    PRIME,
    RELATIVE,
    TRIGRAM_KEYS,
)
from bitintent.hd.vectors import GROUP, add_rows, dot
from bitintent.machine.bindings import bind
from bitintent.machine.intrinsics import BYTES, OPTIONS, Pointer, address, compiled, stack, view

_INVALID = 1 << 21
_LANES = 16
_SYMBOL_ROOM = MAX_BYTES + 4 + _LANES


@compiled
def _field(image: Pointer, field: Field) -> int:
    return intp(view(image, 0, int32)[field.value])


@compiled
def _number(image: Pointer, field: Field) -> float:
    return view(image, 0, float32)[field.value]


@compiled
def _decode(text: Pointer, start: int, size: int) -> int:
    """The code point whose lead byte is at `start`. A bad or cut sequence lies past every page."""
    lead = intp(text[start])
    following = 1 + (lead >= 0xE0) + (lead >= 0xF0)
    if lead > 0xF4 or start + following >= size:
        return _INVALID
    code = lead & 0x3F >> following
    for index in range(start + 1, start + 1 + following):
        if text[index] & 0xC0 != 0x80:
            return _INVALID
        code = code << 6 | text[index] & 0x3F
    return code


@compiled
def _fold(image: Pointer, text: Pointer, size: int, symbols: Pointer) -> int:
    """Write the text's symbols, at most `size + 1` of them, and give their count."""
    pages = view(image, _field(image, Field.PAGES), uint16)
    blocks = view(image, _field(image, Field.BLOCKS), int32)
    last_page = _field(image, Field.PAGE_COUNT) - 1
    last = 0
    symbols[0] = 0  # takes any mark that opens the text
    for index in range(size):
        if text[index] < 0x80:
            entry = intp(blocks[text[index]])
        elif text[index] < 0xC0:
            continue
        else:
            code = _decode(text, index, size)
            number = min(code >> PAGE_BITS, last_page)
            entry = intp(blocks[(pages[number] & ~RELATIVE) * PAGE + (code & PAGE - 1)])
            if pages[number] & RELATIVE:
                entry += number << PAGE_BITS + KIND_BITS
            if entry & (1 << KIND_BITS) - 1 == PAIR:
                last += 1
                symbols[last] = entry >> KIND_BITS + PAIR_BITS
                entry &= (1 << PAIR_BITS) - 1 << KIND_BITS
        if entry & MARK:
            symbols[last] += entry >> KIND_BITS
        else:
            last += 1
            symbols[last] = entry >> KIND_BITS
    return last + 1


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
    symbols = view(stack(_SYMBOL_ROOM, int32), 1, int32)
    length = _fold(image, text, min(size, _field(image, Field.MAX_BYTES)), symbols)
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
def _bundle(image: Pointer, hashes: Pointer, count: int, vector: Pointer) -> None:
    """Sum the features' weighted ±1 rows, and scale the sums to int8."""
    dim, rows = _field(image, Field.DIM), _field(image, Field.ROW_COUNT)
    table = view(image, _field(image, Field.ROWS), uint8)
    row_weights = view(image, _field(image, Field.WEIGHTS), uint8)
    sums, weights = stack(MAX_DIM, int32), stack(FEATURE_ROOM, uint8)

    # The remainder by two multiplications (Lemire, Kaser and Kurz 2019), exact for up to 2**16 rows.
    reciprocal, total = (1 << 48) // rows + 1, 0
    for index in range(count):
        row = intp(uint64(hashes[index] * reciprocal & (1 << 48) - 1) * uint64(rows) >> uint64(48))
        hashes[index], weights[index] = row * (dim >> 3), row_weights[row]
        total += weights[index]

    peak = int32(0)
    for block in range(0, dim, BLOCK_BITS):
        part, bits = view(sums, block, int32), view(table, block >> 3, uint8)
        for lane in range(BLOCK_BITS):
            part[lane] = -(total >> 1)
        for start in range(0, count, GROUP):
            add_rows(part, bits, view(hashes, start, uint32), view(weights, start, uint8), min(GROUP, count - start))
        for lane in range(BLOCK_BITS):
            part[lane] = 2 * part[lane] - (total & 1)  # twice the set bits' weight, less all the weight
            peak = max(peak, int32(abs(part[lane])))

    scale = uint32(PEAK) // uint32(max(peak, 1))
    for block in range(0, dim, BLOCK_BITS):
        for lane in range(block, block + BLOCK_BITS):
            vector[lane] = int32(sums[lane] * scale) >> 16


@compiled
def _logistic(x: float) -> float:
    """1 / (1 + e**-x), by squaring a short series, since the kernel has no C library."""
    y = max(-64.0, min(64.0, x)) / -256.0
    power = 1.0 + y * (1.0 + y * (1 / 2 + y * (1 / 6 + y / 24)))
    for _ in range(8):
        power *= power
    return 1.0 / (1.0 + power)


@compiled
def _score(image: Pointer, vector: Pointer, scores: Pointer) -> tuple[int, float]:
    dim = _field(image, Field.DIM)
    prototypes = view(image, _field(image, Field.PROTOTYPES), uint8)
    squares, excess = int32(0), int32(0)
    for block in range(0, dim, BLOCK_BITS):
        for lane in range(block, block + BLOCK_BITS):
            squares = int32(squares + vector[lane] * vector[lane])
            excess = int32(excess + vector[lane])
    to_cosine = float32(1.0) / (float32(math.sqrt(float32(max(squares, 1)))) * _number(image, Field.NORM))

    intent, best, second = 0, -(1 << 30), -(1 << 30)
    for index in range(_field(image, Field.INTENT_COUNT)):
        prototype = view(prototypes, index * dim, uint8)
        score = -128 * excess
        if dim == 256:  # the default width adds up its lanes once, not once a block
            score += dot(prototype, vector, 256)
        else:
            for block in range(0, dim, BLOCK_BITS):
                score += dot(view(prototype, block, uint8), view(vector, block, int8), BLOCK_BITS)
        if address(scores) != 0:
            scores[index] = float32(score) * to_cosine
        intent = index if score > best else intent
        best, second = max(best, score), max(second, min(best, score))

    if squares == 0:
        return -1, float32(0)
    evidence = _number(image, Field.TOP) * best + _number(image, Field.MARGIN) * (best - second)
    confidence = float32(_logistic(evidence * to_cosine + _number(image, Field.BIAS)))
    return (intent if confidence >= _number(image, Field.THRESHOLD) else -1), confidence


@compiled
def classify(image: Pointer, text: Pointer, size: int, scores: Pointer) -> tuple[int, float]:
    hashes, vector = stack(FEATURE_ROOM, uint32), stack(MAX_DIM, int8)
    _bundle(image, hashes, _hash_features(image, text, size, hashes), vector)
    return _score(image, vector, scores)


@cfunc(intp(BYTES, BYTES, intp, CPointer(uint32)), **OPTIONS)
def features(image: Pointer, text: Pointer, size: int, hashes: Pointer) -> int:
    return _hash_features(image, text, size, hashes)


ENTRY_POINTS = {**bind(classify), "features": features}
