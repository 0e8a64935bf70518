"""The stage of a kernel that finds a text's words, with their byte offsets and the hashes that `hd` gives them."""

from typing import Any

from numba import cfunc
from numba.types import CPointer, int32, intp, uint16, uint32, uint64

from bitintent.jit.intrinsics import BYTES, OPTIONS, Pointer, compiled, stack
from bitintent.text.fold.kernel import fold_part
from bitintent.text.words import END, FIRST_TRIGRAM, HASH, MASK, PHRASE_KEY, RECORD, START, TRIGRAM_KEYS

# A character that the fold table ignores is left off a word's end, as a closing quote should be. Those from this
# lead byte on are variation selectors and skin tones, which belong to the emoji before them.
_FIRST_JOINING_LEAD = 0xEF


@compiled
def find_words(fold: Pointer, text: Pointer, size: int, words: Pointer, most: int, trigrams: Pointer) -> int:
    """Write a record for each of the text's first `most` words, and give their count.

    `words` has room for `most + 1` records, since a last one says where the trigrams end. `trigrams` is int32, with
    room for `size + 2`. `size` is at most the fold table's `max_bytes`.
    """
    starts = stack(size + 2, uint16)
    ends = stack(size + 2, uint16)
    symbols = trigrams  # each symbol is read before its place is written
    last = _fold_with_offsets(fold, text, size, symbols, starts, ends)
    symbols[last + 1] = 0

    count = 0
    written = 0
    first = 0  # of the word's trigrams
    total = uint32(0)
    left = int32(0)
    for index in range(last + 1):
        middle, right = symbols[index], symbols[index + 1]
        if middle != 0 and count < most:
            record = RECORD * count
            if written == first:
                words[record + START] = starts[index]
            trigrams[written] = _hash_trigram(left, middle, right)
            total = uint32(total + trigrams[written])
            written += 1
            if min(middle, right) <= 0:
                words[record + END] = ends[index]
                words[record + HASH] = total & MASK
                words[record + FIRST_TRIGRAM] = first
                count += 1
                first = written
                total = uint32(0)
        left = middle
    words[RECORD * count + FIRST_TRIGRAM] = written
    return count


@compiled
def extend_phrase(phrase: int, word: int) -> int:
    """The hash of a phrase with one more word. An empty phrase has the hash 0."""
    return intp(uint32(uint32(phrase) * uint32(PHRASE_KEY) + uint32(word)) & MASK)


@compiled
def _fold_with_offsets(
    fold: Pointer, text: Pointer, size: int, symbols: Pointer, starts: Pointer, ends: Pointer
) -> int:
    """Write each symbol, and the offsets of the characters that made it. Gives the last one's index."""
    last = 0
    symbols[0] = starts[0] = ends[0] = 0  # takes any mark that opens the text
    index = 0
    while index < size:
        end = index + 1
        if text[index] >= 0xC0:
            while end < size and text[end] & 0xC0 == 0x80:
                end += 1
        before, earlier = last, symbols[last]
        last = fold_part(fold, text, index, index + 1, size, symbols, last)
        if last > before:  # by two for a letter such as ß
            starts[before + 1] = starts[last] = index
            ends[before + 1] = ends[last] = end
        elif symbols[last] != earlier or text[index] >= _FIRST_JOINING_LEAD:
            ends[last] = end
        index = end
    return last


@compiled
def _hash_trigram(left: int, middle: int, right: int) -> int:
    """Only letters, which are the positive symbols, see their neighbours."""
    mixed = uint32(middle * TRIGRAM_KEYS[1])
    if middle > 0:
        mixed = uint32(mixed + max(left, 0) * TRIGRAM_KEYS[0] + max(right, 0) * TRIGRAM_KEYS[2])
    square = uint64(mixed & MASK) * uint64(mixed & MASK)
    folded = uint32((square & uint64(MASK)) + (square >> uint64(31)))  # 2**31 is 1, modulo the prime MASK
    return int32(min(folded, uint32(folded - MASK)))


def _find_all_words(fold: Pointer, text: Pointer, size: int, words: Pointer, trigrams: Pointer) -> int:
    return find_words(fold, text, size, words, size, trigrams)


def entry_points() -> dict[str, Any]:
    signature = intp(BYTES, BYTES, intp, CPointer(int32), CPointer(int32))
    return {"find_words": cfunc(signature, **OPTIONS)(_find_all_words)}
