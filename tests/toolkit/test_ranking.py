"""`rank`, `explain` and `forget`."""

import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitintent
from bitintent import BitintentError
from bitintent.export import export_model
from tests.support import HOME_TEST, cli, intents_of, refusal, texts_of


@pytest.fixture(params=["home", "encoder_model"])
def model(request):
    return request.getfixturevalue(request.param)


def test_the_first_ranked_is_what_predict_gives(model):
    for text in texts_of(HOME_TEST)[::4]:
        ranking = model.rank(text, top=100)
        confidences = [confidence for _, confidence in ranking]
        order = (-model.scores([text])[0]).argsort(kind="stable")
        assert [intent for intent, _ in ranking] == [model.intents[number] for number in order]
        assert confidences[0] == model.predict(text).confidence
        assert confidences == sorted(confidences, reverse=True) and sum(confidences) <= 1.0001


def test_among_limits_the_intents_and_still_doubts_a_stray(model):
    text = "turn the fan and the lights off"
    ((intent, confidence),) = model.rank(text, among=["fan_off"])
    assert intent == "fan_off" and confidence > dict(model.rank(text))["fan_off"]
    assert model.rank("lock the door", among=["fan_on", "fan_off"])[0].confidence < 0.1
    assert model.rank("fan on", among=[]) == model.rank("?!") == []


@given(st.binary(max_size=300) | st.text(max_size=30), st.integers(1, 12))
def test_any_text_can_be_ranked_and_explained(home, text, top):
    assert len(home.rank(text, top)) in (0, min(top, len(home.intents)))
    explanation = home.explain(text)
    assert (explanation.intent is None) == bool(explanation.reasons)
    assert all(explanation.text[word.start : word.end] == word.word for word in explanation.words)


def test_wrong_arguments_are_named(home, encoder_onnx):
    with pytest.raises(BitintentError, match="did you mean 'fan_on'"):
        home.rank("fan on", among=["fan on"])
    with pytest.raises(BitintentError, match="at least 1"):
        home.rank("fan on", top=0)
    with pytest.raises(BitintentError, match=r"use the \.bit"):
        bitintent.load(encoder_onnx).rank("fan on")


def test_a_tflite_file_ranks_and_explains_as_its_model_does(home, home_tflite):
    export = bitintent.load(home_tflite)
    for text in ("turn it off", "don't lock the door", "lock the door"):
        wanted = home.rank(text, among=home.intents[1:])
        assert export.rank(text, among=home.intents[1:]) == [(name, pytest.approx(p, abs=1e-4)) for name, p in wanted]
        assert export.explain(text).reasons == home.explain(text).reasons


@pytest.mark.parametrize(
    ("text", "word", "reason"),
    [
        ("don't lock the door", "don't", "negation"),
        ("unlock the door", "unlock", "opposite"),
        ("turn on the oven", "oven", "never have 'oven'"),
    ],
)
def test_an_explanation_names_the_word_that_caused_a_refusal(home, text, word, reason):
    explanation = home.explain(text)
    assert reason in " ".join(explanation.reasons)
    assert [each.word for each in explanation.words if each.note] == [word]


def test_an_explanation_shows_the_word_that_decided(model):
    explanation = model.explain("please switch the fan off")
    assert (explanation.intent, explanation.reasons, len(explanation.runners_up)) == ("fan_off", [], 2)
    assert max(explanation.words, key=lambda word: word.score).word in ("fan", "off")


def test_a_forgotten_intents_sentences_go_to_no_other(model, tmp_path):
    texts = ["lights off", "turn the lights off", "lights on"]
    forgetful = copy.copy(model).forget("lights_off")
    forgetful.save(tmp_path / "model")
    export_model(forgetful, tmp_path / "export", to="tflite" if model.kind == "hd" else "onnx", data=texts)
    for each in (forgetful, bitintent.load(tmp_path / "model"), bitintent.load(tmp_path / "export")):
        assert "lights_off" not in each.intents
        assert intents_of(each, texts) == [None, None, "lights_on"]
    forgetful.teach([("lights off", "dark"), ("switch the lights off", "dark"), ("turn off the lamp", "dark")])
    assert intents_of(forgetful, texts) == ["dark", "dark", "lights_on"]


def test_the_command_forgets(home, home_bit, tmp_path):
    cli("forget", home_bit, "weather", "fan_on", "-o", tmp_path / "less.bit")
    assert set(home.intents) - set(bitintent.load(tmp_path / "less.bit").intents) == {"weather", "fan_on"}
    assert "at least two" in refusal("forget", home_bit, *home.intents[1:], "-o", tmp_path / "none.bit")
