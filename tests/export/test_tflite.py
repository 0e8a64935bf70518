import json
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from hypothesis import given
from hypothesis import strategies as st

import bitintent
from bitintent import BitintentError
from bitintent.core.modelfile import Tensor
from bitintent.export import export_model
from bitintent.export.parity import odd_texts
from bitintent.export.tflite import file as tflite_file
from bitintent.loading.card import read_export
from bitintent.models.hd.model import HdModel
from tests.support import HOME_TEST, MIXED, cli, hex_lines, need_module, run

RUNNER = Path(__file__).with_name("run_tflite.py")


def stock_answers(runtime, path, texts):
    need_module(runtime)
    return json.loads(run(sys.executable, RUNNER, runtime, path, stdin=hex_lines(texts)).stdout)


@pytest.fixture(scope="module")
def exported(mixed_tflite):
    return bitintent.load(mixed_tflite)


@given(st.one_of(st.binary(max_size=300), st.text(max_size=120), st.text("काम電気ガß👍\u0301 \0on", max_size=120)))
def test_the_graph_scores_as_the_kernel_does(mixed, exported, text):
    np.testing.assert_allclose(exported.scores([text]), mixed.scores([text]), atol=1e-6)


@pytest.mark.parametrize("runtime", ["ai_edge_litert", "tflite_runtime"])
def test_stock_runtimes_give_the_kernels_intents(mixed, mixed_tflite, runtime):
    texts = [text for text, _ in MIXED] + odd_texts(mixed.intents, 256, 2000)
    assert stock_answers(runtime, mixed_tflite, texts) == [answer.intent for answer in mixed.predict_many(texts)]


@pytest.mark.parametrize("dim", [128, 384])
def test_other_widths_export(train, tmp_path, dim):
    model = train(MIXED, dim=dim, max_bytes=1000)
    assert export_model(model, tmp_path / "model.tflite", to="tflite", data=MIXED).checked > len(MIXED)


def test_only_builtin_ops_are_used(home_tflite):
    model = schema.ModelT.InitFromPackedBuf(home_tflite.read_bytes())
    assert schema.BuiltinOperator.CUSTOM not in {code.builtinCode for code in model.operatorCodes}
    assert [entry.name for entry in model.metadata] == [b"TFLITE_METADATA", b"min_runtime_version"]


def test_a_wrong_export_is_not_put_in_place(home, tmp_path, monkeypatch):
    backwards = Tensor.of(home.head.prototypes.array()[::-1])
    wrong = tflite_file.build_tflite(HdModel(home.encoder, replace(home.head, prototypes=backwards), {}))
    monkeypatch.setattr(tflite_file, "build_tflite", lambda _: wrong)
    (tmp_path / "home.tflite").write_bytes(b"earlier")
    with pytest.raises(BitintentError, match="disagrees"):
        export_model(home, tmp_path / "home.tflite", to="tflite")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"earlier"]


def test_the_command_writes_what_the_library_does(home_bit, home_tflite, tmp_path):
    done = cli("export", home_bit, "--to", "tflite", "--data", HOME_TEST, "-o", tmp_path / "home.tflite")
    assert done.stderr == ""
    assert (tmp_path / "home.tflite").read_bytes() == home_tflite.read_bytes()


def test_a_strangers_file_is_named_as_such(home_tflite, tmp_path):
    flatbuffer = read_export(home_tflite.read_bytes(), "home").flatbuffer
    (tmp_path / "other.tflite").write_bytes(flatbuffer.replace(b"bitintent", b"something"))
    with pytest.raises(BitintentError, match="did not export"):
        bitintent.load(tmp_path / "other.tflite")


def test_a_file_that_takes_the_sentence_lacks_what_the_wrappers_refuse(home_tflite):
    assert "text.safetensors" not in zipfile.ZipFile(home_tflite).namelist()
