"""From UTF-8 to commands with their slots, in Python for Numba. Only the compiler imports this.

The kernel asks the model's own `classify` for intents, through a pointer to a C function. So one copy of it serves
every kind of model, and a native export links it beside the model's kernel.
"""

from typing import Any

from numba import cfunc
from numba.types import float32, int32, intp, uint8

from bitintent.jit.bindings import INTS
from bitintent.jit.intrinsics import BYTES, OPTIONS, Pointer, compiled, field, stack, table, view
from bitintent.models.tagger.layout import (
    COMMAND_END,
    COMMAND_SIZE,
    COMMAND_START,
    CONFIDENCE,
    CONTRASTS,
    EXCLUDES,
    FIRST_SLOT,
    FOUND_END,
    FOUND_SIZE,
    FOUND_START,
    INTENT,
    LEARNED,
    MAX_COMMANDS,
    MAX_STAND_IN,
    NAME,
    NEGATES,
    NO_ROOM,
    OPENS,
    SLOT_COUNT,
    SLOT_KIND,
    SLOT_SIZE,
    TEXT_VALUE,
    USE_SIZE,
    USE_SLOT,
    USE_STAND_IN,
    USE_STAND_IN_END,
    VALUE_TYPE,
    VERB,
    Field,
)
from bitintent.models.tagger.spec import FREE, MAX_WORDS, OUTSIDE
from bitintent.models.tagger.splitting_kernel import (
    AFTER_COMMA,
    AFTER_STOP,
    judge,
    likeliest,
    mark_words,
    marks_of,
    opening,
    part_bounds,
    split,
)
from bitintent.models.tagger.tags_kernel import tag, uses_of
from bitintent.models.tagger.values_kernel import read_slot
from bitintent.text.fold.table import FoldField
from bitintent.text.words import END, RECORD, START
from bitintent.text.words_kernel import find_words

Classifier = tuple[Pointer, Pointer]  # a C function, as `splitting_kernel.run_classify` calls it, and its model


@compiled
def parse(
    classifier: Classifier,
    image: Pointer,
    text: Pointer,
    size: int,
    commands: Pointer,
    command_room: int,
    slots: Pointer,
    slot_room: int,
) -> int:
    """Write the text's commands and their slots as `layout` says, and give the count of commands, or NO_ROOM."""
    fold = table(image, Field.FOLD, uint8)
    read = min(size, field(fold, FoldField.MAX_BYTES))
    most = min(read, MAX_WORDS)
    words = stack((most + 1) * RECORD, int32)
    trigrams = stack(read + 2, int32)
    count = find_words(fold, text, read, words, most, trigrams)
    marks = stack(count + 1, int32)
    mark_words(image, text, words, count, marks)
    parts = stack(2 * MAX_COMMANDS, int32)
    parts[0], parts[1] = 0, count
    # A text that is not read to its end is never split, since its end may take back what came before.
    is_whole = size < field(fold, FoldField.MAX_BYTES) and count < MAX_WORDS
    part_count = split(classifier, image, text, size, words, count, marks, parts) if is_whole else 1

    written = 0
    slots_written = 0
    is_governed = False  # whether an earlier part may negate, question or quote this one
    part = 0
    while part < part_count:
        first, end = intp(parts[2 * part]), intp(parts[2 * part + 1])
        if part > 0 and marks_of(marks, parts[2 * part - 1], first + 1) & (CONTRASTS | AFTER_STOP):
            is_governed = False
        if part_count > 1 and opening(marks, first, end) & (NEGATES | LEARNED) == NEGATES:
            is_governed = True  # it opens with "don't", as none of the examples did
        if not is_governed:
            found = view(slots, slots_written * FOUND_SIZE, int32)
            own = view(words, first * RECORD, int32)
            bounds = part_bounds(words, count, size, first, end)
            intent, confidence, slot_count = _understand(
                classifier,
                image,
                text,
                bounds,
                is_whole,
                own,
                end - first,
                trigrams,
                view(marks, first, int32),
                found,
                slot_room - slots_written,
            )
            if intent >= 0:
                if written >= command_room or slot_count == NO_ROOM:
                    return NO_ROOM
                command = view(commands, written * COMMAND_SIZE, int32)
                command[INTENT] = intent
                view(command, CONFIDENCE, float32)[0] = confidence
                command[COMMAND_START] = own[START] if end > first else 0
                command[COMMAND_END] = words[(end - 1) * RECORD + END] if end > first else 0
                if slot_count > 0:  # a number's sign comes before its first word
                    command[COMMAND_START] = min(command[COMMAND_START], found[FOUND_START])
                command[FIRST_SLOT], command[SLOT_COUNT] = slots_written, slot_count
                written += 1
                slots_written += slot_count
            is_order = intent >= 0 or opening(marks, first, end) & VERB != 0
            is_governed = not is_order
            for word in range(first, end):
                if marks[word] & NEGATES:  # but for one within a value, such as a title
                    is_governed |= not _slots_around(found, slot_count, words[word * RECORD + START])[0]
        part += 1
        if part == part_count > 1 and written == 0 and not marks_of(marks, 0, count) & NEGATES:
            # No part is a command, so the sentence may be one.
            parts[0], parts[1] = 0, count
            part, part_count = 0, 1
            is_governed = False
    return written


