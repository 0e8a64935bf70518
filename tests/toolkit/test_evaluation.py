import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import bitintent
from bitintent.evaluation.metrics import Confusion, Scores, wilson_interval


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
