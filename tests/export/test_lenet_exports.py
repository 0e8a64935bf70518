import pytest

import bitintent
from bitintent import BitintentError
from bitintent.export import export_model
from bitintent.export.parity import odd_texts
from bitintent.export.tflite.flatbuffer import packed_layers
from bitintent.loading.card import read_export
from bitintent.training.options import TOKENIZERS
from tests.export.test_tflite import stock_answers
from tests.support import HOME_TEST, NETWORKS, need_module, need_tokenizer, python, texts_of


@pytest.mark.parametrize("model", NETWORKS)
def test_a_semhash_export_takes_bytes_in_a_stock_runtime(net, model, tmp_path):
    made, texts = net(model), texts_of(HOME_TEST) + odd_texts(["fan on"], 256, 50)
    export = export_model(made, tmp_path / "model.tflite", to="tflite", data=HOME_TEST)
    assert stock_answers("tflite_runtime", export.path, texts) == [each.intent for each in made.predict_many(texts)]
    assert export.size_bytes < 1.5 * len(made.to_bytes()) + 300_000  # so its weights are still packed


@pytest.mark.slow
@pytest.mark.parametrize("tokenizer", TOKENIZERS[1:])
def test_a_tokenizer_travels_inside_the_model_and_its_exports(net, tokenizer, tmp_path):
    need_tokenizer(tokenizer)
    made, texts = net("binary-mlp", tokenizer=tokenizer), texts_of(HOME_TEST)
    made.save(tmp_path / "bit")
    for to in ("tflite", "lce"):
        export_model(tmp_path / "bit", tmp_path / to, to=to)
        loaded = bitintent.load(tmp_path / to)
        assert [each.intent for each in loaded.predict_many(texts)] == [made.predict(text).intent for text in texts]
    assert f"{tokenizer} tokens" in bitintent.load(tmp_path / "tflite").describe()["input"]


def test_lce_packs_every_layer_and_names_the_cure_where_it_is_missing(net, tmp_path):
    need_module("larq_compute_engine")
    export = export_model(net("binary-lenet"), tmp_path / "model.tflite", to="lce", data=HOME_TEST)
    assert packed_layers(export.path.read_bytes()) == len(export.layers) == 5
    assert 25 * len(read_export(export.path.read_bytes(), "lce").flatbuffer) < len(net("text-lenet").to_bytes())
    code = "import sys; sys.modules['larq_compute_engine'] = None; from bitintent.cli.root import main; main()"
    assert "--to tflite" in python(code, "predict", export.path, "fan on", check=False).stderr


@pytest.mark.slow
def test_the_papers_shape_exports(net, tmp_path):
    for to in ("tflite", "lce"):
        export = export_model(net("binary-lenet", preset="paper"), tmp_path / to, to=to)
        assert export.size_bytes < 900_000  # float takes 9 MB


def test_only_binary_networks_go_to_lce(home, tmp_path):
    with pytest.raises(BitintentError, match="use --to tflite"):
        export_model(home, tmp_path / "model.tflite", to="lce")
