from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import settings

import bitintent
from bitintent.data.examples import read_examples
from bitintent.export import export_model
from bitintent.training.options import TEACHER, Options
from bitintent.training.task import read_task
from tests.support import HOME_TRAIN, MIXED, need_module, need_pretrained

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def train():
    return bitintent.train


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="session")
def home(train):
    return train(HOME_TRAIN)


@pytest.fixture(scope="session")
def mixed(train):
    return train(MIXED)


@pytest.fixture(scope="session")
def home_bit(home, folder):
    home.save(folder / "home.bit")
    return folder / "home.bit"


@pytest.fixture(scope="session")
def home_tflite(home, folder):
    return export_model(home, folder / "home.tflite", to="tflite").path


@pytest.fixture(scope="session")
def mixed_tflite(mixed, folder):
    return export_model(mixed, folder / "mixed.tflite", to="tflite").path


@pytest.fixture(scope="session")
def quick_trainer():
    """Makes a `Trainer` of the example for a LeNet or the MLP, with few steps."""
    need_module("larq")
    from bitintent.training.lenet.trainer import Trainer

    def make(steps=80, **options):
        chosen = Options(**{"dim": 512} | options)
        trainer = Trainer(read_task([*read_examples(HOME_TRAIN), *MIXED], chosen), chosen)
        trainer.recipe = replace(trainer.recipe, steps=steps)
        return trainer

    return make


@pytest.fixture(scope="session")
def net(quick_trainer):
    """Makes a briefly trained model, once for each choice of options."""

    @cache
    def make(model, **options):
        trainer = quick_trainer(model=model, **options)
        return trainer.fit(np.arange(len(trainer.task.texts)), lambda: None)

    return make


@pytest.fixture(scope="session")
def encoder_model():
    need_module("onnxruntime")
    need_pretrained(TEACHER, "onnx/model_quantized.onnx")
    return bitintent.train(HOME_TRAIN, model="encoder")


@pytest.fixture(scope="session")
def encoder_onnx(encoder_model, folder):
    need_module("onnx")
    return export_model(encoder_model, folder / "home.onnx", to="onnx").path


@pytest.fixture(params=["home_bit", "home_tflite"])
def home_file(request):
    return request.getfixturevalue(request.param)
