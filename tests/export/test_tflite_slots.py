import json
import random
import sys
import zipfile
from copy import copy
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitintent
from bitintent import BitintentError
from bitintent.evaluation.answers import found_slots
from bitintent.export import export_model
from bitintent.export.parity import odd_texts
from bitintent.export.tflite import file as tflite_file
from bitintent.export.tflite.tagger.parity import check_spans
from bitintent.litert.interpreter import open_interpreter
from tests.support import HOME_TEST, hex_lines, need_module, run, texts_of

RUNNER = Path(__file__).with_name("run_tflite_spans.py")
OPENINGS = ("dim the hall to ", "set a timer for ", "set the thermostat to ", "turn on the lights in the ", "")
PIECES = """
    one two five nine twelve twenty forty zero hundred thousand million half quarter quarters a an and of point minus
    percent degrees hour hours minutes seconds day h 0 1 5 30 200 1,200 2.5 0.125 3.1415 999999999999 7:30 % kitchen
    living room hall please Straße e\u0301 \u0301 👍🏽 分 ’
""".split()
GAPS = (" ",) * 10 + ("", "-", ".", ",", " -", " .", "/")


def numeric_texts(count):
    """Commands that end in a jumble of number words, around which a span may or may not grow."""
    rng = random.Random(0)
    tails = ([rng.choice(PIECES) + rng.choice(GAPS) for _ in range(rng.randint(1, 7))] for _ in range(count))
    return [(rng.choice(OPENINGS) + "".join(tail)).encode() for tail in tails]


def extents(slots):
    return [[slot.name, slot.start, slot.end] for slot in slots]


@pytest.fixture(scope="module")
def exported(home_tflite):
    return bitintent.load(home_tflite)


@pytest.mark.parametrize("runtime", ["ai_edge_litert", "tflite_runtime"])
def test_stock_runtimes_give_the_kernels_spans(home, home_tflite, runtime):
    need_module(runtime)
    texts = [text.encode() for text in texts_of(HOME_TEST)] + numeric_texts(400) + odd_texts(home.intents, 256, 100)
    texts += [b"dim " + b"5 " * 200, b"timer " + "分".encode() * 90, b"set a timer for " + b"one hundred " * 20]
    lines = run(sys.executable, RUNNER, runtime, home_tflite, stdin=hex_lines(texts)).stdout.splitlines()
    answers = list(map(json.loads, lines))
    for text, (top, spans) in zip(texts, answers, strict=True):
        assert spans == extents(home.parser().find_slots(text, top) if top else ()), text
    assert sum(len(spans) for _, spans in answers) > 200


TAILS = st.lists(st.sampled_from(PIECES + list(GAPS)), max_size=12).map("".join) | st.text(max_size=30)


@given(st.sampled_from(OPENINGS), TAILS.map(str.encode) | st.binary(max_size=300))
def test_the_graph_finds_the_kernels_spans_in_any_text(home, exported, opening, tail):
    text = opening.encode() + tail
    top = home.intents[exported.scores([text]).argmax()]
    wanted = home.parser().find_slots(text, top) if exported.predict(text).confidence else ()
    assert extents(exported.find_slots(text)) == extents(wanted)


@pytest.mark.parametrize("opening", ["", "👍🏽 ", "Straße, ", "cafe\u0301: "])
def test_parse_gives_one_command_whose_values_are_their_text(home_tflite, opening):
    exported = bitintent.load(home_tflite)
    exported.threshold = 0
    order = "dim the kitchen to forty five"
    text = opening + order
    for given_text in (text, text.encode()):
        (command,) = exported.parse(given_text)
        assert (command.intent, command.end) == ("dim_lights", len(given_text))
        assert command.start == (len(given_text) - len(order) if "👍" in opening else 0)  # no word to this model
        room, level = command.slots[-2:]
        assert (room.name, room.value, level.name, level.value) == ("room", "kitchen", "level", "forty five")
        assert (level.start, level.end) == (len(given_text) - len("forty five"), len(given_text))


def test_parse_gives_nothing_where_no_intent_fits(exported):
    assert exported.parse("") == exported.parse("who wrote the odyssey") == []


def test_evaluation_sees_the_models_slots(home, exported):
    texts = texts_of(HOME_TEST)
    assert found_slots(exported, texts) == found_slots(home, texts)
    assert any(found_slots(exported, texts))


def test_spans_come_last_and_only_with_slots(home_tflite, mixed_tflite):
    def outputs(path):
        return [output["name"] for output in open_interpreter(path.read_bytes()).get_output_details()]

    assert outputs(home_tflite) == ["scores", "intent", "confidence", "spans"]
    assert outputs(mixed_tflite) == ["scores", "intent", "confidence"]
    assert "slots.txt" not in zipfile.ZipFile(mixed_tflite).namelist()


def test_wrong_spans_are_not_put_in_place(home, tmp_path, monkeypatch):
    blind = copy(home).with_tagger(replace(home.tagger, intents={}))
    wrong = tflite_file.build_tflite(blind)
    check_spans(blind, wrong, texts_of(HOME_TEST)[:5])
    monkeypatch.setattr(tflite_file, "build_tflite", lambda _: wrong)
    with pytest.raises(BitintentError, match=r"the slots \[\] instead of"):
        export_model(home, tmp_path / "home.tflite", to="tflite", data=HOME_TEST)
    assert not list(tmp_path.iterdir())


def test_an_export_may_leave_the_slots_out_and_the_model_keeps_them(home, home_tflite, tmp_path):
    plain = export_model(home, tmp_path / "plain.tflite", to="tflite", slots=False)
    assert plain.size_bytes < 0.7 * home_tflite.stat().st_size
    (command,) = bitintent.load(plain.path).parse("dim the hall to forty percent")
    assert command.intent == "dim_lights" and not command.slots
    assert home.parse("dim the hall to forty percent")[0].slots
