"""Reads a number or a duration, in digits or in words. Amounts are integers that count thousandths."""

from numba.types import int32, int64, intp, uint8

from bitintent.jit.intrinsics import Pointer, compiled, field, stack, table, view
from bitintent.models.tagger.keys_kernel import find_key
from bitintent.models.tagger.layout import Field, KeyField
from bitintent.models.tagger.spec import (
    AND,
    DECIMAL_POINT,
    FILLER,
    FRACTION,
    HALF_MORE,
    MINUS,
    MULTIPLIER,
    NUMERAL,
    THOUSAND,
    UNIT,
)
from bitintent.text.words import END, HASH, RECORD, START
from bitintent.text.words_kernel import extend_phrase

UNREADABLE, PLAIN, TIMED = range(3)  # what a text turned out to be
MAX_NUMBER_WORDS = 24
_LONGEST_NUMERAL = 4  # words, as in "quatre vingt dix sept"
_LIMIT = 10**12 * THOUSAND  # below which a float64 holds every amount, and an int64 every step towards one
_DIGITS = FILLER + 1  # the role of a number in digits


@compiled
def is_digit(byte: int) -> bool:
    return 0x30 <= byte <= 0x39


@compiled
def word_role(image: Pointer, text: Pointer, word: Pointer) -> int:
    """The role that one word has by itself in a number, or -1."""
    if is_digit(text[word[START]]):
        return NUMERAL
    numbers = table(image, Field.NUMBER_WORDS, uint8)
    place = find_key(numbers, word[HASH])
    return intp(table(numbers, KeyField.VALUES, int32)[2 * place]) if place >= 0 else -1


@compiled
def _read_digits(image: Pointer, text: Pointer, start: int, size: int) -> tuple[int, int]:
    """The amount of digits such as 1,200.5, or -1 if they are no number, and the offset past them.

    The language's other mark groups digits where exactly three follow it, and is a decimal mark otherwise.
    """
    amount = int64(0)
    step = 0  # what the next digit counts after a decimal mark
    place = start
    while place < size:
        if is_digit(text[place]):
            digit = intp(text[place]) - 0x30
            amount = 10 * amount + THOUSAND * digit if step == 0 else amount + max(step, 0) * digit
            if amount >= _LIMIT or (step < 0 and digit != 0):
                return int64(-1), place
            step = _next_step(step)
        elif text[place] in (0x2C, 0x2E) and place + 1 < size and is_digit(text[place + 1]):
            run = 1
            while place + run + 1 < size and is_digit(text[place + run + 1]):
                run += 1
            if step != 0:
                return int64(-1), place
            if run != 3 or amount == 0 or text[place] == field(image, Field.DECIMAL_MARK):
                step = 100
        else:
            break
        place += 1
    # What follows may make it a time of day, a fraction or a range.
    if place + 1 < size and text[place] in (0x2D, 0x2F, 0x3A) and is_digit(text[place + 1]):
        return int64(-1), place
    return amount, place


@compiled
def _next_step(step: int) -> int:
    """What the decimal after one that counts `step` counts, or -1 past the thousandths. 0 stays 0."""
    return 10 if step == 100 else 1 if step == 10 else 0 if step == 0 else -1


@compiled
def _next_token(
    image: Pointer, text: Pointer, size: int, words: Pointer, first: int, count: int
) -> tuple[int, int, int]:
    """The role and amount of the longest known phrase from the word `first`, and the word after it. -1 is no role."""
    start = intp(words[first * RECORD + START])
    if is_digit(text[start]):
        amount, end = _read_digits(image, text, start - 1 if start > 0 and text[start - 1] == 0x2E else start, size)
        after = first
        while after < count and words[after * RECORD + END] <= end:
            after += 1
        return (_DIGITS if amount >= 0 and after > first else -1), amount, after
    numbers = table(image, Field.NUMBER_WORDS, uint8)
    role, amount, after = -1, int64(0), first
    phrase = 0
    for last in range(first, min(count, first + _LONGEST_NUMERAL)):
        phrase = extend_phrase(phrase, words[last * RECORD + HASH])
        place = find_key(numbers, phrase)
        if place >= 0:
            entry = view(table(numbers, KeyField.VALUES, int32), 2 * place, int32)
            role, amount, after = intp(entry[0]), int64(entry[1]), last + 1
    return role, amount, after


