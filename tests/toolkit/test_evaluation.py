from copy import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import bitintent
from bitintent import BitintentError
from bitintent.data.examples import read_examples
from bitintent.evaluation.intervals import show_interval, show_share, wilson_interval
from bitintent.evaluation.metrics import Confusion, Scores
from bitintent.evaluation.rejection import Rejection
from bitintent.evaluation.spans import SlotScores
from tests.support import HOME_TEST

ODD_ROWS = [("fan on", "fan_off"), ("qwzzkx plrt", "weather"), ("?!", "weather"), ("fan off", ""), ("plrt zzq", "")]


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abce")), min_size=1))
def test_figures_agree_with_scikit_learn(pairs):
    labels, answers = zip(*pairs, strict=True)
    scores = Scores.of(labels, answers)
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(labels, answers))
    assert scores.macro_f1 == pytest.approx(metrics.f1_score(labels, answers, average="macro"))
    assert scores.micro_f1 == pytest.approx(metrics.f1_score(labels, answers, average="micro"))


def test_the_interval_is_wilsons():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_accuracy_ignores_the_threshold_and_leaves_it_as_it_was(home_file):
    model = bitintent.load(home_file)
    model.threshold = 1
    result = bitintent.evaluate(model, [("fan on", "fan_on")])
    assert (result.accuracy, result.rejection.in_scope_accuracy, model.threshold) == (1, 0, 1)


def test_unknown_labels_and_wordless_text_count_as_wrong(home):
    result = bitintent.evaluate(home, [("fan on", "fan_on"), ("?!", "fan_off"), ("fan off", "new")])
    assert result.accuracy == 1 / 3
    assert result.unknown_labels == ["new"]
    assert result.confusions == [Confusion("fan_off", None, 1), Confusion("new", "fan_off", 1)]


def test_a_share_has_the_digits_of_its_sample_and_is_never_rounded_to_none_or_all():
    assert [show_share(0.9342, total) for total in (45, 3080)] == ["93%", "93.4%"]
    assert [show_share(share, 900) for share in (0, 1 / 900, 899 / 900, 1)] == ["0%", "<1%", ">99%", "100%"]
    assert (show_interval(1, 16), show_interval(0, 16)) == ("81% to 100%", "0% to 19%")


@pytest.mark.parametrize(("threshold", "own"), [(0, {}), (0.3, {}), (0.95, {"fan_off": 0.1}), (0.1, {"fan_on": 1})])
def test_the_figures_are_those_of_what_predict_answers(home, threshold, own):
    model = copy(home)
    model.thresholds = own
    rows = [*read_examples(HOME_TEST), *ODD_ROWS]
    result = bitintent.evaluate(model, rows, threshold=threshold)
    assert (model.threshold, dict(model.thresholds)) == (home.threshold, own)

    model.threshold = threshold
    answered = [(text, label or None, model.predict(text).intent) for text, label in rows]
    inside = [(label, answer) for _, label, answer in answered if label]
    assert (result.examples, result.negatives) == (len(inside), 2)
    assert result.right == pytest.approx(np.mean([label == answer for label, answer in inside]))
    assert result.refused == pytest.approx(np.mean([answer is None for _, answer in inside]))
    assert result.right + result.refused + result.wrong == pytest.approx(1)
    listed = {(each.text, each.label, each.predicted) for each in result.mistakes}
    assert listed == {row for row in answered if row[1] != row[2]}
    confidences = [each.confidence for each in result.mistakes]
    assert confidences == sorted(confidences, reverse=True)


def test_the_advised_threshold_is_the_lowest_that_keeps_to_the_limit():
    inside, right = np.array([0.95, 0.9, 0.625, 0.2]), np.array([True, True, False, True])

    def advised(limit, negative):
        point = Rejection.of(inside, right, np.array([negative]), 0.3, max_wrong=limit).advised
        return point and (point.threshold, point.wrong_actions)

    assert [advised(limit, 0.415) for limit in (0.5, 0.2, 0)] == [(0, 0.4), (0.42, 0.2), (0.63, 0)]
    assert advised(0, 0.97) is None  # only refusing everything would do


def test_slots_count_when_name_and_extent_are_right():
    room, level = ("room", 4, 8), ("level", 12, 14)
    marked = [[room, level], [room], [], [room]]
    found = [[level, room], [("room", 4, 7)], [], [room]]
    assert SlotScores.of("aaab", marked, "aaaa", found) == SlotScores(slot_f1=0.75, exact_match=0.5)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([("fan on", "")], {}, "has a label"),
        ([("fan on", "fan_on")], {"threshold": 2}, "from 0 to 1"),
        ([("fan on", "fan_on")], {"max_wrong": 2}, "such as 0.02"),
        ([("fan on", "fan_on")], {"max_wrong": float("nan")}, "such as 0.02"),
    ],
)
def test_what_cannot_be_evaluated_is_refused(home, rows, options, message):
    with pytest.raises(BitintentError, match=message):
        bitintent.evaluate(home, rows, **options)


def test_slots_are_scored_before_rejection_and_only_where_the_data_marks_some():
    rooms = ("hall", "kitchen", "attic", "garage", "study", "bedroom")
    examples = [(f"{verb} the [{room}](room)", verb) for verb in ("heat", "clean") for room in rooms]
    model = bitintent.train(examples)
    tests = [
        ("don't heat the [hall](room)", "heat"),
        ("clean the [attic](room)", "heat"),
        ("[clean](room) the study", "clean"),
    ]
    result = bitintent.evaluate(model, tests)
    assert (result.refused, result.slot_f1, result.exact_match) == (1 / 3, 2 / 3, 1 / 3)
    assert bitintent.evaluate(model, [("heat the hall", "heat")]).slot_f1 is None
