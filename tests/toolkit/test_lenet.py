import numpy as np
import pytest

import bitintent
from bitintent import BitintentError, Prediction
from bitintent.models.scoring import cosines
from bitintent.text.ngrams.encoder import Form
from bitintent.training.lenet.recipes import choose_recipe
from bitintent.training.task import balance
from tests.support import HOME_TEST, HOME_TRAIN, MIXED, NETWORKS, cli, python, texts_of


@pytest.mark.parametrize(
    ("model", "preset"),
    [("binary-lenet", None), ("binary-lenet", "paper"), ("text-lenet", None), ("text-lenet", "paper")],
)
def test_a_model_scores_as_its_keras_network_does(quick_trainer, model, preset):
    trainer, texts = quick_trainer(steps=5, model=model, preset=preset), texts_of(HOME_TEST)
    network = trainer.fit_network(np.arange(len(trainer.task.texts)), lambda: None)
    made = trainer.as_model(network)
    vectors, _ = trainer.ngrams.encode(texts, Form.SIGNS if trainer.recipe.binary else Form.FLOAT)
    np.testing.assert_allclose(made.scores(texts), cosines(made.head, network.features(vectors).numpy()), atol=1e-4)


@pytest.mark.parametrize("model", NETWORKS)
def test_a_saved_model_predicts_without_tensorflow(net, model, tmp_path):
    made = net(model)
    made.save(tmp_path / "model.bit")
    code = "import sys, bitintent; print(bitintent.load(sys.argv[1]).predict('lock it'), 'tensorflow' in sys.modules)"
    assert python(code, tmp_path / "model.bit").stdout == f"{made.predict('lock it')} False\n"
    assert made.predict(" ?") == Prediction(None, 0)
    assert bitintent.evaluate(made, HOME_TEST).accuracy > 0.4


@pytest.mark.slow
@pytest.mark.parametrize("model", NETWORKS)
def test_the_command_trains_well_and_repeats_itself(train, model, tmp_path):
    cli("train", HOME_TRAIN, "-o", tmp_path / "model.bit", "--model", model, "--dim", "2048")
    assert bitintent.evaluate(tmp_path / "model.bit", HOME_TEST).accuracy > 0.8
    assert train(HOME_TRAIN, model=model, dim=2048).to_bytes() == (tmp_path / "model.bit").read_bytes()


def test_the_papers_shape():
    recipe = choose_recipe("text-lenet", 512, 100, is_paper=True)
    assert recipe.shape.sizes(512) == [(512, 1), (170, 128), (84, 256), (27, 512), (1, 128)]
    assert (recipe.batch, recipe.steps, recipe.rate) == (4, 375, 0.001)


def test_small_classes_are_repeated_up_to_the_largest():
    assert balance(np.array([1, 0, 1, 1, 3, 3])).tolist() == [1, 1, 1, 0, 2, 3, 4, 5, 4]


def test_an_option_of_another_model_is_refused():
    with pytest.raises(BitintentError, match="--tokenizer is for --model binary-lenet"):
        bitintent.train(MIXED, tokenizer="bpe")
