import unicodedata
from itertools import product
from zlib import crc32

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitintent
from bitintent import BitintentError
from bitintent.data.examples import read_dataset
from bitintent.models.scoring import unit
from bitintent.text.fold.spelling import telling_marks
from bitintent.training.features import find_places
from bitintent.training.softmax import Softmax
from bitintent.training.task import OUTSIDE, OUTSIDE_COSINE
from tests.support import HOME_TEST, HOME_TRAIN, MIXED, python


def test_the_example_is_learned(home):
    assert bitintent.evaluate(home, HOME_TEST).accuracy >= 0.9
    assert home.training["held_back_accuracy"] > 0.6


def test_the_seed_changes_the_model_and_the_order_of_rows_does_not(train, home):
    examples = read_dataset(HOME_TRAIN).rows[::-1]
    assert crc32(train(examples).to_bytes()) == crc32(home.to_bytes())  # pytest would take hours to compare the bytes
    assert train(examples, seed=1).encoder.rows != home.encoder.rows


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([], {}, "no examples"),
        ([("a", "x"), ("b", "x")], {}, "only one intent"),
        ([("a", "x"), ("b", 2)], {}, "example 2 is not"),
        ([("a", "x"), ("b", " ")], {}, "has no label"),
        ([("a", "x"), ("?!", "y")], {}, "no example of the intent 'y' has a word"),
        (MIXED, {"dim": 100}, "multiple of 128"),
        (MIXED, {"max_bytes": 5}, "from 256 to 4096"),
        (MIXED, {"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_named(train, data, options, message):
    with pytest.raises(BitintentError, match=message):
        train(data, **options)


def top_intents(model, texts):
    return [model.intents[top] for top in model.scores(texts).argmax(axis=1)]


ON_ONE_CORE = """
import os, sys
sys.modules.update(dict.fromkeys(["tensorflow", "larq", "onnxruntime", "huggingface_hub", "numba"]))
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
import bitintent
bitintent.train(sys.argv[1]).save(sys.argv[2])
"""


def test_one_core_gives_the_same_bytes_with_no_heavy_import(home, tmp_path):
    python(ON_ONE_CORE, HOME_TRAIN, tmp_path / "home.bit")
    assert (tmp_path / "home.bit").read_bytes() == home.to_bytes()


@given(st.integers(1, 40), st.integers(2, 20), st.integers(0, 100))
def test_the_softmax_gradient_is_that_of_plain_numpy(count, intents, seed):
    random = np.random.default_rng(seed)
    vectors = unit(random.standard_normal((count, 128), np.float32))
    prototypes = unit(random.standard_normal((intents, 128), np.float32))
    labels = random.integers(OUTSIDE, intents, count)
    no_intent = np.where(labels == OUTSIDE, OUTSIDE_COSINE, -np.inf)
    chances = np.exp(10 * np.column_stack([no_intent, vectors @ prototypes.T]))
    errors = chances / chances.sum(axis=1, keepdims=True) - np.eye(intents + 1)[labels - OUTSIDE]
    errors[labels == OUTSIDE] *= 0.2
    softmax = Softmax(prototypes, sharpness=10)
    np.testing.assert_allclose(softmax.step(vectors, labels, 0.01), 10 * errors[:, 1:] @ prototypes, atol=0.02)
    np.testing.assert_allclose(np.linalg.norm(softmax.prototypes, axis=1), 1, rtol=1e-5)


@given(st.sets(st.integers(0, 2**31 - 1)), st.lists(st.integers(0, 2**31 - 1)))
def test_places_are_found_among_sorted_keys(keys, others):
    keys = sorted(keys)
    values = keys[::-1] + others
    expected = [keys.index(value) if value in keys else -1 for value in values]
    assert find_places(np.array(values), np.array(keys)).tolist() == expected


def test_small_intents_are_learned_beside_one_300_times_larger(train):
    words = "red blue green small large plain wool silk linen cotton".split()
    large = [(f"I want to order a {a} {b} {c} shirt", "order") for a, b, c in product(words, words, words[:9])]
    small = [
        *((text, "cancel") for text in ("cancel my order", "I want to cancel", "stop the shirt order")),
        *((text, "greet") for text in ("hey", "good morning", "hello there")),
    ]
    texts, intents = zip(*small, strict=True)
    model = train(large + small)
    assert top_intents(model, texts) == list(intents)
    assert model.scores(texts).max(axis=1).min() > 0.45


def test_a_negative_is_pushed_away_and_the_intent_like_it_stays(train, home):
    negatives = ["start the car", "don't lock the door", "unlock the door", "is the door locked"]
    wary = train(HOME_TRAIN, out_of_scope=negatives)
    assert np.all(wary.scores(negatives).max(axis=1) < home.scores(negatives).max(axis=1))
    assert top_intents(wary, ["lock the door"]) == ["lock_door"]
    assert wary.scores(["lock the door"]).max() > 0.8 * home.scores(["lock the door"]).max()


def test_accents_may_be_left_out_where_they_tell_no_words_apart(train):
    model = train([("đóng cửa sổ", "close"), ("mở cửa sổ", "open"), ("zgaś światło", "dark")])
    typed = ["dong cua so", unicodedata.normalize("NFD", "MỞ CỬA SỔ"), "zgas swiatlo"]
    np.testing.assert_array_equal(model.scores(typed), model.scores(["đóng cửa sổ", "mở cửa sổ", "zgaś światło"]))


def test_accents_count_where_they_tell_words_apart(train):
    model = train([("gọi má", "mother"), ("gọi ma", "ghost")])
    assert top_intents(model, ["gọi má", "gọi ma"]) == ["mother", "ghost"]


def test_a_mark_that_tells_intents_apart_counts_and_other_punctuation_does_not(train):
    notes = {"F": "natural", "F#": "sharp", "F*": "star"}
    frames = ("play {}", "give me an {}, please", "how does {} sound?")
    model = train([(frame.format(note), name) for note, name in notes.items() for frame in frames])
    assert top_intents(model, [f"tune to {note}" for note in notes]) == list(notes.values())
    assert model.predict("Play, F＃?!") == model.predict("play f#")


@pytest.mark.parametrize(
    ("examples", "marks"),
    [
        ({"door open": 0, "door open?": 1}, "?"),
        ({"add 5 + 3": 0, "what is 7 / 2": 1, "work out 9/4": 1}, "/"),
        ({"wi-fi on": 0, "start the wi-fi": 0, "lights, please": 1}, ""),
        ({"- fan on": 0, "- start the fan": 0, "- lamp on": 1, "- more light": 1}, ""),
        ({"is it on": 0, "is it on?": 1, **{f"is {name} on?": 1 for name in "abcdef"}}, ""),
    ],
)
def test_which_marks_tell_intents_apart(examples, marks):
    assert telling_marks(list(examples), list(examples.values())) == marks
