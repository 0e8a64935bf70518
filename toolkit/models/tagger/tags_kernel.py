"""Finds a command's slots: the best tag for each word under a conditional random field, by Viterbi's algorithm."""

from numba.types import int8, int32, intp, uint8

from bitintent.jit.intrinsics import Pointer, compiled, field, stack, table, view
from bitintent.models.tagger.arithmetic import DOT_LANES, dot
from bitintent.models.tagger.keys_kernel import find_key
from bitintent.models.tagger.layout import USE_CONTINUE, USE_OPEN, USE_SIZE, USE_SLOT, Field, KeyField
from bitintent.models.tagger.network_kernel import encode
from bitintent.models.tagger.spec import (
    AFTER_OUTSIDE,
    AFTER_SLOT,
    BONUS_STEP,
    CLOSE_LONG,
    CLOSE_SHORT,
    LATER_WORD,
    MAX_PHRASE,
    OUTSIDE,
    SECOND_WORD,
    TRANSITIONS,
    WIDTH,
)
from bitintent.text.words import HASH, RECORD
from bitintent.text.words_kernel import extend_phrase

_IMPOSSIBLE = -(1 << 29)


@compiled
def uses_of(image: Pointer, intent: int) -> tuple[Pointer, int]:
    """The intent's part of the image's USES, and how many slots it has."""
    firsts = table(image, Field.INTENT_USES, int32)
    first = firsts[2 * intent]
    return view(table(image, Field.USES, int32), first * USE_SIZE, int32), intp(firsts[2 * intent + 2] - first)


@compiled
def tag(
    image: Pointer, intent: int, text: Pointer, words: Pointer, count: int, trigrams: Pointer, tags: Pointer
) -> None:
    """Write each word's tag, in which slots are numbered among the intent's. Ties go to the lower tag."""
    uses, slots = uses_of(image, intent)
    width = 1 + 2 * slots
    states = stack(count * WIDTH, int8)
    encode(image, intent, text, words, count, trigrams, states)

    best = stack(width, int32)  # the score of the best path that ends in each tag
    coming = stack(MAX_PHRASE * width, int32)  # a ring of the next words' scores for each tag
    for place in range(MAX_PHRASE * width):
        coming[place] = 0
    for place in range(width):
        best[place] = 0 if place == OUTSIDE else _IMPOSSIBLE
    for word in range(count):
        _add_bonuses(image, uses, slots, words, word, count, coming)
        scores = view(coming, (word & MAX_PHRASE - 1) * width, int32)
        state = view(states, word * WIDTH, int8)
        for use in range(slots):
            weights = view(table(image, Field.EMISSIONS, int8), 2 * WIDTH * uses[use * USE_SIZE + USE_SLOT], int8)
            opening, continuing = uses[use * USE_SIZE + USE_OPEN], uses[use * USE_SIZE + USE_CONTINUE]
            for lane in range(0, WIDTH, DOT_LANES):
                opening = int32(opening + dot(view(state, lane, int8), view(weights, lane, int8)))
                continuing = int32(continuing + dot(view(state, lane, int8), view(weights, WIDTH + lane, int8)))
            scores[1 + 2 * use] += opening
            scores[2 + 2 * use] += continuing
        _advance(image, uses, slots, scores, best, state)  # the spent state makes room for the way back
        for place in range(width):
            scores[place] = 0

    closed, last = _best_closing(image, uses, slots, best)
    last = last if closed > best[OUTSIDE] else OUTSIDE
    for word in range(count - 1, -1, -1):
        tags[word] = last
        last = intp(states[word * WIDTH + last])


@compiled
def _add_bonuses(
    image: Pointer, uses: Pointer, slots: int, words: Pointer, first: int, count: int, coming: Pointer
) -> None:
    """Favour the tags of each known value that opens at the word `first`."""
    phrases = table(image, Field.PHRASES, uint8)
    keys, values = table(phrases, KeyField.KEYS, int32), table(phrases, KeyField.VALUES, uint8)
    phrase = 0
    for last in range(first, min(count, first + field(image, Field.LONGEST_PHRASE))):
        phrase = extend_phrase(phrase, words[last * RECORD + HASH])
        place = find_key(phrases, phrase)
        while place >= 0 and keys[place] == phrase:
            for use in range(slots):
                if uses[use * USE_SIZE + USE_SLOT] == values[2 * place]:
                    for word in range(first, last + 1):
                        its_tag = 1 + 2 * use if word == first else 2 + 2 * use
                        coming[(word & MAX_PHRASE - 1) * (1 + 2 * slots) + its_tag] += (
                            BONUS_STEP * values[2 * place + 1]
                        )
            place += 1


@compiled
def _transitions(image: Pointer, uses: Pointer, use: int) -> Pointer:
    return view(table(image, Field.TRANSITIONS, int32), TRANSITIONS * uses[use * USE_SIZE + USE_SLOT], int32)


@compiled
def _best_closing(image: Pointer, uses: Pointer, slots: int, best: Pointer) -> tuple[int, int]:
    """The best score with which a slot ends at this word, and the word's tag on that path."""
    top, chosen = int32(2 * _IMPOSSIBLE), 0
    for place in range(1, 1 + 2 * slots):
        closing = _transitions(image, uses, place - 1 >> 1)[CLOSE_SHORT if place & 1 else CLOSE_LONG]
        score = int32(best[place] + closing)
        chosen = place if score > top else chosen
        top = max(top, score)
    return top, chosen


@compiled
def _advance(image: Pointer, uses: Pointer, slots: int, scores: Pointer, best: Pointer, sources: Pointer) -> None:
    """Move `best` on by a word that has `scores`, and write for each tag the one before it on its best path."""
    closed, closing = _best_closing(image, uses, slots, best)
    outside = best[OUTSIDE]
    sources[OUTSIDE] = closing if closed > outside else OUTSIDE
    best[OUTSIDE] = max(closed, outside)
    for use in range(slots):
        moves = _transitions(image, uses, use)
        opens, continues = 1 + 2 * use, 2 + 2 * use
        second, later = best[opens] + moves[SECOND_WORD], best[continues] + moves[LATER_WORD]
        sources[continues] = continues if later > second else opens
        best[continues] = max(second, later) + scores[continues]
        after_outside, after_slot = outside + moves[AFTER_OUTSIDE], closed + moves[AFTER_SLOT]
        sources[opens] = closing if after_slot > after_outside else OUTSIDE
        best[opens] = max(after_outside, after_slot) + scores[opens]
