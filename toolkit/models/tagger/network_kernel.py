"""The context network, which gives each word of a command a state that depends on its neighbours."""

from numba.types import int8, int16, int32, uint8

from bitintent.jit.intrinsics import Pointer, compiled, field, stack, table, view
from bitintent.models.tagger.arithmetic import LANES, activate, add_outputs, first_state
from bitintent.models.tagger.keys_kernel import find_key
from bitintent.models.tagger.layout import Field
from bitintent.models.tagger.numbers_kernel import word_role
from bitintent.models.tagger.spec import (
    DISTANCES,
    HALF_MORE,
    HIDDEN,
    INPUT_SHIFT,
    MAX_INPUT,
    MAX_TRIGRAMS,
    MAX_WORDS,
    MEAN_SHIFT,
    NUMBER_CLASS,
    TAPS,
    UNIT,
    UNIT_CLASS,
    WIDTH,
    WORD_WEIGHT,
)
from bitintent.models.tagger.vectors import TABLE_BYTES, TABLE_INPUTS, add_products, make_tables
from bitintent.text.words import FIRST_TRIGRAM, HASH, RECORD

_ROW_BYTES = WIDTH // 8
_TAP_BYTES = WIDTH * HIDDEN // 8  # of one tap's weights, and of the second layer's too
_TABLES = TABLE_BYTES * WIDTH  # the bytes of one word's
_RING = 2 * max(DISTANCES) + 1  # words whose tables are needed at once
_BLOCKS = len(DISTANCES)
assert MAX_WORDS * MAX_INPUT < 1 << 15  # the sums for a mean are int16


@compiled
def encode(
    image: Pointer, intent: int, text: Pointer, words: Pointer, count: int, trigrams: Pointer, states: Pointer
) -> None:
    """Write the int8 `states` [word, WIDTH] of `count` words."""
    for word in range(count):
        _embed(image, intent, text, view(words, word * RECORD, int32), trigrams, view(states, word * WIDTH, int8))
    for block in range(_BLOCKS):
        _run_block(image, block, states, count)


@compiled
def _clamp(value: int, low: int, high: int) -> int:
    return min(int32(high), max(int32(low), int32(value)))


@compiled
def _count_bits(row: Pointer, counts: Pointer) -> None:
    """Bit j of byte i of a row is its dimension 16 j + i."""
    for plane in range(8):
        for byte in range(_ROW_BYTES):
            counts[plane * _ROW_BYTES + byte] += uint8(row[byte] >> uint8(plane)) & uint8(1)


@compiled
def _word_class(image: Pointer, text: Pointer, word: Pointer) -> int:
    """NUMBER_CLASS, UNIT_CLASS, or -1 for a word of neither."""
    role = word_role(image, text, word)
    return NUMBER_CLASS if 0 <= role <= HALF_MORE else UNIT_CLASS if role == UNIT else -1


@compiled
def _embed(image: Pointer, intent: int, text: Pointer, word: Pointer, trigrams: Pointer, state: Pointer) -> None:
    own = stack(WIDTH, uint8)
    shared = stack(WIDTH, uint8)
    for lane in range(WIDTH):
        own[lane] = shared[lane] = 0
    row = find_key(table(image, Field.WORDS, uint8), word[HASH])
    if row >= 0:
        _count_bits(view(table(image, Field.WORD_ROWS, uint8), row * _ROW_BYTES, uint8), own)
    first = word[FIRST_TRIGRAM]
    count = min(word[RECORD + FIRST_TRIGRAM] - first, MAX_TRIGRAMS)
    for place in range(first, first + count):
        offset = (trigrams[place] & field(image, Field.TRIGRAM_MASK)) * _ROW_BYTES
        _count_bits(view(table(image, Field.TRIGRAM_ROWS, uint8), offset, uint8), shared)

    vectors = table(image, Field.VECTORS, int8)
    of_intent = view(vectors, table(image, Field.INTENT_USES, int32)[2 * intent + 1] * WIDTH, int8)
    of_class = view(vectors, (_word_class(image, text, word) + 1) * WIDTH, int8)  # the first vector is zeros
    word_weight = int16(WORD_WEIGHT if row >= 0 else 0)
    trigram_weight = int16(table(image, Field.TRIGRAM_WEIGHTS, int32)[count])
    for lane in range(0, WIDTH, LANES):
        parts = view(own, lane, int8), view(shared, lane, int8), view(of_intent, lane, int8), view(of_class, lane, int8)
        first_state(view(state, lane, int8), parts, count, trigram_weight, word_weight)


