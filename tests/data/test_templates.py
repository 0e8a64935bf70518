"""Templates: their syntax, their sampling and their limits."""

import json
from collections import Counter
from pathlib import Path

import pytest
from hassil import Intents, recognize

import bitintent
from bitintent import BitintentError
from bitintent.data.examples import read_dataset
from bitintent.data.templates.sampling import PER_INTENT, PER_TEMPLATE
from tests.data.files import marked, read_files, write
from tests.support import need_module


def home_assistant(*sentences, **more):
    return {"language": "en", "intents": {"go": {"data": [{"sentences": list(sentences)}]}}, **more}


def said(dataset):
    return sorted(map(marked, dataset.rows))


def test_a_small_template_gives_each_of_its_sentences_once_in_one_group(tmp_path):
    dataset = read_files(tmp_path, {"a.json": home_assistant("[the] lamp[s] (on;now)", "(a|a|b)")})
    lamps = [f"{the}lamp{s} {end}" for the in ("", "the ") for s in ("", "s") for end in ("on now", "now on")]
    assert said(dataset) == sorted([*lamps, "a", "b"])
    assert sorted(Counter(row.group for row in dataset.rows).values()) == [2, 8]


def test_hassil_recognises_every_sampled_sentence_with_the_same_slots(tmp_path):
    lists = {
        "level": {"range": {"from": 0, "to": 100, "step": 5}},
        "rooms": {"values": ["hall", {"in": "(living room|lounge)", "out": "living"}]},
    }
    rules = {"set": "(set|put [up]|<dim>)", "dim": "(dim|darken)"}
    data = home_assistant("<set> [the|my] ({rooms:room};to {level}[ percent])", lists=lists, expansion_rules=rules)
    dataset = read_files(tmp_path, {"a.json": data})
    intents = Intents.from_dict(data)
    assert dataset.ranges == {"level": (0, 100)}
    assert dataset.values == {"room": {"hall": "hall", "living room": "living", "lounge": "living"}}
    assert len(dataset.rows) > 40
    assert any("ty" in row.text for row in dataset.rows)  # numbers in words
    for row in dataset.rows:
        found = recognize(row.text, intents).entities
        assert {span.name: row.text[span.start : span.end] for span in row.spans} == {
            name: entity.text.strip() for name, entity in found.items()
        }


def test_a_template_of_a_billion_sentences_is_sampled_evenly_and_repeatably(tmp_path):
    huge = " ".join(f"({'|'.join(f'w{place}x{option}' for option in range(10))})" for place in range(9))
    dataset = read_files(tmp_path, {"a.json": home_assistant(huge)})
    words = Counter(word for row in dataset.rows for word in row.text.split())
    assert (len(words), set(words.values())) == (90, {PER_TEMPLATE // 10})
    assert set(said(dataset)) < set(said(read_files(tmp_path, {"a.json": home_assistant("first", huge)})))
    many = home_assistant(*(f"{number} {huge}" for number in range(30)))
    assert len(read_files(tmp_path, {"a.json": many}).rows) == PER_INTENT


def test_rhasspys_tags_substitutions_ranges_and_rules(tmp_path):
    ini = """\
[Set]
state = (on:1 | off:0){state!int}
\\[please] the: fan <state>
half{level:50} or (2..4,2){level}
[Ask]
is it <Set.state>
"""
    dataset = read_files(tmp_path, {"sentences.ini": ini})
    fans = [f"{please}the fan [{state}](state)" for please in ("", "please ") for state in ("on", "off")]
    levels = [f"[half](level) or [{number}](level)" for number in (2, 4)]
    assert said(dataset) == sorted([*fans, *levels, "is it [on](state)", "is it [off](state)"])
    assert dataset.values == {"state": {"on": "1", "off": "0"}, "level": {"half": "50"}}
    assert dataset.ranges == {"level": (2, 4)}


def test_a_slot_with_no_values_gets_stand_ins_which_are_not_its_values(tmp_path):
    (tmp_path / "go.intent").write_text("(drive|) to {town}; now")
    with pytest.warns(UserWarning, match="example words stand in: town"):
        dataset = read_dataset(tmp_path / "go.intent")
    assert {"drive to [Paris](town), now", "to [Lima](town), now"} < set(said(dataset))
    assert not dataset.values


def test_luis_patterns_and_watsons_entity_names_are_templates(tmp_path):
    luis = {
        "luis_schema_version": "7.0.0",
        "utterances": [],
        "closedLists": [{"name": "city", "subLists": [{"canonicalForm": "Oslo"}]}],
        "patterns": [{"pattern": "fly to {city:goal}[?]", "intent": "fly"}],
    }
    assert said(read_files(tmp_path, {"a.json": luis})) == ["fly to [Oslo](city.goal)", "fly to [Oslo](city.goal)?"]
    watson = {
        "intents": [{"intent": "fly", "examples": [{"text": "@bob fly to @city"}]}],
        "entities": [{"entity": "city", "values": [{"value": "Oslo"}]}],
    }
    assert said(read_files(tmp_path, {"a.json": watson})) == ["@bob fly to [Oslo](city)"]


DOUBLING = {f"r{number}": f"<r{number + 1}> <r{number + 1}>" for number in range(30)} | {"r30": "x"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (home_assistant("turn (on|off"), r"sentences, item 1: .* lacks a '\)'"),
        (home_assistant("turn on] it"), "closes nothing"),
        (home_assistant("<turn> on"), "there is no rule <turn>"),
        (home_assistant("<a>", expansion_rules={"a": "go <a>"}), "refer to themselves"),
        (home_assistant("<r0>", expansion_rules=DOUBLING), "limit of 5000 parts"),
        (home_assistant("(" * 60 + "a" + ")" * 60), "limit of 50 levels"),
        (home_assistant("(a|b) " * 5000), "limit of 20000 characters"),
        (home_assistant("{n}", lists={"n": {"range": {"from": 5, "to": 1}}}), "no numbers from 5 to 1"),
    ],
)
def test_a_faulty_template_is_named(tmp_path, data, message):
    with pytest.raises(BitintentError, match=message):
        read_files(tmp_path, {"a.json": data})


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_home_assistants_english_templates_train_a_small_model():
    need_module("home_assistant_intents")
    import home_assistant_intents

    path = Path(home_assistant_intents.__file__).parent / "data/en.json"
    model = bitintent.train(path)
    assert set(model.intents) == set(json.loads(path.read_bytes())["intents"])
    assert len(model.to_bytes()) < 2_000_000
    expected = {
        "switch off the lights in the cellar": "HassTurnOff",
        "set a timer for twelve minutes": "HassStartTimer",
        "add cheese to my shopping list": "HassShoppingListAddItem",
        "what time is it": "HassGetCurrentTime",
    }
    assert {text: model.predict(text).intent for text in expected} == expected


def test_a_home_assistant_file_takes_rules_from_beside_it_and_knows_the_homes_own(tmp_path):
    write(tmp_path, {"_common.yaml": "language: en\nexpansion_rules: {air: air}\nlists: {area: {values: [den]}}"})
    dataset = read_files(tmp_path, {"air.yaml": home_assistant("<air> the <area>")})
    assert said(dataset) == ["air the [den](area)"]
