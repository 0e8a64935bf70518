import json
import os

import numpy as np
import pytest

import bitintent
from bitintent import BitintentError, Prediction
from bitintent.data.examples import read_examples
from bitintent.export import export_model
from bitintent.models.encoder.runtime import open_session
from bitintent.training.encoder.finding import find_encoder
from tests.support import (
    HOME_TEST,
    HOME_TRAIN,
    TINY,
    cli,
    intents_of,
    need_module,
    need_pretrained,
    public_data,
    python,
    texts_of,
)
from tests.toolkit.test_teaching import LESSON


def test_an_encoder_model_classifies_rejects_and_learns(encoder_model, tmp_path):
    assert bitintent.evaluate(encoder_model, HOME_TEST).accuracy >= 0.95
    assert intents_of(encoder_model, ["qwzzkx plrt", "who wrote Hamlet"]) == [None, None]
    assert encoder_model.predict(" ?!") == Prediction(None, 0)
    bitintent.teach(LESSON, encoder_model).save(tmp_path / "taught.bit")
    code = (
        "import sys, bitintent; intent = bitintent.load(sys.argv[1]).predict('get me a pizza').intent\n"
        "print(intent, *{'torch', 'tensorflow'} & set(sys.modules))"
    )
    assert python(code, tmp_path / "taught.bit").stdout == "order_food\n"


def test_the_onnx_file_stands_alone_and_no_answer_depends_on_its_batch(encoder_model, encoder_onnx):
    import onnx
    from tokenizers import Tokenizer

    onnx.checker.check_model(encoder_onnx)
    session, texts = open_session(encoder_onnx.read_bytes()), [*texts_of(HOME_TEST), "who wrote Hamlet"]
    notes = session.get_modelmeta().custom_metadata_map
    for text, wanted in zip(texts, encoder_model.predict_many(texts), strict=True):
        ids = np.array([Tokenizer.from_str(notes["tokenizer"]).encode(text).ids])
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        (intent,), (confidence,) = session.run(["intent", "confidence"], feed)
        assert ([*notes["labels"].split("\n"), None][intent], confidence) == (
            wanted.intent,
            pytest.approx(wanted.confidence, abs=1e-4),
        )


def test_a_damaged_onnx_file_and_a_wrong_format_are_refused(encoder_model, encoder_onnx, home, tmp_path):
    data = encoder_onnx.read_bytes()
    for damaged, message in (
        (data[:-5], "cut short"),
        (data[: 10**6] + bytes([data[10**6] ^ 1]) + data[10**6 + 1 :], "checksum"),
    ):
        (tmp_path / "damaged").write_bytes(damaged)
        with pytest.raises(BitintentError, match=message):
            bitintent.load(tmp_path / "damaged")
    for model, to in ((encoder_model, "tflite"), (home, "onnx")):
        with pytest.raises(BitintentError, match="ONNX is the export of encoder models"):
            export_model(model, tmp_path / "out", to=to)


@pytest.fixture(scope="module")
def corpus():
    need_module("torch")
    need_pretrained(TINY, "config.json")
    return public_data("unlabelled/nq_open.txt.gz")


@pytest.mark.slow
@pytest.mark.parametrize("student", ["transformer", "average"])
def test_a_student_is_distilled_and_classifies(corpus, tmp_path, student):
    options = ("--student", student, "--layers", 1, "--vocabulary", 3000, "--sentences", 2000, "--epochs", 2)
    done = cli("distill", TINY, "--corpus", corpus, HOME_TRAIN, *options, "-o", tmp_path / "student.onnx")
    assert float(done.stdout.split("teacher is ")[1][:5]) > 0.8
    assert [path.name for path in tmp_path.iterdir()] == ["student.onnx"]
    assert os.getcwd().encode() not in (tmp_path / "student.onnx").read_bytes()  # noqa: PTH109
    model = bitintent.train(HOME_TRAIN, model="encoder", encoder=tmp_path / "student.onnx")
    assert bitintent.evaluate(export_model(model, tmp_path / "home.onnx", to="onnx").path, HOME_TEST).accuracy > 0.6


@pytest.mark.slow
def test_distilling_resumes_to_the_same_student(corpus, tmp_path, monkeypatch):
    from bitintent.training.encoder import imitating

    def stop_at_the_third(path, data, written=[]):  # noqa: B006
        path.write_bytes(data)
        written.append(path)
        if len(written) == 3:
            raise KeyboardInterrupt

    options = {"layers": 1, "vocabulary": 1000, "sentences": 400, "epochs": 1}
    whole = bitintent.distill(TINY, [corpus], tmp_path / "whole.onnx", **options)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(imitating, "_CHECKPOINT_SECONDS", -1)
        patch.setattr(imitating, "write_file", stop_at_the_third)
        bitintent.distill(TINY, [corpus], tmp_path / "resumed.onnx", **options)
    with pytest.raises(BitintentError, match="other settings"):
        bitintent.distill(TINY, [corpus], tmp_path / "resumed.onnx", **options | {"epochs": 2})
    resumed = bitintent.distill(TINY, [corpus], tmp_path / "resumed.onnx", **options)
    assert (resumed.resumed_at, resumed.cosine) == (2, pytest.approx(whole.cosine))


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["FacebookAI/roberta-base", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"]
)
def test_bpe_and_unigram_vocabularies_are_pruned_too(corpus, name):
    from tokenizers import Tokenizer

    from bitintent.core.hub import fetch
    from bitintent.training.encoder.pretrained import Pretrained
    from bitintent.training.encoder.students import _prune

    need_pretrained(name, "tokenizer.json")
    whole = Pretrained(None, Tokenizer.from_file(str(fetch(name, "tokenizer.json", cure=""))))
    tokenizer, kept = _prune(whole, texts_of(HOME_TRAIN), 1500)
    assert len(kept) < 2500 and set(tokenizer.encode("Unseen xylophones, 電気 👍").ids) <= set(kept)
    assert tokenizer.encode("turn on the lights").ids == whole.tokenizer.encode("turn on the lights").ids


@pytest.mark.slow
def test_a_model_without_an_onnx_file_is_converted(corpus):
    from bitintent.models.scoring import unit
    from bitintent.training.encoder.pretrained import Pretrained

    texts = texts_of(HOME_TEST)
    assert (
        np.sum(unit(find_encoder(TINY, "").embed(texts)) * unit(Pretrained.load(TINY).embed(texts)), axis=1).min()
        > 0.999
    )


@pytest.mark.slow
def test_a_fine_tuned_classifier_teaches_from_unlabelled_traffic(corpus, train, tmp_path):
    from bitintent.benchmarks.peers.transformer_peer import fine_tune

    examples = read_examples(HOME_TRAIN)
    fine_tune(examples, tmp_path / "own", TINY)
    few = list({intent: (text, intent) for text, intent in examples}.values())
    model = bitintent.train(few, teacher=tmp_path / "own", unlabelled=HOME_TRAIN)
    assert model.training["examples"] == len(few) and model.training["unlabelled"] > 130
    assert model.training["agreement"] > 0.7 and str(tmp_path) not in json.dumps(model.describe())
    shrunk, alone = (bitintent.evaluate(each, HOME_TEST) for each in (model, train(few)))
    assert shrunk.accuracy >= 0.95 and shrunk.calibration_error < alone.calibration_error
    with pytest.raises(BitintentError, match="has the label 'dim_lights'"):
        bitintent.train(few[:2], teacher=tmp_path / "own")
    with pytest.raises(BitintentError, match="fine-tuned classifier"):
        train(few, unlabelled=HOME_TRAIN)
