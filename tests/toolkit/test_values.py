from copy import copy
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from unicode_rbnf import RbnfEngine

import bitintent
from bitintent import BitintentError
from bitintent.data.examples import read_dataset
from bitintent.text.fold.building import build_fold_table
from bitintent.text.words import WordFinder
from bitintent.training.tagger.number_words import number_words
from bitintent.training.tagger.slot_types import NumberReader
from tests.support import cli

FOLD = build_fold_table(["я 電〇 パ ş"], 256)
LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl", "ru", "tr", "zh", "ja"]
engine = cache(RbnfEngine.for_language)


@cache
def reader(language):
    return NumberReader(FOLD, number_words([language], WordFinder(FOLD)), [language])


@given(st.sampled_from(LANGUAGES), st.integers(0, 999))
def test_a_spelled_number_is_read_back(language, number):
    assert reader(language).read(engine(language).format_number(number).text) == ("number", number)


@given(st.integers(0, 10**9 - 1))
def test_a_large_english_number_is_read_back(number):
    for text in (engine("en").format_number(number).text, f"{number:,}", str(number)):
        assert reader("en").read(text) == ("number", number)


@pytest.mark.parametrize(
    ("language", "text", "number"),
    [
        ("en", "a hundred and five per cent", 105),
        ("en", "40%", 40),
        ("en", "４０", 40),
        ("en", "minus twenty one point five degrees", -21.5),
        ("en", "-0.125", -0.125),
        ("en", "two and a half", 2.5),
        ("en", "fifteen hundred", 1500),
        ("de", "21,5 Grad", 21.5),
        ("de", "1.500", 1500),
        ("de", "hundertzwanzig", 120),
        ("fr", "quatre-vingt-dix pour cent", 90),
        ("es", "cuarenta por ciento", 40),
        ("zh", "百分之四十", 40),
    ],
)
def test_numbers(language, text, number):
    assert reader(language).read(text) == ("number", number)


@pytest.mark.parametrize(
    ("language", "text", "minutes"),
    [
        ("en", "half an hour", 30),
        ("en", "an hour and a half", 90),
        ("en", "three quarters of an hour", 45),
        ("en", "two and one half hours", 150),
        ("en", "1h30", 90),
        ("en", "1.5 hours", 90),
        ("en", "one minute and thirty seconds", 1.5),
        ("de", "eine halbe Stunde", 30),
        ("de", "anderthalb Stunden", 90),
        ("fr", "un quart d'heure", 15),
        ("fr", "une heure et demie", 90),
        ("es", "hora y media", 90),
        ("it", "mezz'ora", 30),
        ("pt", "meia hora", 30),
        ("nl", "een kwartier", 15),
        ("ru", "два с половиной часа", 150),
        ("tr", "iki buçuk saat", 150),
        ("zh", "两个半小时", 150),
        ("ja", "一時間半", 90),
    ],
)
def test_durations_are_seconds(language, text, minutes):
    assert reader(language).read(text) == ("duration", 60 * minutes)


@pytest.mark.parametrize(
    "text",
    ["one two", "two and three", "twenty fvie", "7:30", "1/2", "5-10", "3.14159", "half", "9" * 13, "minutes", "5 pm"],
)
def test_what_is_no_one_number_is_not_read_as_one(text):
    assert reader("en").read(text) is None


@pytest.fixture(scope="module")
def shop():
    places = ["Ireland", "the lounge", "bedroom 1", "Portugal", "kitchen"]
    rows = [(f"send it to [{place}](place) please", "send") for place in places]
    rows += [(f"order [{count}](count) boxes", "order") for count in ("two", "5", "twelve", "a few", "thirty")]
    listed = {place: place for place in places} | {"the lounge": "living_room", "sitting room": "living_room"}
    values = {"place": listed, "count": {"a few": "3"}}
    return bitintent.teach(replace(read_dataset(rows), values=values, ranges={"count": (1, 100)}))


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("Sitting Room", "living_room"),
        ("IRELAND", "Ireland"),
        ("kitchn", "kitchen"),
        ("protugal", "Portugal"),
        ("Iceland", "Iceland"),
        ("bedroom 2", "bedroom 2"),
    ],
)
def test_a_synonym_or_a_slip_gives_the_listed_value_and_another_word_does_not(shop, said, value):
    (slot,) = shop.parser().find_slots(f"send it to {said} please", "send")
    assert (slot.text, slot.value) == (said, value)


@pytest.mark.parametrize(
    ("said", "value"), [("a few", 3), ("ninety nine", 99), ("one hundred and twenty", "one hundred and twenty")]
)
def test_a_number_is_whole_and_in_its_range(shop, said, value):
    assert [slot.value for slot in shop.parser().find_slots(f"order {said} boxes", "order")] == [value]


def test_added_values_are_found_and_leave_the_original_alone(home):
    model = copy(home).add_values("room", ["man cave", "кухня"]).add_values("room", {"Sam's den": "sam"})
    for text, value in [("man cave lights off", "man cave"), ("dim the кухня", "кухня"), ("sams den fan on", "sam")]:
        assert [slot.value for command in model.parse(text) for slot in command.slots] == [value]
    assert home.describe()["slots"]["room"]["values"] == 0


def test_bad_values_are_refused(home, mixed):
    with pytest.raises(BitintentError, match="there is no slot 'rooms'"):
        home.add_values("rooms", ["snug"])
    with pytest.raises(BitintentError, match="from 1 to 8 words"):
        home.add_values("room", ["?!"])
    with pytest.raises(TypeError, match="not one value"):
        home.add_values("room", "snug")
    with pytest.raises(BitintentError, match="has no slots"):
        mixed.add_values("room", ["snug"])


def test_the_command_adds_values(home_bit, tmp_path):
    cli("add-values", home_bit, "room", "front room=lounge", "-o", tmp_path / "own.bit")
    assert bitintent.load(tmp_path / "own.bit").parse("dim the front room")[0].slots[0].value == "lounge"
