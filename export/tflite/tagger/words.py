"""A text's words with their offsets and hashes, as `text/words_kernel.py` finds them, and tables of such hashes."""

from typing import NamedTuple

import numpy as np

from bitintent.export.tflite.text_graph import decode, fold_parts
from bitintent.litert.arrays import Array, add_at, concatenate, ints, op, take, where
from bitintent.text.fold.table import FoldTable
from bitintent.text.words import MASK, PHRASE_KEY, TRIGRAM_KEYS

_FIRST_JOINING_LEAD = 0xEF  # as in the kernel
_FAN_OUT = 16  # keys that a search compares at once


class Words(NamedTuple):
    """Each vector has an item for every word that is sought, and one more. Those past the last word are 0."""

    number: Array  # of words
    starts: Array
    ends: Array
    hashes: Array
    first_trigrams: Array
    trigram_counts: Array
    trigrams: Array  # of the whole text


def find_words(text: Array, fold: FoldTable, most: int) -> Words:
    """The first `most` words of int32 bytes, the last of which is a separator."""
    symbols, starts, ends = _fold_with_offsets(text, fold)
    letters = symbols.at_least(0)
    left = shifted(letters, 1)
    right = shifted(letters, -1)
    trigrams = _hash_trigrams(left, symbols, right)

    is_letter = symbols > 0
    is_symbol = symbols.differs(0)
    opens = is_symbol & ~(is_letter & (left > 0))
    closes = is_symbol & ~(is_letter & (right > 0))
    numbers = opens.cumsum()
    is_sought = is_symbol & (numbers <= most)
    places = (numbers - 1).clip(0, most)

    def sum_by_word(chosen: Array, amounts: Array | int) -> Array:
        return add_at(places, where(chosen & is_sought, amounts, 0), most + 1)

    return Words(
        number=numbers.max().at_most(most),
        starts=sum_by_word(opens, starts),
        ends=sum_by_word(closes, ends),
        hashes=sum_by_word(is_symbol, trigrams) % (MASK + 1),
        first_trigrams=sum_by_word(opens, _positions(symbols)),
        trigram_counts=sum_by_word(is_symbol, 1),
        trigrams=trigrams.astype(np.int32),
    )


def shifted(vector: Array, by: int) -> Array:
    """Each item of a vector moved `by` places on, or back if that is negative. Zeros fill the gap."""
    zeros = np.zeros(abs(by), vector.dtype)
    padded = concatenate(zeros, vector) if by > 0 else concatenate(vector, zeros)
    bounds = [ints([max(-by, 0)]), ints([-by]), ints([1])]
    return op("STRIDED_SLICE", [padded, *bounds], vector.shape, endMask=int(by < 0))


def is_digit(text: Array) -> Array:
    return (text >= ord("0")) & (text <= ord("9"))


def hash_phrases(hashes: Array, longest: int) -> Array:
    """[word, length - 1]: the hash of each phrase that opens at a word."""
    phrases = [hashes]
    for length in range(1, longest):
        phrases.append((phrases[-1] * PHRASE_KEY + shifted(hashes, -length)) % (MASK + 1))
    return op("PACK", phrases, (*hashes.shape, longest), axis=1).astype(np.int32)


def find_keys(keys: np.ndarray, hashes: Array) -> Array:
    """The first place of each hash among the rising `keys`, or the count of keys if it is not there."""
    hashes = hashes.astype(np.int32)
    blocks = _in_blocks(keys)
    places = _count_below(blocks, hashes)
    is_found = take(blocks.ravel(), places).equals(hashes)
    return (places - len(keys)) * is_found + len(keys)


def _in_blocks(keys: np.ndarray) -> np.ndarray:
    """Rows of keys. The last ends in at least one that no hash is above."""
    return np.pad(keys, (0, _FAN_OUT - len(keys) % _FAN_OUT), constant_values=MASK).reshape(-1, _FAN_OUT)


def _count_below(blocks: np.ndarray, hashes: Array) -> Array:
    """How many keys are less than each hash. The blocks' last keys are searched first, in the same way."""
    column = hashes.reshape(-1, *hashes.shape[1:], 1)
    if len(blocks) == 1:
        return (column > blocks[0]).sum()
    block = _count_below(_in_blocks(blocks[:-1, -1]), hashes)
    return block * _FAN_OUT + (take(blocks, block) < column).sum()


def _positions(vector: Array) -> Array:
    """0, 1, 2 and so on, for a vector of any length."""
    return vector.equals(vector).cumsum() - 1


def _fold_with_offsets(text: Array, fold: FoldTable) -> tuple[Array, Array, Array]:
    """The symbols, and the offsets of the characters that made each."""
    graph = text.scope.graph
    parts, opens = (
        Array(text.scope, value, (*text.shape, 2)).astype(np.int32)
        for value in fold_parts(graph, decode(graph, text.value), fold)
    )
    offsets = _positions(text)
    # There is at most a symbol a byte, and one for a leading mark.
    room = text.shape[0] + 2 if text.shape[0] > 1 else offsets.max() + 3
    places = opens.reshape(-1).cumsum()

    # A character of several bytes ends at the next byte that does not continue one.
    is_first_byte = (text < 0x80) | (text >= 0xC0)
    characters = is_first_byte.cumsum()
    next_starts = add_at(characters, where(is_first_byte, offsets, 0), room)[characters + 1]
    character_ends = where(text >= 0xC0, next_starts, offsets + 1)

    # A symbol ends with the last part that opens it, changes it or joins it.
    joins = (text >= _FIRST_JOINING_LEAD).column() & np.array([True, False])
    extends = ((opens > 0) | parts.differs(0) | joins).astype(np.int32)
    extension_ends = add_at(extends.reshape(-1).cumsum(), extends * character_ends.column(), room)
    ends = extension_ends[add_at(places, extends, room).cumsum()]
    return add_at(places, parts, room), add_at(places, opens * offsets.column(), room), ends


def _hash_trigrams(left: Array, middle: Array, right: Array) -> Array:
    left_key, middle_key, right_key = map(np.int64, TRIGRAM_KEYS)
    sides = where(middle > 0, left * left_key + right * right_key, 0)
    mixed = (middle * middle_key + sides) % (MASK + 1)
    return mixed * mixed % MASK
