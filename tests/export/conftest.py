import pytest

from bitintent.data.examples import read_examples
from bitintent.export import export_model
from bitintent.export.parity import odd_texts
from tests.support import MIXED, need_module, public_data, texts_of

_SETS = ("german", "japanese", "arabic", "sofmattress")


@pytest.fixture(scope="session")
def world(train):
    """A model of real sentences in several scripts, with labels that are hard to quote."""
    examples = [each for name in _SETS for each in read_examples(public_data(f"intents/{name}/train.csv"))]
    return train([*examples, *(each for each in MIXED if "ไฟ" not in each[0])], max_size="128KB")


@pytest.fixture(scope="session")
def real_texts():
    return [text for name in _SETS for text in texts_of(public_data(f"intents/{name}/test.csv"))[::4]] + texts_of(MIXED)


@pytest.fixture(scope="session")
def texts(world, real_texts):
    return [text.encode() for text in real_texts] + odd_texts(world.intents, world.encoder.fold.max_bytes, 200)


@pytest.fixture
def native(world, tmp_path):
    """Exports a model for a target, and gives the folder."""
    need_module("ziglang")

    def export(target, model=world, name="model", **options):
        return export_model(model, tmp_path / target, to="native", target=target, name=name, **options).path.parent

    return export
