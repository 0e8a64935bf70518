"""From UTF-8 to the hashes of its trigrams, words and word pairs, in Python for Numba.

A text is read a stretch at a time, so that the room for its features does not depend on its length.
"""

from numba.types import int32, intp, uint32

from bitintent.jit.intrinsics import Pointer, compiled, stack, view
from bitintent.jit.vectors import FAMILY
from bitintent.models.hd.spec import BIGRAM_KEYS
from bitintent.models.hd.vectors import hash_trigrams
from bitintent.text.fold.kernel import fold_part
from bitintent.text.words import MASK

STRETCH = 32 if FAMILY == "scalar" else 256  # bytes
_LANES = {"scalar": 1, "x86": 16}.get(FAMILY, 8)  # trigrams that are hashed at once
SYMBOL_ROOM = STRETCH + 6 + _LANES
HASH_ROOM = 3 * (STRETCH + 3) + 3  # a symbol gives at most a trigram, a word and a pair
# What one stretch leaves for the next: the sum of all trigrams, that sum at the last word's end, that word, and the
# count of words.
_TOTAL, _BEFORE, _PREVIOUS, WORD_COUNT, STATE_ROOM = range(5)


@compiled
def hash_stretch(
    fold: Pointer,
    text: Pointer,
    start: int,
    size: int,
    symbols: Pointer,
    state: Pointer,
    hashes: Pointer,
    words: Pointer,
) -> int:
    """Write the hash of each trigram, word and word pair that the stretch from `start` completes. Gives their count.

    The words are also added to `words`, which has room for `size + 2`.
    The start of `symbols`, and `state`, carry over from the stretch before.
    Each loop always stores, and moves on only past a real feature: a branch would often be mispredicted.
    """
    if start == 0:
        for index in range(3):
            symbols[index] = state[index] = 0
        state[WORD_COUNT] = 0
    is_end = start + STRETCH >= size
    last = fold_part(fold, text, start, min(start + STRETCH, size), size, symbols, 2)
    for lane in range(_LANES + 2):
        symbols[last + 1 + lane] = 0
    # A mark may yet change the last symbol, so it and its neighbour wait.
    length = last if is_end else last - 2
    waiting = symbols[length], symbols[length + 1], symbols[length + 2]
    for first in range(0, length, _LANES):
        hash_trigrams(view(symbols, first, int32), view(hashes, first, uint32), _LANES)

    # A word's hash is the sum of its trigrams'. Running sums at the words' ends overwrite spent symbols.
    count = 0
    ended = 0  # words
    total = state[_TOTAL]
    symbol = symbols[1]
    for index in range(length):
        following = symbols[index + 2]
        trigram = hashes[index]
        total = uint32(total + trigram)
        hashes[count] = trigram
        symbols[ended] = total
        count += trigram != 0
        ended += (symbol != 0) & (min(symbol, following) <= 0)
        symbol = following

    # Pairs include the two with the sentence's ends, which count as words of hash 0.
    before = state[_BEFORE]
    previous = state[_PREVIOUS]
    earlier = intp(state[WORD_COUNT])
    symbols[ended] = total
    for index in range(ended + is_end):
        word = uint32(symbols[index] - before & MASK)
        pair = uint32(previous * BIGRAM_KEYS[0] + word * BIGRAM_KEYS[1] & MASK)
        words[earlier + index] = word
        hashes[count] = word
        count += word != 0
        hashes[count] = pair
        count += pair != 0
        before = uint32(symbols[index])
        previous = word
    state[_TOTAL] = total
    state[_BEFORE] = before
    state[_PREVIOUS] = previous
    state[WORD_COUNT] = earlier + ended
    symbols[0], symbols[1], symbols[2] = waiting
    return count


@compiled
def hash_words(fold: Pointer, text: Pointer, size: int, words: Pointer) -> int:
    """Write the hashes of a text's words alone, and give their count. `words` has room for `size + 2`."""
    symbols = stack(SYMBOL_ROOM, int32)
    state = stack(STATE_ROOM, uint32)
    hashes = stack(HASH_ROOM, uint32)
    state[WORD_COUNT] = 0
    for start in range(0, size, STRETCH):
        hash_stretch(fold, text, start, size, symbols, state, hashes, words)
    return intp(state[WORD_COUNT])
