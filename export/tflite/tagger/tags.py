"""Each word's best tag, as `models/tagger/tags_kernel.py` finds it. Slots are numbered among the intent's."""

from collections.abc import Sequence

import numpy as np

from bitintent.export.tflite.tagger.network import Tensors, encode, multiply
from bitintent.export.tflite.tagger.words import Words, find_keys, hash_phrases
from bitintent.litert.arrays import Array, add_at, concatenate, first_rows, ints, op, repeat_while, take
from bitintent.models.tagger import spec
from bitintent.models.tagger.tagger import IntentSlots, Tagger

_IMPOSSIBLE = -(1 << 29)
_ROOM = spec.MAX_WORDS + 1


def find_tags(tagger: Tagger, intents: Sequence[str], top: Array, words: Words, roles: Array) -> tuple[Array, Array]:
    """The tags, with OUTSIDE past the last word, and the model's number for each of the intent's slots."""
    tensors = {name: tensor.array() for name, tensor in tagger.tensors.items()}
    own = [tagger.intents.get(intent, IntentSlots(0, ())) for intent in intents]
    most = max(1, *(len(intent.uses) for intent in own))

    # Every intent gets as many slots as any has. The tags of those that it lacks are impossible.
    slot_table = np.zeros((len(own), most), np.int32)
    bias_table = np.full((len(own), 1 + 2 * most), _IMPOSSIBLE, np.int32)
    bias_table[:, spec.OUTSIDE] = 0
    for number, intent in enumerate(own):
        for place, use in enumerate(intent.uses):
            slot_table[number, place] = use.slot
            bias_table[number, 1 + 2 * place : 3 + 2 * place] = use.opening, use.continuing
    slots = take(slot_table, top)

    states = encode(tensors, take(ints([intent.vector for intent in own]), top), words, roles)
    emissions = take(tensors["emissions"], slots).astype(np.float32).reshape(-1, spec.WIDTH)
    scores = multiply(states, emissions).astype(np.int32)
    if tagger.longest_phrase and len(tensors["phrase_keys"]):
        scores += _bonuses(tensors, tagger.longest_phrase, words, slots)

    # A loop needs a fixed shape. The new first column is OUTSIDE's.
    missing = (words.number.at_least(1) - _ROOM) * ints([[0, -1], [0, 0]])
    scores = op("PAD", [scores, missing + ints([[0, 0], [1, 0]])], (_ROOM, 1 + 2 * most))
    moves = _moves(take(tensors["transitions"], slots))
    return _best_path(scores, take(bias_table, top), moves, words.number), slots


def _bonuses(tensors: Tensors, longest: int, words: Words, slots: Array) -> Array:
    """[word, tag - 1]: what known values add to the scores."""
    count = words.number.at_least(1)
    keys = tensors["phrase_keys"]
    phrases = hash_phrases(first_rows(words.hashes, count), longest)

    # A phrase has an entry for each slot that it is known in.
    repeats = np.unique(keys, return_counts=True)[1].max()
    entries = (find_keys(keys, phrases).reshape(-1, longest, 1) + ints(range(repeats))).at_most(len(keys) - 1)
    firsts = op("RANGE", [ints(0), count, ints(1)], (1,)).column()
    ends = firsts + ints(range(1, longest + 1))
    is_known = take(keys, entries).equals(phrases.reshape(-1, longest, 1)) & (ends <= count).reshape(-1, longest, 1)
    entry_slots, entry_bonuses = tensors["phrase_bonuses"].T
    amounts = take(entry_bonuses, entries).astype(np.int32) * is_known
    its_slots = take(entry_slots, entries).astype(np.int32)

    width = len(tensors["emissions"])

    def totals(rows: Array) -> Array:
        """[word, the intent's slot]: the bonuses, each at its row."""
        places = rows.reshape(-1, rows.shape[1], 1) * width + its_slots
        sums = add_at(places, amounts, (count + longest) * width)
        table = op("RESHAPE", [first_rows(sums, count * width), ints([-1, width])], (1, width))
        return op("GATHER", [table, slots], (1, *slots.shape), axis=1)

    # A word continues every phrase that opened before it and has not ended.
    opening = totals(firsts)
    continuing = (opening - totals(ends)).cumsum() - opening
    both = op("PACK", [opening, continuing], (*opening.shape, 2), axis=2)
    return both.reshape(-1, 2 * slots.shape[0]) * spec.BONUS_STEP


def _moves(transitions: Array) -> Array:
    """[tag after, tag before]: the score of each step, from the transitions [slot, TRANSITIONS] of an intent."""
    scores = concatenate(ints([0, _IMPOSSIBLE]), transitions.reshape(-1))
    nothing, impossible = range(2)
    count = transitions.shape[0]
    own = 2 + np.arange(count * spec.TRANSITIONS).reshape(count, -1)  # each transition's place in `scores`

    # A step may close one slot, and then open or continue one.
    closing = np.append(nothing, own[:, [spec.CLOSE_SHORT, spec.CLOSE_LONG]])
    closes = np.append(1, np.tile([1, 0], count))
    entering = np.full((len(closing), len(closing)), impossible)
    entering[spec.OUTSIDE] = nothing
    for slot, places in enumerate(own):
        opens = 1 + 2 * slot
        entering[opens] = places[spec.AFTER_SLOT]
        entering[opens, spec.OUTSIDE] = places[spec.AFTER_OUTSIDE]
        entering[opens + 1, opens : opens + 2] = places[spec.SECOND_WORD], places[spec.LATER_WORD]
    return scores[entering] + scores[closing] * ints(closes[:, None])


def _best_path(scores: Array, biases: Array, moves: Array, count: Array) -> Array:
    """Viterbi's algorithm. Each tag carries its best path along, so no second loop has to walk back."""
    tags = ints(range(biases.shape[0]))

    def advance(word: Array, best: Array, paths: Array) -> tuple[Array, ...]:
        totals = moves + best
        corner = word * ints([0, 1])
        paths = op("DYNAMIC_UPDATE_SLICE", [paths[totals.argmax()], tags[:, None], corner], paths.shape)
        return word + 1, totals.max() + scores[word] + biases, paths

    start = count * 0
    first_scores = ints(np.where(tags == spec.OUTSIDE, 0, _IMPOSSIBLE))
    paths = op("FILL", [ints([len(tags), _ROOM]), start], (len(tags), _ROOM))
    _, best, paths = repeat_while(lambda word, *_: word < count, advance, start, first_scores, paths)
    return paths[(best + moves[spec.OUTSIDE]).argmax()]
