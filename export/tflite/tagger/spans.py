"""From a text and its top intent to the slots' spans, as the kernel's `find_slots` and `read_slot` give them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitintent.export.head_graph import Answer
from bitintent.export.tflite.tagger.numbers import MAX_NUMBER_BYTES, can_read, word_roles
from bitintent.export.tflite.tagger.tags import find_tags
from bitintent.export.tflite.tagger.words import Words, find_words, is_digit, shifted
from bitintent.litert.arrays import Array, Scope, concatenate, first_rows, ints, op, repeat_while, take, where
from bitintent.litert.graph import Graph, Value
from bitintent.models.tagger import spec
from bitintent.models.tagger.tagger import Tagger

SHAPE = [spec.MAX_WORDS, 3]
_MOST_GROWTH = 6  # words on either side of a number, as in the kernel
_WORDS = ints(range(spec.MAX_WORDS + 1))


class _Sentence(NamedTuple):
    text: Array
    words: Words
    roles: Array
    tags: Array


def add_spans(graph: Graph, text: Value, answer: Answer, tagger: Tagger, intents: Sequence[str]) -> Value:
    """int32 of SHAPE: each slot's number, first byte and the byte past its last, and then rows of -1."""
    scope = Scope(graph)
    limit = tagger.fold.max_bytes
    padded = concatenate(Array(scope, text, (1, limit)).reshape(-1).astype(np.int32), ints([0]))
    size = where(padded > 0, ints(range(1, limit + 2)), 1).max()
    words = find_words(first_rows(padded, size + 1), tagger.fold, spec.MAX_WORDS)
    has_top = Array(scope, answer.confidence, (1,))[0] > 0  # a text with no words, or a vetoed one, has none
    words = words._replace(number=words.number * has_top)
    roles = word_roles(tagger, padded, words)
    tags, slots = find_tags(tagger, intents, Array(scope, answer.top, (1,))[0], words, roles)
    sentence = _Sentence(padded, words, roles, tags)
    kinds = ints([spec.KINDS.index(slot.kind) for slot in tagger.slots])

    def next_tagged(free: Array) -> Array:
        return (((tags > spec.OUTSIDE) | (_WORDS == spec.MAX_WORDS)) & (free <= _WORDS)).argmax()

    def add_span(first: Array, free: Array, written: Array, spans: Array) -> tuple[Array, ...]:
        tag = tags[first]
        slot = slots[(tag - 1) // 2]
        continuing = tag + tag % 2
        end = (tags.differs(continuing) & (first < _WORDS)).argmax()
        start = words.starts[first]
        if (kinds != spec.TEXT_SLOT).any():
            start, end = _grow(tagger, sentence, take(kinds, slot), continuing, (free, first, end))
        row = op("PACK", [slot, start, words.ends[end - 1]], (3,)).reshape(1, 3)
        spans = op("DYNAMIC_UPDATE_SLICE", [spans, row, written * ints([1, 0])], spans.shape)
        return next_tagged(end), end, written + 1, spans

    zero = words.number * 0
    state = (next_tagged(zero), ints(0), ints(0), np.full(SHAPE, -1, np.int32))
    *_, spans = repeat_while(lambda first, *_: first < spec.MAX_WORDS, add_span, *state)
    return spans.reshape(*SHAPE).value


def _grow(
    tagger: Tagger, sentence: _Sentence, kind: Array, continuing: Array, places: tuple[Array, Array, Array]
) -> tuple[Array, Array]:
    """The first byte of a slot and the word after its last, once a number has grown to the longest that can be read.

    `places` are the first word that no earlier slot has taken, the first that is tagged, and the one after the last.
    """
    text, words, roles, tags = sentence
    free, first, end = places
    is_number = kind.differs(spec.TEXT_SLOT)
    is_decimal, is_joined = _gaps(text, words)
    may_join = is_number & (roles >= 0) & tags.is_in(spec.OUTSIDE, continuing - 1, continuing)
    lowest = _walk_back(first, free.at_least(first - _MOST_GROWTH), is_joined & shifted(may_join, 1))
    highest = _walk_on(end, words.number.at_most(end + _MOST_GROWTH), is_joined & may_join)
    first = _walk_back(first, lowest, is_decimal)
    end = _walk_on(end, highest, is_decimal)

    # The candidates stand in the order in which they are tried. The last is taken even if it cannot be read.
    shortening, skipping = map(ints, np.divmod(np.arange((_MOST_GROWTH + 1) ** 2), _MOST_GROWTH + 1))
    numbers = ints(range(len(skipping)))
    last = (highest - end) * (_MOST_GROWTH + 1) + first - lowest
    starts = (lowest + skipping).at_most(first)
    stops = (highest - shortening).at_least(end)
    is_loose = roles.is_in(spec.AND, spec.FILLER)
    is_article = starts.equals(first - 1) & roles[first].equals(spec.UNIT)  # an hour
    is_tight = (starts.equals(first) | ~is_loose[starts] | is_article) & (stops.equals(end) | ~is_loose[stops - 1])
    first_bytes = where(is_number, _starts_with_signs(text, words.starts)[starts], words.starts[starts])
    end_bytes = words.ends[stops - 1]
    is_short = end_bytes - first_bytes <= MAX_NUMBER_BYTES
    is_candidate = (is_tight & is_short & (first - lowest >= skipping)) | (last <= numbers)

    def attempt(number: Array, _: Array) -> tuple[Array, Array]:
        is_read = can_read(tagger, text, first_bytes[number], end_bytes[number], kind)
        return where(is_read, number, (is_candidate & (number < numbers)).argmax()), is_read

    state = (is_candidate.argmax(), np.array(False))
    chosen, _ = repeat_while(lambda number, is_read: (number < last) & ~is_read, attempt, *state)
    return first_bytes[chosen], stops[chosen]


def _walk_back(word: Array, limit: Array, may_cross: Array) -> Array:
    """The word that is reached from `word`, no further than `limit`, over the gaps before words that `may_cross`."""
    return where((word >= _WORDS) & ~((limit < _WORDS) & may_cross), _WORDS, 0).max()


def _walk_on(word: Array, limit: Array, may_cross: Array) -> Array:
    return ((word <= _WORDS) & ~((limit > _WORDS) & may_cross)).argmax()


def _gaps(text: Array, words: Words) -> tuple[Array, Array]:
    """Whether the gap before each word is a point or a comma between digits, and whether a number may span it."""
    earlier_ends = shifted(words.ends, 1)
    before = shifted(text, 1)[words.starts]
    has_digits = is_digit(shifted(text, 2)[words.starts]) & is_digit(text[words.starts])
    is_decimal = words.starts.equals(earlier_ends + 1) & before.is_in(*b",.") & has_digits
    others_before = shifted((~text.is_in(*b" -")).cumsum(), 1)
    return is_decimal, is_decimal | (others_before[words.starts] <= others_before[earlier_ends])


def _starts_with_signs(text: Array, starts: Array) -> Array:
    """Each word's start, or that of the minus or the point in "-5" and ".5"."""
    before = shifted(text, 1)
    signed = starts - before[starts].equals(ord("."))
    signed -= before[signed].equals(ord("-"))
    return where(is_digit(text[starts]) & (before[signed] <= ord(" ")), signed, starts)
