"""Gives a slot's words their value: a listed one, a number, or else their text."""

from numba.types import int32, int64, intp, uint8, uint32

from bitintent.jit.intrinsics import Pointer, compiled, stack, table, view
from bitintent.models.tagger.keys_kernel import find_key
from bitintent.models.tagger.layout import (
    FOUND_END,
    FOUND_START,
    IS_NUMBER,
    LISTED_VALUE,
    NAME,
    NUMBER_VALUE,
    SLOT_KIND,
    SLOT_SIZE,
    SLOT_SPELLINGS,
    SLOT_SPELLINGS_END,
    SPELLING_HIGH,
    SPELLING_LENGTH,
    SPELLING_LOW,
    SPELLING_NAME,
    SPELLING_SYMBOLS,
    TEXT_VALUE,
    VALUE_HIGH,
    VALUE_LOW,
    VALUE_TYPE,
    Field,
)
from bitintent.models.tagger.numbers_kernel import MAX_NUMBER_WORDS, PLAIN, TIMED, is_digit, read_number, word_role
from bitintent.models.tagger.spec import AND, DURATION_SLOT, FILLER, FREE, OUTSIDE, TEXT_SLOT, UNIT
from bitintent.text.fold.kernel import fold
from bitintent.text.words import END, HASH, RECORD, START
from bitintent.text.words_kernel import find_words

_LEAST_NEAR = 5  # letters in a value that may be misspelt. Shorter ones are too often one slip from another word.
_MAX_NUMBER_BYTES = 120
_MOST_GROWTH = 6  # words on either side of a number


@compiled
def read_slot(
    image: Pointer,
    slot: int,
    text: Pointer,
    words: Pointer,
    tags: Pointer,
    places: tuple[int, int, int],
    found: Pointer,
) -> int:
    """Fill in `found` for the slot that opens at a word, and give the word after its last.

    `places` are the first word that no earlier slot has taken, the word that opens this one, and the count of words.
    A number grows to the longest that can be read around it, since "twenty" is a wrong value for "twenty one".
    """
    free, first, count = places
    continuing = tags[first] + (tags[first] & 1)
    end = first + 1
    while end < count and tags[end] == continuing:
        end += 1
    lowest, highest = first, end
    if table(image, Field.SLOTS, int32)[slot * SLOT_SIZE + SLOT_KIND] & FREE - 1 != TEXT_SLOT:
        while lowest > max(free, first - _MOST_GROWTH) and _may_join(image, text, words, tags, lowest, -1, continuing):
            lowest -= 1
        while highest < min(count, end + _MOST_GROWTH) and _may_join(image, text, words, tags, highest, 0, continuing):
            highest += 1
        # Digits on both sides of a point are one number, even if that cannot be read.
        while first > lowest and _is_decimal_mark(text, words, first):
            first -= 1
        while end < highest and _is_decimal_mark(text, words, end):
            end += 1
    for stop in range(highest, end - 1, -1):
        for start in range(lowest, first + 1):
            is_tight = start == first or _role(image, text, words, start) not in (AND, FILLER)
            is_tight |= start == first - 1 and _role(image, text, words, first) == UNIT  # an hour
            is_tight &= stop == end or _role(image, text, words, stop - 1) not in (AND, FILLER)
            if is_tight and read_value(image, slot, text, view(words, start * RECORD, int32), stop - start, found):
                return stop
    return end


@compiled
def _role(image: Pointer, text: Pointer, words: Pointer, word: int) -> int:
    return word_role(image, text, view(words, word * RECORD, int32))


@compiled
def _may_join(
    image: Pointer, text: Pointer, words: Pointer, tags: Pointer, word: int, side: int, continuing: int
) -> bool:
    """Whether a number may grow over the gap before `word`, to take the word `word + side`."""
    for place in range(words[(word - 1) * RECORD + END], words[word * RECORD + START]):
        if text[place] not in (0x20, 0x2D) and not _is_decimal_mark(text, words, word):
            return False
    its_tag = tags[word + side]
    return its_tag in (OUTSIDE, continuing - 1, continuing) and _role(image, text, words, word + side) >= 0


@compiled
def _is_decimal_mark(text: Pointer, words: Pointer, word: int) -> bool:
    """Whether all that lies before `word` is a point or a comma between digits."""
    start = words[word * RECORD + START]
    if start != words[(word - 1) * RECORD + END] + 1:
        return False
    return text[start - 1] in (0x2C, 0x2E) and is_digit(text[start - 2]) and is_digit(text[start])


