import json
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitintent.core.commands import Slot
from bitintent.models.tagger.parser import Parser
from tests.support import HOME_TEST, HOME_TRAIN, cli, refusal, texts_of

SENTENCE = "dim the hall to forty percent and lock up"
CASES = [
    ("turn off the lights and lock the door", ["lights_off", "lock_door"]),
    ("turn off the fan, lock the door, and then play some jazz", ["fan_off", "lock_door", "play_music"]),
    ("Lock the door. Turn off the lights.", ["lock_door", "lights_off"]),
    ("turn on the kitchen lights and turn on the hall lights", ["lights_on", "lights_on"]),
    ("lights off and fan on", ["lights_off", "fan_on"]),
    ("play some rock and roll", ["play_music"]),
    ("it's dark, turn on the lights", ["lights_on"]),
    ("set a timer for an hour and a half", ["set_timer"]),
    ("don't lock the door and turn off the lights", []),
    ("please do not start the fan and then lock the door", []),
    ("did you lock the door and turn off the lights", []),
    ("don't lock the door but turn off the lights", ["lights_off"]),
    ("turn off the lights and don't lock the door", ["lights_off"]),
    ("turn off the lights and unlock the door", ["lights_off"]),
    ("don't lock the door and then lights off", []),
    ("lock the door and also the gate", ["lock_door"]),
    ("", []),
]


@pytest.fixture(scope="module")
def plain(home):
    return copy(home).with_tagger(None)


def intents_in(parse, text):
    return [command.intent for command in parse(text)]


def test_a_sentence_gives_its_commands_and_their_slots(home):
    dim, lock = home.parse(SENTENCE)
    assert (dim.intent, dim.start, dim.end) == ("dim_lights", 0, 29)
    assert dim.slots == (Slot("room", "hall", "hall", 8, 12), Slot("level", "forty percent", 40, 16, 29))
    assert (lock.intent, lock.start, lock.end, lock.slots) == ("lock_door", 34, 41, ())


@pytest.mark.parametrize(("text", "intents"), CASES)
def test_commands_are_found_with_slots_or_without(home, plain, text, intents):
    assert intents_in(home.parse, text) == intents
    assert intents_in(plain.parse, text) == intents


def test_a_name_with_and_stays_whole(home):
    text = "play Simon and Garfunkel"
    assert [(command.start, command.end) for command in home.parse(text)] in ([(0, len(text))], [])


@pytest.mark.parametrize("text", ["turn off the lights but not in the kitchen", "lights off except in the hall"])
def test_an_excluded_value_is_never_given_as_the_one_meant(home, text):
    assert home.parse(text) == []


@pytest.mark.parametrize("text", ["don't dim the hall to forty percent", "turn on the television in the kitchen"])
def test_stand_ins_accept_no_negation_and_no_other_object(home, text):
    assert home.predict(text).intent is not None or home.parse(text) == []


def test_one_command_gets_what_predict_gives(home, plain):
    for text in texts_of(HOME_TRAIN) + texts_of(HOME_TEST):
        if (answer := home.predict(text)).intent:
            for model in (home, plain):
                assert [(each.intent, each.confidence) for each in model.parse(text)] == [
                    (answer.intent, answer.confidence)
                ]


def test_offsets_count_code_points_of_a_str_and_bytes_of_bytes(home):
    text = "👍🏽 \ud800 ß e\u0301 dim the hall to 40%"
    lenient = copy(home)
    lenient.threshold = 0
    for given_text in (text, text.encode(errors="replace")):
        slot = lenient.parse(given_text)[0].slots[-1]
        assert (slot.value, given_text[slot.start : slot.end]) == (40, given_text[-3:])


PIECES = [*"dim the hall to lock up and , . then but not half an hour minutes point 1.5 -3 ß 👍".split(), "don't"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map(" ".join) | st.text(max_size=50) | st.binary(max_size=300))
def test_commands_and_slots_lie_in_order_within_any_text(home, text):
    offsets = [0]
    for command in home.parse(text):
        offsets += [
            command.start,
            *(offset for slot in command.slots for offset in (slot.start, slot.end)),
            command.end,
        ]
        assert isinstance(text, bytes) or all(slot.text == text[slot.start : slot.end] for slot in command.slots)
    assert [*offsets, len(text)] == sorted([*offsets, len(text)])


def test_a_text_that_is_not_read_to_its_end_is_never_cut(home):
    assert len(home.parse("lock the door and turn off the lights and " + "a " * 200)) <= 1


def test_parse_follows_the_threshold_and_refuses_what_is_no_text(home):
    model = copy(home)
    parse = model.parse
    assert len(parse(SENTENCE)) == 2
    model.thresholds = {"lock_door": 1}
    assert intents_in(parse, SENTENCE) == ["dim_lights"]
    with pytest.raises(TypeError, match="must be str or bytes"):
        parse(None)


def test_a_predictor_in_python_gives_the_same_and_its_errors_come_through(home, monkeypatch):
    model = copy(home)
    parser = Parser(model, home.tagger.fold, home.tagger)
    assert [parser.parse(text) for text, _ in CASES] == [home.parse(text) for text, _ in CASES]
    monkeypatch.setitem(vars(model), "predict", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        parser.parse(SENTENCE)


def test_threads_agree_and_nothing_leaks(home):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(home.parse, [SENTENCE] * 200)) == [home.parse(SENTENCE)] * 200
    blocks = sys.getallocatedblocks()
    for _ in range(2000):
        home.parse(SENTENCE + "\ud800")
    assert sys.getallocatedblocks() < blocks + 200


def test_the_command_prints_a_line_a_sentence(home_bit, home_tflite):
    first, second = cli("parse", home_bit, SENTENCE, "qwzzkx plrt").stdout.splitlines()
    assert first.startswith('dim_lights(room="hall", level=40) ') and "; lock_door() " in first
    assert second == "(none)"
    line = json.loads(cli("parse", home_bit, "--json", stdin=SENTENCE.encode()).stdout)
    assert line["text"] == SENTENCE
    assert line["commands"][0]["slots"][1] == {
        "name": "level",
        "text": "forty percent",
        "value": 40,
        "start": 16,
        "end": 29,
    }
    assert "is an export" in refusal("add-values", home_tflite, "room", "snug", "-o", home_tflite.with_name("own.bit"))
