import os
import shutil
import socket

import numpy as np
import pytest

import bitintent
from bitintent.core.hub import fetch
from bitintent.training.base.table import Table
from bitintent.training.hd import teacher
from bitintent.training.options import TEACHER, Options
from bitintent.training.projection import blend
from bitintent.training.task import read_task, spell_out
from tests.support import HOME_TEST, HOME_TRAIN, cli, need_pretrained, public_data, refusal


@pytest.fixture(scope="module")
def teacher_folder(tmp_path_factory):
    need_pretrained(TEACHER, "onnx/model_quantized.onnx")
    folder = tmp_path_factory.mktemp("teacher")
    for name in ("onnx/model_quantized.onnx", "tokenizer.json"):
        shutil.copy(fetch(TEACHER, name, cure=""), folder)
    return folder


def test_a_teacher_by_name_or_folder_gives_one_model(train, home, teacher_folder):
    named = bitintent.train(HOME_TRAIN, teacher=TEACHER)
    local = bitintent.train(HOME_TRAIN, teacher=teacher_folder)
    assert named.encoder == local.encoder != home.encoder
    assert named.training["teacher_share"] > 0.5
    assert bitintent.evaluate(named, HOME_TEST).accuracy >= 0.95


def test_in_a_large_task_the_teacher_sees_a_few_of_each_intent(train, teacher_folder, monkeypatch):
    monkeypatch.setattr(teacher, "_ASKED", 50)
    monkeypatch.setattr(teacher, "_LEAST_ASKED", 6)
    options = {"teacher": teacher_folder, "out_of_scope": ["start the car"]}
    task, taught = teacher.consult(read_task(HOME_TRAIN, Options(**options)), Options(**options))
    assert np.bincount(task.labels[taught.sentences]).tolist() == [6] * len(task.intents)
    assert bitintent.evaluate(bitintent.train(HOME_TRAIN, **options), HOME_TEST).accuracy >= 0.9


def test_offline_training_works_and_a_teacher_is_refused_with_the_cure(train, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        offline = {
            "HF_HOME": str(tmp_path),
            "HF_HUB_CACHE": str(tmp_path),
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
        }
        cli("train", HOME_TRAIN, "-o", tmp_path / "home.bit", env=os.environ | offline)
        line = refusal(
            "train", HOME_TRAIN, "-o", tmp_path / "home.bit", "--teacher", TEACHER, env=os.environ | offline, timeout=20
        )
    assert "without --teacher" in line
    assert "has no" in refusal("train", HOME_TRAIN, "-o", tmp_path / "home.bit", "--teacher", tmp_path)


def test_a_teacher_that_knows_nothing_gets_no_share():
    random, labels = np.random.default_rng(0), np.arange(200) % 10
    informed = (np.eye(10, 32)[labels] + 0.2 * random.standard_normal((200, 32))).astype("f4")
    noise = random.standard_normal((200, 32)).astype("f4")
    assert (blend(noise, informed, labels, 0)[1], blend(informed, noise, labels, 0)[1]) == (0, 1)


def test_names_count_as_examples_unless_they_say_nothing():
    names = [
        "lights_on",
        "HomeAutomation.TurnOff",
        "getHTTPStatus",
        "電気",
        "intent_17",
        "B2",
        "None",
        "faq_1",
        "faq_2",
    ]
    assert list(spell_out(names).values()) == ["lights on", "home automation turn off", "get http status", "電気"]


@pytest.mark.slow
def test_a_base_table_is_built_from_any_corpus(train, teacher_folder, tmp_path):
    corpus, table = public_data("unlabelled/nq_open.txt.gz"), tmp_path / "own.table"
    cli("build-base", corpus, "--teacher", teacher_folder, "--features", 5000, "--exclude", HOME_TEST, "-o", table)
    assert len(Table.load(table).keys) == 5000
    assert bitintent.evaluate(bitintent.teach(HOME_TRAIN, base=table), HOME_TEST).accuracy > 0.7
    assert "not a model" in refusal("inspect", table)
