"""The compiled kernel, through the model that holds it."""

import copy
import os
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitintent
from bitintent.models.hd import spec
from bitintent.text.fold.building import build_fold_table
from bitintent.text.words import TRIGRAM_KEYS
from bitintent.training.features import Bags, hash_features
from tests.support import HOME_TEST, MIXED, python, texts_of
from tests.toolkit import reference

FOLD_TABLE = build_fold_table([text for text, _ in MIXED] + ["ガス 𠮷"], 256)


def hashes(text):
    return sorted(hash_features([text], FOLD_TABLE).values.tolist())


def test_hashes_follow_the_documented_formula():
    def trigram(*letters):
        mixed = sum(code * key for code, key in zip(letters, TRIGRAM_KEYS, strict=True)) % 2**31
        return mixed**2 % (2**31 - 1)

    trigrams = [trigram(0, 111, 110), trigram(111, 110, 0)]
    word = sum(trigrams) % 2**31
    assert hashes("On") == sorted([*trigrams, word, *(word * key % 2**31 for key in spec.BIGRAM_KEYS)])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Lights OFF", "lights,   off!"),
        ("what's up", "what’s up"),
        ("Straße", "STRASSE"),
        ("οδός", "ΟΔΌΣ"),
        ("wifi", "ＷＩＦＩ"),
        ("👍", "👍🏽"),
        ("\ufeffon\r", "on"),
        (b"on\xffoff", "on off"),
        *((text, unicodedata.normalize("NFD", text)) for text in ("ガス", "café", "불 꺼", "Việt")),
    ],
)
def test_spellings_of_one_sentence_fold_alike(first, second):
    assert hashes(first) == hashes(second) != []


@pytest.mark.parametrize(("first", "second"), [("काम", "कम"), ("ガス", "カス"), ("on", "no"), ("a b", "b a")])
def test_different_sentences_stay_different(first, second):
    assert hashes(first) != hashes(second)


@given(st.lists(st.lists(st.integers(0, 9), max_size=20), min_size=1), st.integers(1, 40))
def test_bags_sum_their_rows(bags, dim):
    rows = np.arange(10.0 * dim).reshape(10, dim)
    together = Bags(np.array([row for bag in bags for row in bag]), np.cumsum([0, *map(len, bags)]))
    np.testing.assert_array_equal(together.sums(rows), [rows[bag].sum(axis=0) for bag in bags])


WORDS = st.sampled_from("don't lock unlock the door is fan on off please lights Zbigniew 5 ß 👍 ,".split())


@given(st.lists(WORDS, max_size=25).map(" ".join))
def test_the_kernel_agrees_with_the_plain_reference(home, text):
    np.testing.assert_allclose(home.scores([text])[0], reference.scores(home, text), atol=1e-6)
    assert home.predict(text).confidence == pytest.approx(reference.confidence(home, text), abs=1e-4)


@given(st.one_of(st.binary(max_size=600), st.text(max_size=300), st.text("ß👍é \ud800", max_size=300)))
def test_any_input_gets_a_sound_answer(mixed, text):
    answer, scores = mixed.predict(text), mixed.scores([text])[0]
    assert 0 <= answer.confidence <= 1
    assert np.all(np.abs(scores) <= 1.05)
    assert answer.intent in (None, mixed.intents[scores.argmax()])


def test_a_predict_that_was_kept_follows_its_model(home):
    model = copy.copy(home)
    predict = model.predict
    model.teach([("order a pizza", "food"), ("get me a takeaway", "food")])
    assert predict("order a pizza").intent == "food"
    model.threshold = 1
    assert predict("fan on").intent is None


def test_predict_goes_to_other_processes(home_bit):
    code = """
import multiprocessing, sys, bitintent
with multiprocessing.get_context("spawn").Pool(1) as pool:
    print(*(each.intent for each in pool.map(bitintent.load(sys.argv[1]).predict, ["fan on", "lock up"])))
"""
    assert python(code, home_bit).stdout == "fan_on lock_door\n"


def test_the_other_folders_are_attributes_of_the_package():
    code = (
        "import bitintent as b; print(b.export.export_model.__name__, b.devices.bench.__name__, b.benchmarks.__name__)"
    )
    assert python(code).stdout == "export_model bench bitintent.benchmarks\n"


def test_a_large_batch_matches_single_calls(home):
    few = [*texts_of(HOME_TEST), "", b"fan on", "\ud800 fan off"]
    texts = few * 200
    assert home.predict_many(iter(texts)) == [home.predict(text) for text in texts]
    np.testing.assert_array_equal(home.scores(texts)[-len(few) :], home.scores(few))
    assert home.predict_many([]) == []
    assert home.scores([]).shape == (0, len(home.intents))


def test_eight_threads_match_a_serial_run(home_file):
    model, texts = bitintent.load(home_file), texts_of(HOME_TEST) * 8
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(model.predict_many, [texts] * 8)) == [model.predict_many(texts)] * 8


@pytest.mark.parametrize("call", [lambda m: m.predict(None), lambda m: m.predict_many("fan"), lambda m: m.scores([3])])
def test_what_is_not_text_is_a_type_error(home_file, call):
    with pytest.raises(TypeError):
        call(bitintent.load(home_file))


def test_a_copy_has_its_own_threshold(home):
    strict = copy.deepcopy(home)
    strict.threshold = 1
    assert (strict.predict("fan on").intent, home.predict("fan on").intent) == (None, "fan_on")


PREDICT = """
import sys, bitintent
print(bitintent.load(sys.argv[1]).predict("fan on").intent, *{"tensorflow", "numba", "numpy"} & set(sys.modules))
"""


def test_predicting_needs_no_writable_cache_and_no_heavy_import(home_bit):
    done = python(PREDICT, home_bit, env=os.environ | {"BITINTENT_CACHE": f"{os.devnull}/cache"})
    assert (done.stdout, done.stderr) == ("fan_on\n", "")


def test_damaged_machine_code_is_compiled_again(home_bit, tmp_path):
    environment = os.environ | {"BITINTENT_CACHE": str(tmp_path)}
    python(PREDICT, home_bit, env=environment)
    (cached,) = tmp_path.iterdir()
    whole = cached.read_bytes()
    cached.write_bytes(whole[:-100] + bytes(100))
    assert python(PREDICT, home_bit, env=environment).stdout == "fan_on\n"
    assert len(cached.read_bytes()) == len(whole) and cached.read_bytes()[-100:] != bytes(100)
