"""Files that a release wrote from the bundled example. They must never be written again."""

import json
from dataclasses import astuple

import pytest

import bitintent
from tests.support import ROOT, need_module

FOLDER = ROOT / "tests/released"
ANSWERS = json.loads((FOLDER / "answers.json").read_bytes())
NEEDS = {
    "1-binary-lenet.bit": "spacy",
    "1-binary-mlp.lce": "larq_compute_engine",
    "1-binary-mlp.tflite": "ai_edge_litert",
    "1-encoder.bit": "onnxruntime",
    "1-encoder.onnx": "onnxruntime",
    "1-hd.tflite": "ai_edge_litert",
    "1-text-lenet.bit": "ai_edge_litert",
}


def assert_answers_as_released(path, name):
    if name in NEEDS:
        need_module(NEEDS[name])
    model = bitintent.load(path)
    for text, (intent, confidence) in ANSWERS[name].items():
        assert astuple(model.predict(text)) == (intent, pytest.approx(confidence, abs=1e-4))
    return model


@pytest.mark.parametrize("name", ANSWERS)
def test_a_released_file_opens_and_answers_as_it_did(name):
    assert_answers_as_released(FOLDER / name, name)


@pytest.mark.parametrize("name", [name for name in ANSWERS if name.endswith(".bit")])
def test_a_released_model_answers_the_same_when_saved_again(name, tmp_path):
    assert_answers_as_released(FOLDER / name, name).save(tmp_path / name)
    assert_answers_as_released(tmp_path / name, name)