@compiled
def _understand(
    classifier: Classifier,
    image: Pointer,
    text: Pointer,
    bounds: tuple[int, int],
    is_whole: bool,
    words: Pointer,
    count: int,
    trigrams: Pointer,
    marks: Pointer,
    found: Pointer,
    room: int,
) -> tuple[int, float, int]:
    """The intent of one part of a text, or -1, its confidence, and how many slots were written to `found`.

    A part that is refused gets a second hearing, with its values swapped for ones that the examples had.
    """
    intent, confidence = judge(classifier, text, bounds[0], bounds[1])
    has_slots = table(image, Field.INTENT_USES, int32)[2 * field(image, Field.INTENT_COUNT)] > 0
    if not has_slots or count == 0 or (intent < 0 and not is_whole):
        return intent, confidence, 0
    top = intent if intent >= 0 else likeliest(classifier, image, text, bounds[0], bounds[1])
    slot_count = find_slots(image, top, text, words, count, trigrams, found, room)
    if slot_count == NO_ROOM:
        return top, confidence, slot_count
    for word in range(count):
        if marks[word] & (NEGATES | EXCLUDES):
            inside, follows = _slots_around(found, slot_count, words[word * RECORD + START])
            excludes = marks[word] & EXCLUDES != 0 or marks[word] & (AFTER_COMMA | OPENS) == AFTER_COMMA
            # A slot cannot say "not the kitchen", and a stand-in must not hide a negation.
            if (excludes and follows and not inside) or (intent < 0 and inside):
                return -1, confidence, 0
    if intent >= 0 or slot_count == 0:
        return intent, confidence, slot_count

    # A new word in a slot that has few values may be another object, as in "turn off the oven". Then the rest of
    # the sentence must ask for the intent without it.
    reworded = stack(bounds[1] - bounds[0] + slot_count * MAX_STAND_IN, uint8)
    least = float32(1)
    for attempt in range(2):
        size, dropped = _reword(image, top, text, bounds, found, slot_count, attempt == 0, reworded)
        answer, its_confidence = judge(classifier, reworded, 0, size)
        if answer != top:
            return intent, confidence, 0
        least = min(least, its_confidence)
        if not dropped:
            break
    return top, least, slot_count


@compiled
def _slots_around(found: Pointer, count: int, offset: int) -> tuple[bool, bool]:
    """Whether a slot with an unknown value holds the byte at `offset`, and whether any slot opens after it."""
    inside = follows = False
    for slot in range(count):
        record = view(found, slot * FOUND_SIZE, int32)
        inside |= record[VALUE_TYPE] == TEXT_VALUE and record[FOUND_START] <= offset < record[FOUND_END]
        follows |= record[FOUND_START] > offset
    return inside, follows


@compiled
def _reword(
    image: Pointer,
    intent: int,
    text: Pointer,
    bounds: tuple[int, int],
    found: Pointer,
    count: int,
    drops: bool,
    reworded: Pointer,
) -> tuple[int, bool]:
    """Write a part of the text with stand-ins for its values, and give its size and whether any value was dropped.

    If `drops`, an unknown value of a slot that is not FREE is dropped, with no stand-in.
    """
    uses, use_count = uses_of(image, intent)
    size = 0
    copied = bounds[0]
    dropped = False
    for slot in range(count):
        record = view(found, slot * FOUND_SIZE, int32)
        size = _append(reworded, size, text, copied, record[FOUND_START])
        copied = intp(record[FOUND_END])
        is_free = table(image, Field.SLOTS, int32)[record[NAME] * SLOT_SIZE + SLOT_KIND] & FREE != 0
        if drops and record[VALUE_TYPE] == TEXT_VALUE and not is_free:
            dropped = True
            continue
        for place in range(use_count):
            use = view(uses, place * USE_SIZE, int32)
            if use[USE_SLOT] == record[NAME]:
                stand_ins = table(image, Field.STAND_INS, uint8)
                size = _append(reworded, size, stand_ins, use[USE_STAND_IN], use[USE_STAND_IN_END])
    return _append(reworded, size, text, copied, bounds[1]), dropped


@compiled
def _append(target: Pointer, size: int, source: Pointer, start: int, end: int) -> int:
    for place in range(start, end):
        target[size] = source[place]
        size += 1
    return size


@compiled
def find_slots(
    image: Pointer, intent: int, text: Pointer, words: Pointer, count: int, trigrams: Pointer, found: Pointer, room: int
) -> int:
    """Write the slots that `count` words have as a command of `intent`, and give their count, or NO_ROOM."""
    uses, use_count = uses_of(image, intent)
    if use_count == 0 or count == 0:
        return 0
    tags = stack(count, uint8)
    tag(image, intent, text, words, count, trigrams, tags)
    written = 0
    free = 0  # the first word that no slot has taken
    for first in range(count):
        if first >= free and tags[first] != OUTSIDE:
            if written >= room:
                return NO_ROOM
            slot = intp(uses[(intp(tags[first]) - 1 >> 1) * USE_SIZE + USE_SLOT])
            free = read_slot(
                image, slot, text, words, tags, (free, first, count), view(found, written * FOUND_SIZE, int32)
            )
            written += 1
    return written


def _parse_for_c(
    classify: Pointer,
    model: Pointer,
    image: Pointer,
    text: Pointer,
    size: int,
    commands: Pointer,
    command_room: int,
    slots: Pointer,
    slot_room: int,
) -> int:
    return parse(
        (classify, model), image, text, max(intp(size), 0), commands, intp(command_room), slots, intp(slot_room)
    )


def native_parse() -> Any:
    """The entry point of a native export. In C:

        int32_t parse(classify_t *classify, const uint8_t *model, const uint8_t *image, const uint8_t *text,
                      int32_t size, int32_t *commands, int32_t command_room, int32_t *slots, int32_t slot_room);

    `classify` is the entry point that `bindings.bind_native` makes, `model` is its image, and `image` is what
    `Parser.image` holds. The rooms count records. MAX_COMMANDS and MAX_WORDS records are always enough.
    """
    return cfunc(int32(BYTES, BYTES, BYTES, BYTES, int32, INTS, int32, INTS, int32), **OPTIONS)(_parse_for_c)
