"""Encoders against sentence-transformers itself, which saves each model and gives the vectors to match."""

import json
import os
import shutil
import socket

import numpy as np
import pytest

import bitintent
from bitintent import BitintentError
from bitintent.export import export_model
from bitintent.models.encoder.runtime import open_session
from bitintent.models.scoring import unit
from bitintent.training.encoder.finding import find_encoder
from tests.support import HOME_TEST, HOME_TRAIN, TINY, need_module, need_pretrained, python, texts_of

pytestmark = pytest.mark.slow
TEXTS = [*texts_of(HOME_TEST), "Ünïcödé 電気 👍", "and then " * 30 + "stop"]
EVERY_MODE = ("cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken")


@pytest.fixture(scope="module")
def modules():
    need_module("sentence_transformers")
    need_pretrained(TINY, "config.json")
    from sentence_transformers.sentence_transformer import modules

    return modules


@pytest.fixture(scope="module")
def transformer_onnx(modules, tmp_path_factory):
    """The bare transformer as publishers export it: with a mask, a free batch size and a vector for each token."""
    import torch

    from bitintent.loading.pytorch import load_model

    class States(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.network = load_model(TINY, attn_implementation="eager")[0]

        def forward(self, input_ids, attention_mask):
            return self.network(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state

    path = tmp_path_factory.mktemp("onnx") / "model.onnx"
    example = (torch.ones(2, 5, dtype=torch.int64), torch.ones(2, 5, dtype=torch.int64))
    free = {0: "batch", 1: "tokens"}
    torch.onnx.export(States().eval(), example, path, dynamic_shapes=[free, free], external_data=False)
    return path


def save(modules, folder, pooling, *steps, max_seq_length=None, **options):
    from sentence_transformers import SentenceTransformer

    parts = [modules.Transformer(TINY, max_seq_length=max_seq_length), modules.Pooling(128, pooling), *steps]
    SentenceTransformer(modules=parts, device="cpu", **options).save(str(folder), create_model_card=False)
    return SentenceTransformer(str(folder), device="cpu").encode(TEXTS)


def least_cosine(got, wanted):
    return np.sum(unit(got)[:, : wanted.shape[1]] * unit(wanted), axis=1).min()


def cases(modules):
    import torch

    torch.manual_seed(0)
    two_layers = [modules.Dense(128, 64, activation_function=torch.nn.GELU()), modules.Normalize()]
    return {
        "mean": (["mean"], {}),
        "cls": (["cls"], {}),
        "max": (["max"], {}),
        "dense": (["mean", modules.Dense(128, 48), modules.Normalize()], {}),
        "two dense": (["cls", *two_layers, modules.Dense(64, 32, bias=False, activation_function=None)], {}),
        "every mode": ([EVERY_MODE], {}),
        "prompt": (["mean"], {"prompts": {"query": "query: "}, "default_prompt_name": "query"}),
        "short": (["mean"], {"max_seq_length": 12}),
    }


def test_onnx_and_pytorch_folders_give_the_librarys_vectors(modules, transformer_onnx, tmp_path):
    from bitintent.training.encoder.pretrained import Pretrained

    for name, (parts, options) in cases(modules).items():
        wanted = save(modules, tmp_path / name, *parts, **options)
        assert least_cosine(Pretrained.load(str(tmp_path / name)).embed(TEXTS), wanted) > 0.9999, name
        shutil.copy(transformer_onnx, tmp_path / name)
        assert least_cosine(find_encoder(tmp_path / name, "").embed(TEXTS), wanted) > 0.9999, name


@pytest.mark.parametrize("name", ["max", "two dense"])
def test_a_converted_encoder_keeps_them_through_saving_and_export(modules, tmp_path, name):
    parts, _ = cases(modules)[name]
    wanted = save(modules, tmp_path / "encoder", *parts, max_seq_length=12, **cases(modules)["prompt"][1])
    bitintent.train(HOME_TRAIN, model="encoder", encoder=tmp_path / "encoder").save(tmp_path / "home.bit")
    model = bitintent.load(tmp_path / "home.bit")
    assert least_cosine(model.encoder.embed(TEXTS), wanted) > 0.999
    exported = bitintent.load(export_model(model, tmp_path / "home.onnx", to="onnx").path)
    assert exported.scores(TEXTS) == pytest.approx(model.scores(TEXTS), abs=1e-4)


def test_padding_changes_no_vector(modules, transformer_onnx, tmp_path):
    from bitintent.training.encoder.finishing import vector_network

    for pooling in ("mean", EVERY_MODE):
        save(modules, tmp_path, pooling)
        shutil.copy(transformer_onnx, tmp_path)
        encoder = find_encoder(tmp_path, "")
        ids = np.array([[*encoder.tokenize("lights on"), 0, 0], encoder.tokenize("turn the lights on")])
        session = open_session(vector_network(encoder).SerializeToString())
        vectors = session.run(None, {"input_ids": ids, "attention_mask": (ids > 0).astype(np.int64)})[0]
        assert vectors == pytest.approx(encoder.embed(["lights on", "turn the lights on"]), abs=1e-3)


def test_older_releases_flags_are_read_and_unknown_steps_are_named(modules, transformer_onnx, tmp_path):
    wanted = save(modules, tmp_path, ("cls", "max"))
    shutil.copy(transformer_onnx, tmp_path)
    flags = {"word_embedding_dimension": 128, "pooling_mode_max_tokens": True, "pooling_mode_cls_token": True}
    (tmp_path / "1_Pooling/config.json").write_text(json.dumps(flags))
    assert least_cosine(find_encoder(tmp_path, "").embed(TEXTS), wanted) > 0.9999

    save(modules, tmp_path, "mean", modules.LayerNorm(128))
    with pytest.raises(BitintentError, match="a LayerNorm module"):
        find_encoder(tmp_path, "")
    save(modules, tmp_path, "mean", modules.Dense(128, 128, use_residual=True))
    with pytest.raises(BitintentError, match="use_residual"):
        find_encoder(tmp_path, "")
    save(modules, tmp_path, "mean", prompts={"query": "[SEP] "}, default_prompt_name="query")
    with pytest.raises(BitintentError, match="special tokens in its prompt"):
        find_encoder(tmp_path, "")


def test_a_pipeline_comes_from_the_hub_and_then_needs_no_network(tmp_path):
    need_pretrained(TINY, "config.json")
    code = (
        "import sys; from bitintent.training.encoder.pipeline import read_pipeline\n"
        "from bitintent.core.hub import fetch\n"
        "for name in sys.argv[1:]: fetch(name, 'config.json', cure=''); print(len(read_pipeline(name, '').steps))"
    )
    names = ("sentence-transformers/all-MiniLM-L6-v2", TINY)
    fresh = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub")}
    assert python(code, *names, env=fresh).stdout.split() == ["1", "0"]
    assert list(tmp_path.glob("hub/*MiniLM*/snapshots/1110a243*/1_Pooling/config.json"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        offline = fresh | {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        assert python(code, *names, env=offline).stdout.split() == ["1", "0"]
