"""Slots, values and negatives, in every format."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitintent
from bitintent import BitintentError
from bitintent.data.examples import Row, Span, read_dataset, read_examples, read_sentences
from tests.data.files import left_out, marked, read_files, write, zipped
from tests.data.samples import ANNOTATED, JOKE, MARKED, SAMPLES, TAGGED, TEMPLATED, VALUES
from tests.support import cli


@pytest.mark.parametrize("packed", [False, True], ids=["as it is", "zipped"])
@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_bot(tmp_path, name, packed):
    dataset = read_files(tmp_path, {"bot.zip": zipped(SAMPLES[name])} if packed else SAMPLES[name])
    expected = {(MARKED, "fly"), ("hello", "greet")}
    if name in TEMPLATED:
        expected.add((MARKED.replace("NYC", "New York"), "fly"))
    assert sorted((marked(row), row.label) for row in dataset.rows) == sorted(expected)
    assert name.startswith(dataset.formats[0].removesuffix(" in utf-8"))
    assert [(row.text, row.label) for row in dataset.negatives] == ([(JOKE, "")] if name in ANNOTATED else [])
    if name not in TAGGED:
        assert dataset.values == VALUES


@pytest.mark.parametrize("name", ["Rasa YAML", "a LUIS export", "a CLU export", "a Dialogflow agent"])
def test_a_fallback_intent_can_stay_an_intent(tmp_path, name):
    dataset = read_files(tmp_path, ANNOTATED[name], keep_fallback=True)
    assert not dataset.negatives
    assert len({row.label for row in dataset.rows}) == 3


def test_a_tables_none_is_a_label_and_its_empty_label_is_a_negative_only_in_a_test(tmp_path):
    files = {"a.csv": "label,text\nNone,pass\n,sing\nout_of_scope,dance\n,shout\n,whistle\nNone,skip\n"}
    dataset = read_files(tmp_path, files, test=True)
    assert [row.label for row in dataset.rows] == ["None", "out_of_scope", "None"]
    assert [row.text for row in dataset.negatives] == ["sing", "shout", "whistle"]
    with pytest.raises(BitintentError, match="line 3: 'sing' has no label"):
        read_files(tmp_path, files)


@pytest.mark.parametrize(
    "text",
    [
        "see [the docs](https://example.com/a_b)",
        "open [this](guide.md) or [that](#top) or [the other](../up)",
        "write to [me](mailto:me)",
        "as in [1](2)",
        "![logo](logo)",
        "why does handlers[name](event) fail",
        "it is [sic](he said so)",
        "the set [a]{b} and [c]{}",
    ],
)
def test_text_that_only_looks_like_markup_stays(text):
    assert read_dataset([(text, "a")]).rows == [Row("example 1", text, "a")]


def test_markup_gives_values_and_roles():
    text = ' von [Köln](city:Cologne) nach [Rom]{"entity": "city", "role": "to", "value": "Rome"} 東京[駅](場所)'
    dataset = read_dataset([(text, "a")])
    assert marked(dataset.rows[0]) == "von [Köln](city) nach [Rom](city.to) 東京[駅](場所)"
    assert dataset.values == {"city": {"Köln": "Cologne"}, "city.to": {"Rom": "Rome"}}


@given(st.lists(st.tuples(st.text("aß👍電 ", max_size=4), st.text("bé𝒳語", min_size=1, max_size=3)), min_size=1))
def test_spans_point_at_their_words(pieces):
    text = "".join(f"{plain} [{words}](slot)" for plain, words in pieces)
    (row,) = read_dataset([(text, "a")]).rows
    assert [row.text[span.start : span.end] for span in row.spans] == [words for _, words in pieces]
    assert marked(row) == text.strip()


def test_a_data_set_and_its_rows_are_data():
    dataset = read_dataset([("dim the [hall](room)", "dim"), ("sing", "")], test=True)
    assert read_dataset(dataset) is dataset
    assert read_dataset(dataset.rows + dataset.negatives) == dataset
    assert read_examples(replace(dataset, rows=dataset.rows * 2)) == [("dim the hall", "dim")] * 2
    assert read_sentences(dataset) == ["dim the hall", "sing"]


def test_a_span_outside_its_text_is_refused():
    with pytest.raises(BitintentError, match="here: the slot 'room' runs from 4 to 9"):
        read_dataset([Row("here", "dim hall", "dim", (Span("room", 4, 9),))])


def test_roles_share_their_entitys_values(tmp_path):
    nlu = """\
nlu:
- intent: fly
  examples: |
    - from [Oslo]{"entity": "city", "role": "from"} in [May](month)
- lookup: city
  examples: |
    - Lima
- regex: zip
  examples: |
    - \\d{5}
"""
    dataset = read_files(tmp_path, {"nlu.yml": nlu})
    assert dataset.values == {"city.from": {"Lima": "Lima"}}
    assert left_out(dataset) == {"regular expressions": 1}


@pytest.mark.filterwarnings("ignore:left out")
def test_check_finds_overlaps_and_values_left_unmarked():
    rows = [
        Row("one", "dim the hall lamp", "dim", (Span("device", 8, 17), Span("room", 8, 12))),
        ("dim the [den](room:study) a bit", "dim"),
        ("darker in the Hall please", "dim"),
        ("air the [loft](room)", "air"),
        ("air the den", "air"),
        ("dim the hallway", "dim"),
        ("where is the town hall", "directions"),
    ]
    report = bitintent.check(rows)
    cases = {finding.kind: finding.cases for finding in report.findings}
    assert cases["overlapping_slots"] == ["one"]
    assert cases["unmarked_values"] == [
        "example 3: 'darker in the Hall please' leaves 'Hall' unmarked, which may be room",
        "example 5: 'air the den' leaves 'den' unmarked, which may be room",
    ]
    assert list(report.slots) == ["room"]
    assert (report.slots["room"].examples, report.slots["room"].synonyms) == (3, 1)


def test_check_shows_slots_negatives_and_what_is_left_out(tmp_path):
    shown = cli("check", write(tmp_path, ANNOTATED["a CLU export"])).stdout
    assert "1 value, 1 synonym" in shown
    assert "Read 1 negative, which should get no intent" in shown
    assert "Left out 1 row of the test split" in shown


@pytest.mark.parametrize(
    ("more", "expected", "missed"),
    [
        ({"slots": {"room": "Hall", "level": None}}, "dim the [hall](room)", 0),
        ({"slots": {"room": "all"}}, "dim the hall", 1),
        ({"entities": [[8, 12, "room"]]}, "dim the [hall](room)", 0),
        ({"entities": [{"entity": "room", "start": 2, "end": 3, "text": "hall"}]}, "dim the hall", 1),
        ({"tags": ["E-mail"]}, "dim the hall", 0),
        ({"text": "dim the [hall]（room）"}, "dim the [hall](room)", 0),
    ],
)
def test_other_ways_to_write_a_records_slots(tmp_path, more, expected, missed):
    dataset = read_files(tmp_path, {"a.json": [{"text": "dim the hall", "intent": "dim"} | more]})
    assert (marked(dataset.rows[0]), sum(left_out(dataset).values())) == (expected, missed)
