import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import bitintent
from bitintent.evaluation.rejection import Rejection, auroc, calibration_error
from bitintent.export import export_model
from tests.support import HOME_TEST, HOME_TRAIN, cli

VALUES = st.lists(st.integers(0, 5), min_size=1).map(np.array)


@given(VALUES, VALUES)
def test_auroc_agrees_with_scikit_learn(inside, outside):
    truth = [1] * len(inside) + [0] * len(outside)
    assert auroc(inside, outside) == pytest.approx(roc_auc_score(truth, np.append(inside, outside)))


def test_figures_worked_out_on_paper():
    inside, right = np.array([0.9, 0.9, 0.1, 0.5]), np.array([True, False, True, True])
    assert calibration_error(inside, right) == pytest.approx((0.8 + 0.9 + 0.5) / 4)
    result = Rejection.of(inside, right, np.array([0.0, 0.2, 0.6, 0.7]), 0.3)
    assert (result.in_scope_accuracy, result.in_scope_rejected, result.out_of_scope_recall) == (0.5, 0.25, 0.5)


def test_a_threshold_is_kept_by_files_and_exports(train, tmp_path):
    train(HOME_TRAIN, threshold=0.9).save(tmp_path / "bit")
    export_model(tmp_path / "bit", tmp_path / "kept", to="tflite")
    export_model(tmp_path / "bit", tmp_path / "changed", to="tflite", threshold=0)
    models = [bitintent.load(tmp_path / name) for name in ("bit", "kept", "changed")]
    assert [(model.threshold, model.predict("who wrote Hamlet").intent is None) for model in models] == [
        (0.9, True),
        (0.9, True),
        (0, False),
    ]


def test_evaluate_reports_the_trade_off(home_bit, tmp_path):
    (tmp_path / "strays.txt").write_text("who wrote Hamlet\nqwzzkx plrt\n")
    arguments = ("evaluate", home_bit, HOME_TEST, "--out-of-scope", tmp_path / "strays.txt")
    rejection = json.loads(cli(*arguments, "--json").stdout)["rejection"]
    assert (rejection["auroc"], rejection["out_of_scope_recall"]) == (1, 1)
    assert "out-of-scope recall 100.00%, AUROC 1.0000" in cli(*arguments).stdout
