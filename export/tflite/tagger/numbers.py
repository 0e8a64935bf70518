"""Whether a text is a number or a duration, as `models/tagger/numbers_kernel.py` judges it.

A number's span grows to the longest text that can be read, so the graph reads numbers too, though it gives no values.
"""

from typing import NamedTuple

import numpy as np

from bitintent.export.tflite.tagger.words import Words, find_keys, find_words, hash_phrases, is_digit, shifted
from bitintent.litert.arrays import Array, add_at, ints, repeat_while, select, take, where
from bitintent.models.tagger import spec
from bitintent.models.tagger.image import _DECIMAL_POINT_LANGUAGES
from bitintent.models.tagger.spec import THOUSAND
from bitintent.models.tagger.tagger import Tagger

# These are the kernel's, which only Numba may import.
MAX_NUMBER_BYTES = 120
_MAX_NUMBER_WORDS = 24
_LONGEST_NUMERAL = 4
_LIMIT = 10**12 * THOUSAND
_DIGITS = spec.FILLER + 1

_PLACES = ints(range(_MAX_NUMBER_WORDS + 1))


class _Tokens(NamedTuple):
    """For each word, the longest known phrase or the digits that open there."""

    roles: Array  # -1 is none
    amounts: Array
    afters: Array  # the word after each


class _Reading(NamedTuple):
    """The variables of the kernel's `read_number`, but for those that only the value needs."""

    word: Array
    has_failed: Array
    parts: Array
    held: Array
    room: Array
    step: Array
    unit: Array
    previous: Array
    misfit: Array


def word_roles(tagger: Tagger, text: Array, words: Words) -> Array:
    """The role that each word has by itself in a number, or -1."""
    return where(is_digit(text[words.starts]), spec.NUMERAL, _meanings(tagger, words.hashes)[0])


def can_read(tagger: Tagger, text: Array, start: Array, end: Array, kind: Array) -> Array:
    """Whether at most MAX_NUMBER_BYTES of the text are a value for a slot of that kind."""
    places = ints(range(MAX_NUMBER_BYTES + 4))  # reading digits looks four bytes ahead
    said = text[(start + places).at_most(text.shape[0] - 1)] * (start + places < end)
    before = shifted(said, 1)
    needs_space = is_digit(said).astype(np.int32).differs(is_digit(before)) & (said.at_least(before) > 0x40)
    spaced = add_at(needs_space.cumsum() + places, said - ord(" "), 2 * len(places)) + ord(" ")

    words = find_words(spaced, tagger.fold, _MAX_NUMBER_WORDS)
    count = where(words.number < _MAX_NUMBER_WORDS, words.number, 0)
    last = _read_tokens(_find_tokens(tagger, spaced, words, count), count)
    total = where(last.held > _PLACES, last.parts, 0).sum()
    is_unfinished = last.misfit | last.step.equals(100) | last.previous.equals(spec.AND)
    has_parts = last.held > 0
    is_part_of_one = total < THOUSAND
    ends_in_fraction = last.previous.is_in(spec.FRACTION, spec.HALF_MORE)
    is_bare_fraction = last.held.equals(1) & last.room.equals(0) & is_part_of_one & ends_in_fraction
    is_plain = last.unit.equals(0) & has_parts & ~is_bare_fraction
    fits_unit = ~has_parts | is_part_of_one | ((total < 60 * THOUSAND) & last.unit.is_in(60, 3600))
    is_timed = last.unit.differs(0) & fits_unit
    is_of_kind = where(kind.equals(spec.DURATION_SLOT), is_timed, is_plain)
    return is_of_kind & ~last.has_failed & ~is_unfinished & (total < _LIMIT)


def _meanings(tagger: Tagger, hashes: Array) -> tuple[Array, Array]:
    """The role and the amount of each phrase."""
    roles, amounts = tagger.tensors["number_meanings"].array().T
    places = find_keys(tagger.tensors["number_keys"].array(), hashes)
    return take(ints([*roles, -1]), places), take(ints([*amounts, 0]), places)