@compiled
def read_value(image: Pointer, slot: int, text: Pointer, words: Pointer, count: int, found: Pointer) -> bool:
    """Fill in `found` for `count` words as `slot`. Whether they are a number of its kind, in range or not."""
    about = view(table(image, Field.SLOTS, int32), slot * SLOT_SIZE, int32)
    kind = about[SLOT_KIND] & FREE - 1
    start, end = intp(words[START]), intp(words[(count - 1) * RECORD + END])
    if kind != TEXT_SLOT and is_digit(text[start]):
        start = _start_with_sign(text, start)
    found[NAME], found[FOUND_START], found[FOUND_END] = slot, start, end
    found[VALUE_TYPE] = TEXT_VALUE
    found[VALUE_LOW] = found[VALUE_HIGH] = 0

    said = view(text, start, uint8)
    if kind != TEXT_SLOT and end - start <= _MAX_NUMBER_BYTES:
        form, amount = _read_spaced(image, said, end - start)
        limits = view(table(image, Field.RANGES, int64), 2 * slot, int64)
        if form == (TIMED if kind == DURATION_SLOT else PLAIN):
            if limits[0] <= amount <= limits[1]:
                found[VALUE_TYPE], found[VALUE_LOW], found[VALUE_HIGH] = NUMBER_VALUE, amount, amount >> 32
            return True
    if about[SLOT_SPELLINGS] < about[SLOT_SPELLINGS_END]:
        place = _find_listed(image, about, said, end - start, words, count)
        if place >= 0:
            spelling = view(table(image, Field.SPELLINGS, int32), place, int32)
            if spelling[SPELLING_NAME] == IS_NUMBER:
                found[VALUE_TYPE] = NUMBER_VALUE
                found[VALUE_LOW], found[VALUE_HIGH] = spelling[SPELLING_LOW], spelling[SPELLING_HIGH]
            else:
                found[VALUE_TYPE], found[VALUE_LOW] = LISTED_VALUE, spelling[SPELLING_NAME]
    return False


@compiled
def _start_with_sign(text: Pointer, start: int) -> int:
    """The offset of the minus or the point in "-5" and ".5", which are no part of a word. Else `start`."""
    first = start
    if first > 0 and text[first - 1] == 0x2E:
        first -= 1
    if first > 0 and text[first - 1] == 0x2D:
        first -= 1
    return first if first == 0 or text[first - 1] <= 0x20 else start


@compiled
def _read_spaced(image: Pointer, said: Pointer, size: int) -> tuple[int, int]:
    """`read_number` of a text, with spaces put between its digits and letters, as in "1h30"."""
    spaced = stack(2 * size, uint8)
    length = 0
    for place in range(size):
        if (
            place > 0
            and is_digit(said[place]) != is_digit(said[place - 1])
            and max(said[place], said[place - 1]) > 0x40
        ):
            spaced[length] = 0x20
            length += 1
        spaced[length] = said[place]
        length += 1
    words = stack((MAX_NUMBER_WORDS + 1) * RECORD, int32)
    count = find_words(
        table(image, Field.FOLD, uint8), spaced, length, words, MAX_NUMBER_WORDS, stack(length + 2, int32)
    )
    return read_number(image, spaced, length, words, count if count < MAX_NUMBER_WORDS else 0)


@compiled
def spell(image: Pointer, text: Pointer, size: int, symbols: Pointer) -> int:
    """Write the symbols by which a listed value is known, and give their count. `image` is a fold table's.

    They are the folded text without separators, but for one between digits. There is room for `size + 1`.
    """
    total = fold(image, text, size, symbols)
    count = 0
    for place in range(total):
        parts_digits = count > 0 and place + 1 < total and is_digit(symbols[count - 1]) and is_digit(symbols[place + 1])
        if symbols[place] != 0 or parts_digits:
            symbols[count] = symbols[place]
            count += 1
    return count


@compiled
def _find_listed(image: Pointer, about: Pointer, said: Pointer, size: int, words: Pointer, count: int) -> int:
    """The place in SPELLINGS of the text, or else of the only value that is one slip from it. Otherwise -1.

    A text whose words are all known is taken as meant: Iceland is no slip for Ireland.
    """
    symbols = stack(size + 1, int32)
    length = spell(table(image, Field.FOLD, uint8), said, size, symbols)
    spellings = table(image, Field.SPELLINGS, int32)
    near = -1
    has_rival = False
    place = intp(about[SLOT_SPELLINGS])
    while place < about[SLOT_SPELLINGS_END]:
        listed_length = intp(spellings[place + SPELLING_LENGTH])
        if abs(listed_length - length) <= 1:
            slips = _slips(symbols, length, view(spellings, place + SPELLING_SYMBOLS, int32), listed_length)
            if slips == 0:
                return place
            if slips == 1 and listed_length >= _LEAST_NEAR:
                for part in (SPELLING_NAME, SPELLING_LOW, SPELLING_HIGH):
                    has_rival |= near >= 0 and spellings[near + part] != spellings[place + part]
                near = place
        place += SPELLING_SYMBOLS + listed_length
    if near >= 0 and not has_rival:
        for word in range(count):
            if find_key(table(image, Field.WORDS, uint8), words[word * RECORD + HASH]) < 0:
                return near
    return -1


@compiled
def _slips(first: Pointer, first_length: int, second: Pointer, second_length: int) -> int:
    """0 for equal spellings, 1 where one letter is added, dropped, changed or swapped with the next, and else 2.

    Digits and the characters of unspaced scripts are no letters here: each changes the meaning.
    """
    shorter = min(first_length, second_length)
    head = 0
    while head < shorter and first[head] == second[head]:
        head += 1
    tail = 0
    while head + tail < shorter and first[first_length - 1 - tail] == second[second_length - 1 - tail]:
        tail += 1
    first_rest, second_rest = first_length - head - tail, second_length - head - tail
    if first_rest + second_rest == 0:
        return 0
    is_swap = first_rest == second_rest == 2 and first[head] == second[head + 1] and first[head + 1] == second[head]
    if max(first_rest, second_rest) > 1 and not is_swap:
        return 2
    if (first_rest > 0 and first[head] <= 0x39) or (second_rest > 0 and second[head] <= 0x39):
        return 2
    return 1


@compiled
def found_amount(found: Pointer) -> int:
    """The int64 of a slot's record."""
    return int64(found[VALUE_HIGH]) << 32 | int64(uint32(found[VALUE_LOW]))
