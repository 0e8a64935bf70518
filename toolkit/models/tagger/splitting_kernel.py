"""Decides where one command of a sentence ends and the next begins. docs/slots.md gives the rules."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numba.types import float32, int32, intp, uint8

from bitintent.jit.intrinsics import Pointer, at, compiled, field, stack, table, view
from bitintent.models.tagger.keys_kernel import find_key
from bitintent.models.tagger.layout import (
    CONTRASTS,
    DEPENDS,
    FOLLOWS,
    JOINS,
    LEARNED,
    MAX_COMMANDS,
    MAX_GRAMMAR_PHRASE,
    NEGATES,
    OPENS,
    POLITE,
    SLOT_KIND,
    SLOT_SIZE,
    USE_SIZE,
    USE_SLOT,
    VERB,
    Field,
    KeyField,
)
from bitintent.models.tagger.spec import FREE
from bitintent.models.tagger.tags_kernel import uses_of
from bitintent.text.words import END, HASH, RECORD, START
from bitintent.text.words_kernel import extend_phrase

# A word's mark has the GRAMMAR bits of the longest phrase that opens at it, these two, and that phrase's length.
AFTER_COMMA, AFTER_STOP = 1 << 10, 1 << 11
_LENGTH_SHIFT = 12
_CONNECTIVE = JOINS | FOLLOWS | CONTRASTS
_OPENER = VERB | OPENS | LEARNED
_LEAST_CLAUSE = 5  # words in a command that opens as none is known to
_SURE = 0.9  # the confidence that both sides need where no opening word speaks for a cut


@intrinsic
def run_classify(_: Any, function: Any, model: Any, text: Any, size: Any, confidence: Any, scores: Any) -> Any:
    """Call `int32_t function(uint8_t *model, uint8_t *text, int32_t size, float *confidence, float *scores)`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        prototype = ir.FunctionType(ir.IntType(32), [argument.type for argument in arguments[1:]])
        return builder.call(builder.bitcast(arguments[0], prototype.as_pointer()), arguments[1:])

    return types.int32(function, model, text, types.int32, confidence, scores), generate


@compiled
def judge(classifier: tuple[Pointer, Pointer], text: Pointer, start: int, end: int) -> tuple[int, float]:
    """The intent of a part of the text, or -1, and its confidence. `classifier` is the function and its model."""
    confidence = stack(1, float32)
    intent = run_classify(
        classifier[0], classifier[1], view(text, start, uint8), end - start, confidence, at(0, float32)
    )
    return intp(intent), confidence[0]


@compiled
def likeliest(classifier: tuple[Pointer, Pointer], image: Pointer, text: Pointer, start: int, end: int) -> int:
    """The intent with the top score for a part of the text, though it be refused."""
    count = field(image, Field.INTENT_COUNT)
    scores = stack(count + 1, float32)
    run_classify(
        classifier[0], classifier[1], view(text, start, uint8), end - start, view(scores, count, float32), scores
    )
    top = 0
    for intent in range(count):
        top = intent if scores[intent] > scores[top] else top
    return top


@compiled
def mark_words(image: Pointer, text: Pointer, words: Pointer, count: int, marks: Pointer) -> None:
    grammar = table(image, Field.GRAMMAR, uint8)
    for first in range(count):
        mark = 1 << _LENGTH_SHIFT
        phrase = 0
        for last in range(first, min(count, first + MAX_GRAMMAR_PHRASE)):
            phrase = extend_phrase(phrase, words[last * RECORD + HASH])
            place = find_key(grammar, phrase)
            if place < 0:  # the table has every phrase's beginnings too, with no bits
                break
            bits = table(grammar, KeyField.VALUES, int32)[place]
            if bits != 0:
                mark = bits | (0 if bits & NEGATES else mark & LEARNED) | last + 1 - first << _LENGTH_SHIFT
        if first > 0:
            mark |= _punctuation(text, words[(first - 1) * RECORD + END], words[first * RECORD + START])
        marks[first] = mark


@compiled
def _punctuation(text: Pointer, start: int, end: int) -> int:
    """The marks for what lies between two words. A single character, as in 2.5 or 1,000, parts nothing."""
    mark = 0
    if end - start > 1 or (end > start and text[start] == 0x3B):
        for place in range(start, end):
            byte = text[place]
            wide = intp(byte) << 16 | intp(text[place + 1]) << 8 | intp(text[place + 2]) if place + 2 < end else 0
            if byte == 0x2C or wide in (0xE38081, 0xEFBC8C):  # , 、 ，
                mark |= AFTER_COMMA
            elif byte in (0x21, 0x2E, 0x3B, 0x3F) or wide in (0xE38082, 0xEFBC81, 0xEFBC9F):  # ! . ; ? 。 ！ ？
                mark |= AFTER_STOP
    return mark


@compiled
def marks_of(marks: Pointer, first: int, end: int) -> int:
    """The bits that any of some words has."""
    bits = 0
    for word in range(first, end):
        bits |= marks[word]
    return bits


@compiled
def opening(marks: Pointer, first: int, end: int) -> int:
    """The mark of the word with which a part opens, once its polite words are passed over. Those count as OPENS."""
    passed = 0
    while first < end and marks[first] & (POLITE | _CONNECTIVE):
        passed |= OPENS if marks[first] & POLITE else 0
        first += marks[first] >> _LENGTH_SHIFT
    return marks[first] | passed if first < end else 0


