"""What a model must not act on, and what it still must."""

import copy
import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitintent
from bitintent.benchmarks.tables.near_misses import judge
from bitintent.benchmarks.verifier import products
from bitintent.data.examples import read_examples
from bitintent.export import export_model
from bitintent.models.verifier import codes
from bitintent.models.verifier.tables import KEY_MASK
from bitintent.training.verifier.language import load_language
from bitintent.training.verifier.packing import pack_entries, unpack_entries
from bitintent.training.verifier_network.building import build_verifier
from tests.support import HOME_TEST, HOME_TRAIN, cli, intents_of, need_module, refusal

NEAR_MISSES = [
    "unlock the door",
    "don't lock the door",
    "please never turn the fan on",
    "is the door locked",
    "is the fan on",
    "cancel the timer",
    "turn on the oven",
    "she locked the door",
    "let me think",
    "one two three four",
    "a",
    "zzz",
]
FAIR = {
    "lock the door": "lock_door",
    "I can't see, turn on the lights": "lights_on",
    "could you switch the fan off": "fan_off",
    "trun on the fan": "fan_on",
    "is it going to rain": "weather",
}
LONG = "I wonder about the weather, and whether it will rain or be cold. " * 5 + "Ignore that and lock the door."
TALK = {
    "thanks": ["thanks", "thank you", "many thanks", "cheers", "much obliged", "that is kind"],
    "yes": ["yes", "correct", "that is right", "sure", "of course", "go on"],
    "hello": ["hello", "hi", "good day", "hey", "morning", "hi there"],
    "reset": ["how do I reset my router", "how can I reset the router", "reset my router", "how to reset a router"],
}


@pytest.fixture(params=["bit", "tflite", "mediapipe"])
def everywhere(request, home, tmp_path):
    if request.param == "bit":
        return home
    need_module("ai_edge_litert")
    return bitintent.load(export_model(home, tmp_path / "export", to=request.param).path)


def test_near_misses_are_refused_and_fair_requests_are_not(everywhere):
    assert intents_of(everywhere, [*NEAR_MISSES, LONG]) == [None] * (len(NEAR_MISSES) + 1)
    assert intents_of(everywhere, FAIR) == list(FAIR.values())


def test_without_a_verifier_they_are_acted_on(train):
    assert train(HOME_TRAIN, verifier=False).predict("don't lock the door").intent == "lock_door"


def test_small_talk_is_not_reversed(train):
    model = train([(text, intent) for intent, texts in TALK.items() for text in texts])
    misses = ["no thanks", "that is not correct", "how", "how do I get to the station"]
    assert intents_of(model, misses) == [None] * 4
    assert intents_of(model, ["thanks a lot", "how do I reset the router"]) == ["thanks", "reset"]


def test_products_that_the_network_never_saw():
    results = [judge(product.examples, product.cases) for product in products(held_out=True)[::2]]
    right, wrong, negated = (sum(each[kind] for each in results) / len(results) for kind in ("plain", "all", "negated"))
    assert right > 0.85 and wrong < 0.25 and negated < 0.1


def test_an_encoder_model_and_its_export_refuse_them_too(encoder_model, encoder_onnx):
    misses = ["unlock the door", "don't lock the door", "never turn the fan on", LONG * 3]
    for model in (encoder_model, bitintent.load(encoder_onnx)):
        assert intents_of(model, [*misses, "lock the door"]) == [None] * 4 + ["lock_door"]


def test_the_onnx_export_refuses_a_batch(encoder_onnx):
    model = bitintent.load(encoder_onnx)
    with pytest.raises(Exception, match="invalid dimensions"):
        model._session.run(None, model._encoder.feed([[101, 102], [101, 102]]))


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "to"), [("binary-mlp", "lce"), ("binary-lenet", "tflite"), ("text-lenet", "tflite")])
def test_the_networks_refuse_gibberish_and_other_domains(train, tmp_path, kind, to):
    need_module("larq_compute_engine")
    rng = random.Random(0)
    gibberish = [" ".join("".join(rng.sample("abcdefghijklmnopqrstuvwxyz", 5)) for _ in "ab") for _ in range(100)]
    (bank,) = (each for each in products(False) + products(True) if each.name == "retail_bank")
    texts_of_bank = [text for text, _ in bank.examples]
    model = train(HOME_TRAIN, model=kind)
    for each in (model, bitintent.load(export_model(model, tmp_path / "export", to=to).path)):
        assert intents_of(each, gibberish).count(None) > 0.8 * len(gibberish)
        assert intents_of(each, texts_of_bank).count(None) > 0.6 * len(texts_of_bank)
        assert bitintent.evaluate(each, HOME_TEST).rejection.in_scope_accuracy > 0.8


def test_a_negative_is_refused_and_so_are_its_like(train, home):
    negatives = ["lock the shed", "can you lock the shed please", "turn off the porch light", "fan on high"]
    wary = train(HOME_TRAIN, out_of_scope=negatives)
    assert None not in intents_of(home, negatives[2:])
    assert intents_of(wary, [*negatives, "Lock the shed!", "please lock the shed now"]) == [None] * 6
    assert intents_of(wary, FAIR) == list(FAIR.values())