def _find_tokens(tagger: Tagger, text: Array, words: Words, count: Array) -> _Tokens:
    lengths = ints(range(1, _LONGEST_NUMERAL + 1))
    roles, amounts = _meanings(tagger, hash_phrases(words.hashes, _LONGEST_NUMERAL))
    length = where((roles >= 0) & (count >= _PLACES[:, None] + lengths), lengths, 0).max()
    longest = (length - 1).at_least(0) + _PLACES * _LONGEST_NUMERAL
    phrase_roles = where(length > 0, roles.reshape(-1)[longest], -1)

    has_digits = is_digit(text[words.starts]) & (count > _PLACES)
    follows_point = shifted(text, 1)[words.starts].equals(ord("."))
    digit_amounts, ends = _read_digits(tagger, text, words.starts - follows_point, has_digits)
    afters = ((ends.column() >= words.ends) & (count > _PLACES)).sum()
    digit_roles = where((digit_amounts >= 0) & (afters > _PLACES), _DIGITS, -1)
    return _Tokens(
        where(has_digits, digit_roles, phrase_roles),
        where(has_digits, digit_amounts, amounts.reshape(-1)[longest]),
        where(has_digits, afters, length + _PLACES),
    )


def _read_digits(tagger: Tagger, text: Array, starts: Array, has_digits: Array) -> tuple[Array, Array]:
    """The amount of the digits at each of `starts`, or -1 if they are no number, and the offset past them."""
    digits = is_digit(text).astype(np.int32)
    first, second, third, fourth = (shifted(digits, -ahead) > 0 for ahead in range(1, 5))
    marks = text.is_in(ord(","), ord(".")) & first
    decimal_mark = ord("." if tagger.languages[0] in _DECIMAL_POINT_LANGUAGES else ",")
    may_group = second & third & ~fourth & text.differs(decimal_mark)

    def advance(is_going: Array, places: Array, amounts: Array, steps: Array) -> tuple[Array, ...]:
        at_digit = is_going & (digits[places] > 0)
        at_mark = is_going & marks[places]
        digit = text[places] - ord("0")
        is_whole = steps.equals(0)
        grown = where(is_whole, amounts * 10 + digit * THOUSAND, amounts + steps.at_least(0) * digit)
        fails = (at_digit & ((grown >= _LIMIT) | ((steps < 0) & digit.differs(0)))) | (at_mark & ~is_whole)
        opens_decimals = at_mark & (~may_group[places] | amounts.equals(0))
        goes_on = (at_digit | at_mark) & ~fails
        amounts = select((fails, -1), (at_digit, grown), otherwise=amounts)
        steps = select((at_digit, _next_step(steps)), (opens_decimals, 100), otherwise=steps)
        return goes_on, places + goes_on, amounts, steps

    zeros = np.zeros(starts.shape, np.int64)
    _, ends, amounts, _ = repeat_while(
        lambda going, *_: going.max() > 0, advance, has_digits, starts, zeros, ints(zeros)
    )
    # What follows may make it a time of day, a fraction or a range.
    return where((text.is_in(*b"-/:") & first)[ends], -1, amounts), ends


