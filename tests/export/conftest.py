import shutil
from functools import cache

import pytest

from bitintent.data.examples import read_examples
from bitintent.export import export_model
from bitintent.export.parity import odd_texts
from tests.support import MIXED, need_module, public_data, texts_of

_SETS = ("german", "japanese", "arabic", "sofmattress")
_ROOMS = ("hall", "Straße", "cafe\u0301", "living room", "<i>den", "台所")
_WITH_SLOTS = [
    *((f"dim the [{room}](room) to [{10 * n + 5} percent](höhe)", "dim") for n, room in enumerate(_ROOMS)),
    *((f"dim the lamp in the [{room}](room)", "dim") for room in _ROOMS),
    *((f'dim the [{said}]{{"entity": "room", "value": "hall 👍"}}', "dim") for said in ("lobby", "foyer")),
    *(
        (f"start a countdown of [{time}](time)", "count")
        for time in ("two minutes", "9 hours", "half an hour", "5 days")
    ),
]
# Sentences whose slots lie past characters of two, three and four bytes, with numbers beyond 32 bits and below zero.
COMMANDS = [
    "dim the Straße to forty percent",
    "👍🏽 dim the cafe\u0301 to 12.5 percent and start a countdown of 90 days",
    "ß 電 👍 dim the 台所 to -3 percent",
    "start a countdown of half an hour and dim the lamp in the Zyx👍qwv",
    "dim the lamp in the <i>den",
    "dim the lobby",
]


@pytest.fixture(scope="session")
def world(train):
    """A model of real sentences in several scripts, with slots, and labels that are hard to quote."""
    examples = [each for name in _SETS for each in read_examples(public_data(f"intents/{name}/train.csv"))]
    examples += [each for each in MIXED if "ไฟ" not in each[0]]
    return train([*examples, *_WITH_SLOTS], max_size="256KB")


@pytest.fixture(scope="session")
def real_texts():
    return [text for name in _SETS for text in texts_of(public_data(f"intents/{name}/test.csv"))[::4]] + texts_of(MIXED)


@pytest.fixture(scope="session")
def texts(world, real_texts):
    # Some tests take every second or third text.
    commands = [text for text in COMMANDS for _ in range(3)]
    return [text.encode() for text in (*commands, *real_texts)] + odd_texts(
        world.intents, world.encoder.fold.max_bytes, 200
    )


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """Exports a model for a target, with every wrapper that suits it. Each is compiled once, which takes seconds."""
    need_module("ziglang")

    @cache
    def export(target, model, name):
        folder = tmp_path_factory.mktemp(target)
        options = {"wrapper": "javascript"} if target == "wasm" else {}
        if target.startswith("linux"):
            options = {"wrapper": ["python", "kotlin"], "package": "com.example.my_app"}
        export_model(model, folder, to="native", target=target, name=name, **options)
        return folder

    return export


@pytest.fixture
def native(exported, world, tmp_path):
    """Gives a folder of the test's own, with a model's export for a target."""

    def export(target, model=world, name="model"):
        return shutil.copytree(exported(target, model, name), tmp_path / target, dirs_exist_ok=True)

    return export