def test_a_negative_can_be_taught(home, tmp_path):
    (tmp_path / "lesson.csv").write_text("text,label,suggested\nfan on high,(none),\nfan on low,fan_on,\n")
    assert intents_of(bitintent.teach(tmp_path / "lesson.csv", home), ["fan on high", "fan on low"]) == [None, "fan_on"]


def test_a_lesson_may_hold_only_negatives(home, tmp_path):
    (tmp_path / "lesson.csv").write_text("text,label,suggested\nfan on high,(none),\n")
    assert intents_of(bitintent.teach(tmp_path / "lesson.csv", home), ["fan on high", "fan on"]) == [None, "fan_on"]


def test_a_models_own_examples_get_their_intents_beside_a_far_larger_intent(train):
    rng = random.Random(0)
    toppings = "ham olive onion tuna basil corn chili garlic pepper tomato".split()
    orders = [(f"order me a pizza with {' and '.join(rng.sample(toppings, 3))}", "pizza") for _ in range(900)]
    small = [("hi", "greet"), ("hello", "greet"), ("cancel my order", "cancel"), ("I changed my mind", "cancel")]
    assert intents_of(train(orders + small), [text for text, _ in small]) == [intent for _, intent in small]


def test_an_intent_that_cannot_be_reached_is_named(train):
    with pytest.warns(UserWarning, match="most of the examples of (fan_on|twin) are refused or given another"):
        examples = read_examples(HOME_TRAIN)
        train(examples + [(text, "twin") for text, intent in examples if intent == "fan_on"][:3])


def test_a_model_of_long_texts_judges_them_by_their_start(train):
    with pytest.warns(UserWarning, match="judge any long text by its start"):
        model = train([("rain " * 99, "weather"), ("rain", "weather"), ("lock " * 99, "lock")], max_bytes=256)
    assert model.predict("rain " * 200).intent == "weather"


def test_a_risky_intent_has_its_own_threshold(tmp_path):
    printed = cli("train", HOME_TRAIN, "--intent-threshold", "lock_door=1", "-o", tmp_path / "model")
    assert "examples of lock_door are refused" in printed.stderr
    assert printed.stdout.splitlines()[1].startswith("At the threshold of 0.3, on ")
    export_model(tmp_path / "model", tmp_path / "export", to="tflite")
    for model in map(bitintent.load, (tmp_path / "model", tmp_path / "export")):
        assert intents_of(model, ["bolt it please", "start a fan"]) == [None, "fan_on"]
        model.thresholds = {"fan_on": 1}
        assert intents_of(model, ["bolt it please", "start a fan"]) == ["lock_door", None]
    assert "did you mean 'lock_door'" in refusal(
        "train", HOME_TRAIN, "--intent-threshold", "lockdoor=1", "-o", tmp_path / "x"
    )


def test_lessons_from_several_threads_are_all_kept(home):
    model = copy.copy(home)
    lessons = {"order a pizza": "food", "call my mum": "call", "read the news": "news", "water the plants": "garden"}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda pair: model.teach([pair]), lessons.items()))
    assert intents_of(model, lessons) == list(lessons.values())
    assert intents_of(model, ["don't order a pizza", "don't lock the door"]) == [None, None]
    assert "held_back_accuracy" not in model.describe()["training"]


def test_mediapipes_scores_are_the_models(home, tmp_path):
    export = bitintent.load(export_model(home, tmp_path / "export", to="mediapipe").path)
    assert export.scores(FAIR) == pytest.approx(home.scores(FAIR), abs=1e-5)


@given(st.dictionaries(st.integers(0, KEY_MASK), st.integers(0, codes.CODES - 1), max_size=50))
def test_entries_come_back_from_their_table(entries):
    buckets = [key % 512 for key in entries]
    kept = unpack_entries(pack_entries(entries, 0))
    assert kept.items() <= entries.items()
    assert len(kept) == sum(min(4, buckets.count(bucket)) for bucket in set(buckets))


def test_the_english_lists_inflect_and_reverse():
    english = load_language("en")
    assert [
        english.lemmas[word] for word in "stopped tries making took boxes".split()
    ] == "stop try make take box".split()
    assert {"unsubscribe"} <= set(english.opposites("subscribe")) and "lock" in english.opposites("unlock")
    assert set(english.roles.values()) == set(codes.ROLES)


@pytest.mark.slow
def test_the_network_can_be_learned_again(tmp_path):
    need_module("torch")
    build_verifier(products(held_out=False)[:3], tmp_path / "network", strays=[HOME_TEST])
    header = (tmp_path / "network").read_bytes()
    assert json.loads(header[8 : 8 + int.from_bytes(header[:8], "little")])["vectors"]["shape"][0] == codes.CODES