@compiled
def _room_after(amount: int) -> int:
    """What a numeral must be less than to be added to this one, as "five" is to "forty" and not to "twelve"."""
    if not 10 * THOUSAND <= amount < 1 << 30:
        return int64(0)
    room = 0
    for power in (10 * THOUSAND, 100 * THOUSAND, 1000 * THOUSAND):
        multiple = power
        for _ in range(9):  # some CPUs cannot divide
            room = power if multiple == amount else room
            multiple += power
    return int64(room)


@compiled
def _whole(amount: int) -> int:
    """An amount's whole part if it is from 0 to 99, as a fraction's numerator is, and -1 otherwise."""
    for whole in range(100):
        if whole * THOUSAND == amount:
            return whole
    return -1


@compiled
def read_number(image: Pointer, text: Pointer, size: int, words: Pointer, count: int) -> tuple[int, int]:
    """UNREADABLE, PLAIN or TIMED, and the amount, for a duration of seconds. Every word must play a part."""
    parts = stack(MAX_NUMBER_WORDS + 1, int64)  # they add up to the number being read: 2000 + 300 + 40
    held = 0  # how many parts there are
    room = int64(_LIMIT)  # a numeral below this may be added
    step = 0  # what the next numeral counts after a decimal point
    seconds = int64(0)
    unit = int64(0)  # the last one
    sign = -1 if size > 0 and text[0] == 0x2D else 1
    previous = -1  # the role before
    misfit = False  # whether the last numeral makes sense only as a fraction's numerator
    word = 0
    while word < count:
        role, amount, word = _next_token(image, text, size, words, word, count)
        if role < 0 or (misfit and role != FRACTION):
            return UNREADABLE, int64(0)
        if role in (NUMERAL, _DIGITS) and step != 0:
            digit = _whole(amount)
            if step < 0 or not 0 <= digit <= 9:
                return UNREADABLE, int64(0)
            parts[held - 1] += step * digit
            step = _next_step(step)
        elif role in (NUMERAL, _DIGITS):
            misfit = amount >= room
            if misfit and previous != AND:
                return UNREADABLE, int64(0)
            parts[held] = amount
            held += 1
            if amount > 0 or previous != MULTIPLIER:  # Chinese marks a skipped place with a zero
                room = _room_after(amount) if role == NUMERAL else int64(0)
        elif role == MULTIPLIER:
            multiplied = int64(0)
            taken = False
            while held > 0 and parts[held - 1] < amount * THOUSAND:
                held -= 1
                multiplied += parts[held]
                taken = True
            parts[held] = (multiplied if taken else THOUSAND) * amount
            held += 1
            room = amount * THOUSAND
            step = 0
        elif role in (FRACTION, HALF_MORE):
            numerator = 1
            if role == FRACTION and previous in (NUMERAL, _DIGITS):
                held -= 1
                numerator = _whole(parts[held])
            if numerator < 1:
                return UNREADABLE, int64(0)
            parts[held] = numerator * amount
            held += 1
            room = int64(0)
            misfit = False
        elif role == UNIT:
            total = _sum(parts, held) if held > 0 else THOUSAND
            # A unit by itself may be all that was found of "fiv minutes". "Viertelstunde" names its own amount.
            is_bare = count == 1 and amount in (1, 60, 3600, 86_400, 604_800)
            if is_bare or total >= 10**9 or (unit != 0 and (held == 0 or amount >= unit)):
                return UNREADABLE, int64(0)
            seconds += total * amount
            unit = amount
            held = 0
            room = int64(_LIMIT)
            step = 0
        elif role == DECIMAL_POINT:
            if step != 0:
                return UNREADABLE, int64(0)
            parts[held] = 0
            held += 1
            step = 100
        elif role == MINUS:
            if held > 0 or unit != 0:
                return UNREADABLE, int64(0)
            sign = -1
        previous = role

    total = _sum(parts, held)
    if misfit or step == 100 or total >= _LIMIT or previous == AND:
        return UNREADABLE, int64(0)
    if unit == 0:
        is_bare_fraction = held == 1 and room == 0 and total < THOUSAND and previous in (FRACTION, HALF_MORE)
        return (PLAIN if held > 0 and not is_bare_fraction else UNREADABLE), sign * total
    if held > 0 and total < THOUSAND:  # an hour and a half
        seconds += total * unit
    elif held > 0 and total < 60 * THOUSAND and unit in (60, 3600):  # one hour thirty
        seconds += total * (60 if unit == 3600 else 1)
    elif held > 0:
        return UNREADABLE, int64(0)
    return TIMED, sign * seconds


@compiled
def _sum(parts: Pointer, count: int) -> int:
    total = int64(0)
    for index in range(count):
        total += parts[index]
    return total