@compiled
def _next_joint(marks: Pointer, first: int, count: int, needed: int) -> tuple[int, int]:
    """The first run of connectives, or the first punctuation, from the word `first` on, as its first word and the
    word after it. Unless `needed` is 0, what follows must open with one of those bits. (count, count) if none."""
    for word in range(first, count):
        if marks[word] & (_CONNECTIVE | AFTER_COMMA | AFTER_STOP):
            after = word
            while after < count and marks[after] & _CONNECTIVE:
                after += marks[after] >> _LENGTH_SHIFT
            if after < count and (needed == 0 or opening(marks, after, count) & needed):
                return word, after
    return count, count


@compiled
def part_bounds(words: Pointer, count: int, size: int, first: int, end: int) -> tuple[int, int]:
    """The offsets of what is judged as the words from `first` to `end`. It keeps the punctuation after them."""
    start = intp(words[first * RECORD + START]) if first > 0 else 0
    return start, intp(words[end * RECORD + START]) if end < count else size


@compiled
def _is_in_value(image: Pointer, words: Pointer, count: int, joint: int, after: int) -> bool:
    """Whether a known value runs across a joint."""
    longest = field(image, Field.LONGEST_PHRASE)
    for first in range(max(0, after + 1 - longest), joint):
        phrase = 0
        for last in range(first, min(count, first + longest)):
            phrase = extend_phrase(phrase, words[last * RECORD + HASH])
            if last >= after and find_key(table(image, Field.PHRASES, uint8), phrase) >= 0:
                return True
    return False


@compiled
def split(
    classifier: tuple[Pointer, Pointer],
    image: Pointer,
    text: Pointer,
    size: int,
    words: Pointer,
    count: int,
    marks: Pointer,
    parts: Pointer,
) -> int:
    """Write each part's first word and the word after its last, and give the count of parts."""
    found = 0
    first = 0
    joint, after = _next_joint(marks, 1, count, 0)
    while after < count and found + 1 < MAX_COMMANDS:
        end = _next_joint(marks, after + 1, count, _OPENER)[0]
        is_free = not _is_in_value(image, words, count, joint, after)
        if is_free and _is_cut(classifier, image, text, size, words, count, marks, (first, joint, after, end)):
            parts[2 * found], parts[2 * found + 1] = first, joint
            found += 1
            first = after
        joint, after = _next_joint(marks, after + 1, count, 0)
    parts[2 * found], parts[2 * found + 1] = first, count
    return found + 1


@compiled
def _is_cut(
    classifier: tuple[Pointer, Pointer],
    image: Pointer,
    text: Pointer,
    size: int,
    words: Pointer,
    count: int,
    marks: Pointer,
    places: tuple[int, int, int, int],
) -> bool:
    """Whether the words from `first` to `joint`, and those from `after` to `end`, belong to different commands."""
    first, joint, after, end = places
    joining = marks_of(marks, joint, after) & _CONNECTIVE
    left_opening, right_opening = opening(marks, first, joint), opening(marks, after, end)
    # Hardly any value holds ", and" or "and then".
    is_parted = joining & FOLLOWS != 0 or (joining & JOINS != 0 and marks[joint] & AFTER_COMMA != 0)
    is_unlikely = not right_opening & _OPENER and right_opening & DEPENDS != 0  # it may be "and also the fan"
    if is_unlikely and not (is_parted and end - after >= _LEAST_CLAUSE):
        return False
    if not right_opening & _OPENER and (end - after < 2 or not joining):
        return False
    left_start, left_end = part_bounds(words, count, size, first, joint)
    right_start, right_end = part_bounds(words, count, size, after, end)
    left, left_confidence = judge(classifier, text, left_start, left_end)
    right, right_confidence = judge(classifier, text, right_start, right_end)
    is_negated = marks_of(marks, first, joint) & NEGATES != 0

    if left >= 0 and right >= 0:
        both_open = left_opening & _OPENER != 0 and right_opening & _OPENER != 0
        if not joining:  # the first may only give a reason for the second
            both_open &= left_opening & DEPENDS == 0
        if left == right:  # the second may only say the first again
            both_open &= right_opening & DEPENDS == 0
            return both_open and (joining != 0 or (uses_of(image, left)[1] > 0 and left_opening & VERB != 0))
        if not joining:
            return both_open
        is_sure = min(left_confidence, right_confidence) >= float32(_SURE)
        return right_opening & _OPENER != 0 or (is_parted and not is_unlikely) or is_sure
    if is_unlikely or (right_opening & DEPENDS and not is_negated):  # as in "a table for Ann and I at six"
        return False
    if not right_opening & _OPENER:
        # A new value may be why a side is refused.
        return is_parted and likeliest(classifier, image, text, right_start, right_end) != likeliest(
            classifier, image, text, left_start, left_end
        )
    if right >= 0 and is_negated:  # the caller decides how far the negation reaches
        return joining != 0 or (marks[after] & AFTER_STOP != 0 and left_opening & NEGATES != 0)
    # After "but" or a comma, a part that is no command may well limit the other.
    if not joining or joining & CONTRASTS or (right < 0 and end - after < 2):
        return False
    if right >= 0 or marks_of(marks, after, end) & NEGATES:
        return True
    # A new value may be all that is wrong with the right side, or with both.
    are_familiar = right_opening & LEARNED != 0 and (left >= 0 or left_opening & LEARNED != 0)
    if are_familiar and likeliest(classifier, image, text, right_start, right_end) != left:
        return True
    if left < 0:
        return False
    if right_opening & VERB and not _has_free_slot(image, left):  # no title that "and" could be part of
        return True
    return judge(classifier, text, left_start, right_end)[0] != left


@compiled
def _has_free_slot(image: Pointer, intent: int) -> bool:
    uses, count = uses_of(image, intent)
    for use in range(count):
        if table(image, Field.SLOTS, int32)[uses[use * USE_SIZE + USE_SLOT] * SLOT_SIZE + SLOT_KIND] & FREE:
            return True
    return False