def _next_step(step: Array) -> Array:
    return select((step >= 10, step // 10), (step.equals(0), 0), otherwise=-1)


def _whole(amount: Array) -> Array:
    """An amount's whole part if it is from 0 to 99, and -1 otherwise."""
    is_whole = (amount >= 0) & (amount < 100 * THOUSAND) & (amount % THOUSAND).equals(0)
    return where(is_whole, amount.astype(np.int32) // THOUSAND, -1)


def _room_after(amount: Array) -> Array:
    powers = np.array([10, 100, 1000], np.int64) * THOUSAND
    return where((amount % powers).equals(0) & (amount >= powers) & (amount < 10 * powers), powers, 0).max()


def _read_tokens(tokens: _Tokens, count: Array) -> _Reading:
    def goes_on(word: Array, has_failed: Array, *_: Array) -> Array:
        return (word < count) & ~has_failed

    start = {
        "word": count * 0,
        "has_failed": np.array(False),
        "parts": np.zeros(len(_PLACES), np.int64),
        "held": ints(0),
        "room": np.array(_LIMIT, np.int64),
        "step": ints(0),
        "unit": np.array(0, np.int64),
        "previous": ints(-1),
        "misfit": np.array(False),
    }
    return _Reading(*repeat_while(goes_on, lambda *now: _read_token(tokens, count, _Reading(*now)), *start.values()))


def _read_token(tokens: _Tokens, count: Array, now: _Reading) -> _Reading:
    """One turn of the kernel's loop. Every branch is worked out, and the token's role chooses among them."""
    role = tokens.roles[now.word]
    amount = tokens.amounts[now.word]
    has_point = now.step.differs(0)
    is_numeral = role.is_in(spec.NUMERAL, _DIGITS)
    is_decimal = is_numeral & has_point
    is_added = is_numeral & ~has_point
    is_multiplier = role.equals(spec.MULTIPLIER)
    is_fraction = role.is_in(spec.FRACTION, spec.HALF_MORE)
    is_unit = role.equals(spec.UNIT)
    is_point = role.equals(spec.DECIMAL_POINT)

    is_held = now.held > _PLACES
    top = now.parts[(now.held - 1).at_least(0)]
    digit = _whole(amount)
    misfit = amount >= now.room
    kept = where(is_held & (now.parts >= amount * THOUSAND), _PLACES + 1, 0).max()  # what a multiplier leaves
    multiplied = where(kept < now.held, where(is_held & (kept <= _PLACES), now.parts, 0).sum(), THOUSAND)
    has_numerator = role.equals(spec.FRACTION) & now.previous.is_in(spec.NUMERAL, _DIGITS)
    numerator = where(has_numerator, _whole(top), 1)
    has_parts = now.held > 0
    has_unit = now.unit.differs(0)
    is_bare_unit = count.equals(1) & amount.is_in(1, 60, 3600, 86_400, 604_800)
    is_too_long = where(is_held, now.parts, 0).sum() >= 10**9

    has_failed = (role < 0) | (now.misfit & role.differs(spec.FRACTION))
    has_failed |= is_decimal & ((now.step < 0) | (digit < 0) | (digit > 9))
    has_failed |= is_added & misfit & now.previous.differs(spec.AND)
    has_failed |= is_fraction & (numerator < 1)
    has_failed |= is_unit & (is_bare_unit | is_too_long | (has_unit & (~has_parts | (amount >= now.unit))))
    has_failed |= is_point & has_point
    has_failed |= role.equals(spec.MINUS) & (has_parts | has_unit)

    writes = is_numeral | is_multiplier | is_fraction | is_point
    place = select((is_decimal | has_numerator, now.held - 1), (is_multiplier, kept), otherwise=now.held)
    part = select(
        (is_decimal, top + now.step * digit),
        (is_multiplier, multiplied * amount),
        (is_fraction, numerator * amount),
        (is_point, 0),
        otherwise=amount,
    )
    sets_room = is_added & ((amount > 0) | now.previous.differs(spec.MULTIPLIER))
    room = select(
        (sets_room, where(role.equals(spec.NUMERAL), _room_after(amount), 0)),
        (is_multiplier, amount * THOUSAND),
        (is_fraction, 0),
        (is_unit, _LIMIT),
        otherwise=now.room,
    )
    step = select((is_decimal, _next_step(now.step)), (is_multiplier | is_unit, 0), (is_point, 100), otherwise=now.step)
    return _Reading(
        word=tokens.afters[now.word],
        has_failed=has_failed,
        parts=where(writes & place.equals(_PLACES), part, now.parts),
        held=select((writes, place + 1), (is_unit, 0), otherwise=now.held),
        room=room,
        step=step,
        unit=where(is_unit, amount, now.unit),
        previous=role,
        misfit=where(is_added, misfit, now.misfit & ~is_fraction),
    )
