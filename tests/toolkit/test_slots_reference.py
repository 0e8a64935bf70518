"""The tagger in plain NumPy, from its stored tensors, which the kernel must match exactly. Read this first."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from bitintent.models.tagger import spec
from bitintent.text.words import WordFinder, hash_phrase
from tests.support import HOME_TEST, texts_of


def signs(bits, axis):
    return 2 * np.unpackbits(bits, axis=axis, bitorder="little").astype(int) - 1


def row_signs(row):
    """Bit j of byte i is dimension 16 j + i."""
    return signs(row[None], axis=0).reshape(-1)


def rounded(values, shift):
    return (values + (1 << shift - 1)) >> shift


def first_state(tensors, vector, data, word):
    """A word's own row, its trigrams' rows, and the vectors of its intent and its class."""
    trigrams = word.trigrams[: spec.MAX_TRIGRAMS]
    rows = tensors["trigram_rows"]
    total = sum(row_signs(rows[trigram % len(rows)]) for trigram in trigrams)
    state = rounded(total * spec.TRIGRAM_WEIGHTS[len(trigrams)], spec.TRIGRAM_SHIFT) + tensors["vectors"][vector]
    for row in tensors["word_rows"][tensors["word_keys"] == word.hash]:
        state += spec.WORD_WEIGHT * row_signs(row)
    roles = tensors["number_meanings"][tensors["number_keys"] == word.hash, 0]
    if data[word.start : word.start + 1].isdigit() or any(roles <= spec.HALF_MORE):
        state += tensors["vectors"][1 + spec.NUMBER_CLASS]
    elif any(roles == spec.UNIT):
        state += tensors["vectors"][1 + spec.UNIT_CLASS]
    return state.clip(-spec.MAX_STATE, spec.MAX_STATE)


def run_block(tensors, block, states):
    count, distance = len(states), spec.DISTANCES[block]
    steps = rounded(states, spec.INPUT_SHIFT).clip(-spec.MAX_INPUT, spec.MAX_INPUT)
    mean = rounded(steps.sum(axis=0) * ((2 << spec.MEAN_SHIFT) // count), spec.MEAN_SHIFT)
    padded = np.pad(steps, ((distance, distance), (0, 0)))
    means = np.tile(mean.clip(-spec.MAX_INPUT, spec.MAX_INPUT), (count, 1))
    inputs = np.hstack([padded[:count], steps, padded[2 * distance :], means])
    gains, biases = (np.split(tensors[name][block], [spec.HIDDEN]) for name in ("gains", "biases"))
    hidden = (inputs @ signs(tensors["first_weights"][block], 0) * gains[0] + biases[0]) >> spec.GAIN_SHIFT
    sums = hidden.clip(0, spec.MAX_INPUT) @ signs(tensors["second_weights"][block], 0)
    return (states + ((sums * gains[1] + biases[1]) >> spec.GAIN_SHIFT)).clip(-spec.MAX_STATE, spec.MAX_STATE)


def tag_scores(tagger, tensors, uses, words, states):
    """[word, tag]. A tag that the intent lacks has a score of minus infinity."""
    scores = np.full((len(words), 1 + 2 * len(tagger.slots)), -np.inf)
    scores[:, spec.OUTSIDE] = 0
    for slot, *biases, _ in uses:
        scores[:, 1 + 2 * slot : 3 + 2 * slot] = states @ tensors["emissions"][slot].T + biases
    for first in range(len(words)):
        for end in range(first + 1, min(len(words), first + tagger.longest_phrase) + 1):
            known = tensors["phrase_bonuses"][tensors["phrase_keys"] == hash_phrase(words[first:end])]
            for slot, bonus in known.tolist():
                scores[first, 1 + 2 * slot] += spec.BONUS_STEP * bonus
                scores[first + 1 : end, 2 + 2 * slot] += spec.BONUS_STEP * bonus
    return scores


def transition_scores(transitions):
    """[tag before, tag after]."""
    closing = np.append(0, transitions[:, [spec.CLOSE_SHORT, spec.CLOSE_LONG]])
    moves = np.full((len(closing), len(closing)), -np.inf)
    moves[:, spec.OUTSIDE] = closing
    for slot, own in enumerate(transitions):
        moves[:, 1 + 2 * slot] = closing + own[spec.AFTER_SLOT]
        moves[spec.OUTSIDE, 1 + 2 * slot] = own[spec.AFTER_OUTSIDE]
        moves[1 + 2 * slot : 3 + 2 * slot, 2 + 2 * slot] = own[spec.SECOND_WORD], own[spec.LATER_WORD]
    return moves


def reference_tags(tagger, intent, data):
    tensors = {name: tensor.array() for name, tensor in tagger.tensors.items()}
    words = WordFinder(tagger.fold)(data)[: spec.MAX_WORDS]
    if not words:
        return []
    vector, uses = tagger.intents[intent]
    states = np.array([first_state(tensors, vector, data, word) for word in words])
    for block in range(len(spec.DISTANCES)):
        states = run_block(tensors, block, states)

    # Viterbi's algorithm. A sentence opens and ends outside any slot, and ties go to the lower tag.
    moves = transition_scores(tensors["transitions"])
    best = np.where(np.arange(len(moves)) == spec.OUTSIDE, 0, -np.inf)
    sources = []
    for scores in tag_scores(tagger, tensors, uses, words, states):
        paths = best[:, None] + moves
        sources.append(paths.argmax(axis=0))
        best = paths.max(axis=0) + scores
    tags = [(best + moves[:, spec.OUTSIDE]).argmax()]
    for source in sources[:0:-1]:
        tags.append(source[tags[-1]])
    return tags[::-1]


def test_the_kernel_gives_the_references_tags(home):
    cases = [(text.encode(), intent) for text in texts_of(HOME_TEST) for intent in ("dim_lights", "set_timer")]
    expected = [reference_tags(home.tagger, intent, data) for data, intent in cases]
    assert [home.parser().tags(*case) for case in cases] == expected
    assert sum(map(any, expected)) > 15


PIECES = "dim the hall kitchen living room to forty 12 percent % minutes ß é 👍 , qwzzkxplrtabcdefghijklm".split()


@settings(max_examples=50)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join).map(str.encode) | st.binary(max_size=40))
def test_the_kernel_gives_the_references_tags_on_odd_text(home, data):
    assert home.parser().tags(data, "dim_lights") == reference_tags(home.tagger, "dim_lights", data)
