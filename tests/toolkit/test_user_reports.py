"""Faults that users have met in similar products. Those of exports and devices are tested beside them."""

import pytest

import bitintent
from bitintent import Prediction
from tests.support import MIXED


@pytest.fixture
def model(home_file):
    return bitintent.load(home_file)


@pytest.mark.parametrize("text", ["qwzzkx plrt", "who wrote Hamlet", "order me a pizza", "1234 5678", "привет"])
def test_gibberish_and_other_topics_get_no_intent(model, text):
    assert model.predict(text).intent is None


@pytest.mark.parametrize("text", ["", " \t\n", "?!", "\u200b"])
def test_blank_text_gets_no_intent_at_any_threshold(model, text):
    model.threshold = 0
    assert model.predict(text) == Prediction(None, 0)
    assert not model.scores([text]).any()


def test_case_and_punctuation_leave_the_answer_alone(model):
    assert model.predict("Turn off, the FAN!") == model.predict("turn off the fan")


def test_opposites_differ_and_misspellings_match(model):
    texts = ["fan on", "fan off", "trun on the fan"]
    assert [answer.intent for answer in model.predict_many(texts)] == ["fan_on", "fan_off", "fan_on"]


def test_marks_scripts_emoji_and_odd_labels_survive_an_export(mixed_tflite):
    model = bitintent.load(mixed_tflite)
    assert [model.predict(text).intent for text, _ in MIXED] == [intent for _, intent in MIXED]
