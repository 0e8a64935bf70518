"""A text's words with their offsets, as Python sees them. `words_kernel` finds them."""

import ctypes
from typing import NamedTuple

from bitintent.core.predictor import Text, to_utf8
from bitintent.jit.loader import entry_points
from bitintent.text.fold.table import FoldTable

# Hashes are below 2**31. Saved models depend on these constants. See docs/format.md.
MASK = (1 << 31) - 1
TRIGRAM_KEYS = (0x2F0B4C47, 0x5BD1E995, 0x68E31DA5)  # left, middle, right
PHRASE_KEY = 0x1B873593  # a phrase's hash is (the hash of all but its last word * PHRASE_KEY + that word's) & MASK

# The kernel describes a word by RECORD int32s: its byte offsets, its hash, and the place of its first trigram.
START, END, HASH, FIRST_TRIGRAM, RECORD = range(5)

_FindWords = ctypes.CFUNCTYPE(
    ctypes.c_ssize_t, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_ssize_t, ctypes.c_void_p, ctypes.c_void_p
)


class Word(NamedTuple):
    """A run of letters, or one character of a script without spaces. Offsets count bytes of UTF-8."""

    start: int
    end: int
    hash: int
    trigrams: list[int]  # their hashes


class WordFinder:
    """Splits texts into words as a model with the fold table `fold` does. An instance serves one thread."""

    def __init__(self, fold: FoldTable) -> None:
        self._image = fold.image()
        self._max_bytes = fold.max_bytes
        self._find = _FindWords(entry_points("bitintent.text.words_kernel")["find_words"])
        self._records = (ctypes.c_int32 * (RECORD * (fold.max_bytes + 2)))()
        self._trigrams = (ctypes.c_int32 * (fold.max_bytes + 2))()

    def __call__(self, text: Text) -> list[Word]:
        """The words in as much of `text` as the model reads."""
        data = to_utf8(text)[: self._max_bytes]
        count = self._find(self._image, data, len(data), self._records, self._trigrams)
        records = self._records[: RECORD * (count + 1)]
        firsts = records[FIRST_TRIGRAM::RECORD]
        trigrams = self._trigrams[: firsts[-1]]
        parts = (trigrams[firsts[index] : firsts[index + 1]] for index in range(count))
        return list(map(Word, records[START::RECORD], records[END::RECORD], records[HASH::RECORD], parts))


def hash_phrase(words: list[Word]) -> int:
    """The hash of words in a row. That of one word is the word's own."""
    total = 0
    for word in words:
        total = (total * PHRASE_KEY + word.hash) & MASK
    return total
