"""Users' own classifiers and networks, measured as they are."""

import json
import shutil

import numpy as np
import pytest

import bitintent
from bitintent import BitintentError, Prediction
from bitintent.devices import bench
from bitintent.loading.replay import replay_prepared
from tests.support import HOME_TEST, need_module, python, texts_of, tool

WORDS = {"[UNK]": 0, "lamp": 1, "door": 2, "[PAD]": 3}
ROWS = np.random.default_rng(0).standard_normal((40, 6)).astype(np.float32)
WEIGHTS = np.random.default_rng(1).standard_normal((6, 3)).astype(np.float32)
CLASSES = (ROWS @ WEIGHTS).argmax(axis=1)


def write_onnx(path, text, **weights):
    need_module("onnx")
    import onnx

    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 13]> network {text}')
    model.graph.initializer.extend(onnx.numpy_helper.from_array(array, name) for name, array in weights.items())
    path.parent.mkdir(exist_ok=True)
    onnx.save(model, path)
    return path


def write_classifier(folder, ids="int64[batch, tokens]", last="Identity"):
    """Its logits count a sentence's "lamp" and "door", and padding counts heavily for a third label."""
    from tokenizers import Tokenizer, models, pre_tokenizers

    table = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 9]], np.float32)
    graph = f"""({ids} input_ids, {ids} attention_mask) => (float[batch, 3] logits) {{
        kept = Mul(input_ids, attention_mask)
        rows = Gather(table, kept)
        sums = ReduceSum<keepdims = 0>(rows, axes)
        logits = {last}(sums) }}"""
    path = write_onnx(folder / "onnx/model.onnx", graph, table=table, axes=np.array([1]))
    tokenizer = Tokenizer(models.WordLevel(WORDS, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps({"id2label": {"2": "other", "1": "lock", "0": "light"}}))
    return path


@pytest.mark.parametrize("form", [{}, {"ids": "int32[1, 8]"}, {"last": "Softmax"}])
def test_an_onnx_classifier_answers_as_it_is(tmp_path, form):
    path = write_classifier(tmp_path, **form)
    for model in (bitintent.load(path), bitintent.load(tmp_path)):
        assert model.intents == ("light", "lock", "other")
        assert model.predict("the door") == Prediction("lock", pytest.approx(np.e / (np.e + 2)))
        assert model.predict("lamp " * 5000).intent == "light"
        assert model.predict(" ?!") == Prediction(None, 0)
    model.threshold = 0.6
    assert model.predict("the door").intent is None
    assert bitintent.evaluate(path, [("a lamp", "light"), ("a door", "lock"), ("door", "light")]).accuracy == 2 / 3


def test_what_a_classifier_lacks_is_named(tmp_path):
    path = write_classifier(tmp_path)
    with pytest.raises(BitintentError, match="under id2label"):
        bench([path], [("a lamp", "lights_on")])
    (tmp_path / "labels.txt").write_text("light\nlock\n")
    with pytest.raises(BitintentError, match="3 values a sentence, but has 2 labels"):
        bitintent.load(path)
    for lost, message in (
        ("labels.txt config.json", "has no labels"),
        ("tokenizer.json", r"needs its tokenizer\.json"),
    ):
        for name in lost.split():
            (tmp_path / name).unlink()
        with pytest.raises(BitintentError, match=message):
            bitintent.load(path)
    path.rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(BitintentError, match="pickled"):
        bitintent.load(tmp_path)


@pytest.fixture
def linear_onnx(tmp_path):
    graph = "(float[batch, 6] x) => (float[batch, 3] y) { y = MatMul(x, weights) }"
    return write_onnx(tmp_path / "linear.onnx", graph, weights=WEIGHTS)


def test_prepared_inputs_give_a_network_its_answers(linear_onnx, tmp_path):
    np.savez(tmp_path / "test.npz", inputs=ROWS.astype(float)[..., None], labels=CLASSES, intents=["a", "b", "c"])
    result = bitintent.evaluate(*replay_prepared(linear_onnx, tmp_path / "test.npz"))
    assert result.accuracy == 1 and [each.intent for each in result.per_intent] == ["a", "b", "c"]
    for arrays, message in (
        ({"inputs": ROWS.reshape(40, 2, 3), "labels": CLASSES}, r"as \(1, 6\), but an example .* is \(1, 2, 3\)"),
        ({"inputs": ROWS, "labels": CLASSES + 1}, "'3', which is none of the 3 classes"),
        ({"inputs": ROWS, "labels": ["on"] * 40}, "an array 'intents'"),
        ({"inputs": ROWS, "more": ROWS, "labels": CLASSES}, "takes x, but"),
        ({"inputs": ROWS}, "has no labels"),
    ):
        np.savez(tmp_path / "test.npz", **arrays)
        with pytest.raises(BitintentError, match=message):
            replay_prepared(linear_onnx, tmp_path / "test.npz")


@pytest.mark.parametrize("last", ["Sigmoid", "Identity"])
def test_one_output_is_the_second_of_two_classes(tmp_path, last):
    graph = f"(float[1, 6] x) => (float[1, 1] y) {{ logit = MatMul(x, weights) y = {last}(logit) }}"
    path = write_onnx(tmp_path / "binary.onnx", graph, weights=WEIGHTS[:, :1].copy())
    np.savez(tmp_path / "test.npz", inputs=ROWS, labels=ROWS @ WEIGHTS[:, 0] > 0)
    model, data = replay_prepared(path, tmp_path / "test.npz")
    assert bitintent.evaluate(model, data).accuracy == 1 and model.intents == ("0", "1")
    assert model.predict("example 0").confidence == pytest.approx(1 / (1 + np.exp(-abs(ROWS[0] @ WEIGHTS[:, 0]))))


@pytest.mark.slow
def test_a_hugging_face_folder_answers_as_transformers_does(own_classifier):
    from transformers import pipeline

    texts = texts_of(HOME_TEST)
    wanted = [
        Prediction(each["label"], pytest.approx(each["score"], abs=1e-4))
        for each in pipeline("text-classification", str(own_classifier.folder))(texts)
    ]
    for path in own_classifier:
        assert bitintent.load(path).predict_many(texts) == wanted
    (result,) = bench([own_classifier.onnx], HOME_TEST)
    assert (result.error, result.agreement, result.examples) == (None, 1, len(texts))
    assert result.macro_f1 == bitintent.evaluate(own_classifier.folder, HOME_TEST).macro_f1 > 0.6
    assert result.size_bytes > 10**7 > own_classifier.onnx.stat().st_size  # its weights are in a second file


@pytest.mark.slow
def test_a_folder_without_its_tokenizer_is_refused(own_classifier, tmp_path):
    for name in ("config.json", "model.safetensors"):
        shutil.copy(own_classifier.folder / name, tmp_path)
    with pytest.raises(BitintentError, match="has no tokenizer"):
        bitintent.load(tmp_path)


MAKE_NETWORKS = """
import sys
import numpy as np
from bitintent.core.tensorflow_setup import tf
import larq
from bitintent.export import export_model

rows = np.random.default_rng(0).standard_normal((40, 64)).astype("f4")
tf.keras.utils.set_random_seed(0)
signs = {"input_quantizer": "ste_sign", "kernel_quantizer": "ste_sign", "use_bias": False}
for name, first in (("float", tf.keras.layers.Dense(32)), ("binary", larq.layers.QuantDense(32, **signs))):
    network = tf.keras.Sequential([tf.keras.Input((64,)), first, tf.keras.layers.Dense(3)])
    network.save(f"{name}.h5")
    labels = network.predict(rows, verbose=0).argmax(axis=1)
    labels[:5] = (labels[:5] + 1) % 3
    np.savez(f"{name}.npz", inputs=rows, labels=labels)
    if name == "float":
        converter = tf.lite.TFLiteConverter.from_keras_model(network)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([row[None]] for row in rows)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
        open("int8.tflite", "wb").write(converter.convert())
export_model("binary.h5", "binary.lce", to="lce", labels=["a", "b", "c"])
"""


@pytest.mark.slow
def test_keras_tflite_and_lce_files_get_f1_from_prepared_inputs(tmp_path, monkeypatch):
    need_module("larq_compute_engine")
    monkeypatch.chdir(tmp_path)
    python(MAKE_NETWORKS)
    assert bitintent.evaluate(*replay_prepared("binary.h5", "binary.npz")).accuracy == 35 / 40
    (lce,) = bench(["binary.lce"], "binary.npz")
    assert (lce.error, lce.accuracy, lce.agreement, lce.data_name) == (None, 35 / 40, 1, "binary.npz")
    assert lce.latency_us.p50 > 0
    monkeypatch.setenv("PYTHONPATH", str(tool("arm64/site")))
    keras, int8 = bench(["float.h5", "int8.tflite"], "float.npz", devices=["qemu:cortex-a53"], root=str(tool("arm64")))
    assert (keras.error, keras.accuracy, keras.agreement) == (None, 35 / 40, 1)
    assert int8.error is None and int8.accuracy == pytest.approx(35 / 40, abs=0.05)