@compiled
def _to_input(state: int) -> int:
    """A state in the steps that a layer takes. One within ±MAX_INPUT steps needs no more than a byte."""
    limited = min(int8(MAX_INPUT << INPUT_SHIFT), max(int8(-MAX_INPUT << INPUT_SHIFT), state))
    return int8(int8(limited + (1 << INPUT_SHIFT - 1)) >> INPUT_SHIFT)


@compiled
def _tabulate(inputs: Pointer, count: int, tables: Pointer) -> None:
    for first in range(0, count, TABLE_INPUTS):
        make_tables(view(inputs, first, int8), view(tables, TABLE_BYTES * first, uint8))


@compiled
def _run_block(image: Pointer, block: int, states: Pointer, count: int) -> None:
    """Add the block's output to the states in place. A word's tables are made before its state changes."""
    weights = view(table(image, Field.WEIGHTS, uint8), block * (TAPS + 1) * _TAP_BYTES, uint8)
    gains = view(table(image, Field.GAINS, int32), block * (HIDDEN + WIDTH), int32)
    biases = view(table(image, Field.BIASES, int32), block * (HIDDEN + WIDTH), int32)
    distance = table(image, Field.DISTANCES, int32)[block]
    inputs = stack(WIDTH, int8)
    tables = stack(_TABLES, uint8)
    ring = stack(_RING * _TABLES, uint8)
    sums = stack(WIDTH, int16)
    of_mean = stack(HIDDEN, int16)

    for lane in range(WIDTH):
        sums[lane] = 0
    for word in range(count):
        for lane in range(WIDTH):
            sums[lane] += _to_input(states[word * WIDTH + lane])
    reciprocal = table(image, Field.RECIPROCALS, int32)[count]
    for lane in range(WIDTH):
        mean = int32(sums[lane] * reciprocal + (1 << MEAN_SHIFT - 1)) >> MEAN_SHIFT
        inputs[lane] = _clamp(mean, -MAX_INPUT, MAX_INPUT)
    _tabulate(inputs, WIDTH, tables)
    for lane in range(HIDDEN):
        of_mean[lane] = 0
    add_products(of_mean, view(weights, (TAPS - 1) * _TAP_BYTES, uint8), tables, WIDTH, HIDDEN)

    newest = 0  # the place in the ring of the word `ahead`
    for ahead in range(count + distance):
        newest = newest + 1 if newest + 1 < _RING else 0
        if ahead < count:
            for lane in range(WIDTH):
                inputs[lane] = _to_input(states[ahead * WIDTH + lane])
            _tabulate(inputs, WIDTH, view(ring, newest * _TABLES, uint8))
        if ahead < distance:
            continue
        for lane in range(HIDDEN):
            sums[lane] = of_mean[lane]
        for tap in range(TAPS - 1):
            back = (2 - tap) * distance
            if 0 <= ahead - back < count:
                place = newest - back if newest >= back else newest - back + _RING
                add_products(
                    sums, view(weights, tap * _TAP_BYTES, uint8), view(ring, place * _TABLES, uint8), WIDTH, HIDDEN
                )
        for lane in range(0, HIDDEN, LANES):
            activate(
                view(inputs, lane, int8), view(sums, lane, int16), view(gains, lane, int32), view(biases, lane, int32)
            )
        _tabulate(inputs, HIDDEN, tables)
        for lane in range(WIDTH):
            sums[lane] = 0
        add_products(sums, view(weights, TAPS * _TAP_BYTES, uint8), tables, HIDDEN, WIDTH)
        state = view(states, (ahead - distance) * WIDTH, int8)
        for lane in range(0, WIDTH, LANES):
            its_gains, its_biases = view(gains, HIDDEN + lane, int32), view(biases, HIDDEN + lane, int32)
            add_outputs(view(state, lane, int8), view(sums, lane, int16), its_gains, its_biases)
