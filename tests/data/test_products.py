"""Other products' files."""

import json
from collections import Counter

import pytest

import bitintent
from bitintent import BitintentError, DataFile
from bitintent.data.examples import read_examples
from bitintent.data.templates.stand_ins import stand_ins
from tests.data.files import left_out, marked, read_files, write, zipped
from tests.support import cli, public_data

pytestmark = pytest.mark.filterwarnings("ignore:left out")

RASA = """\
version: "3.1"
nlu:
- intent: yes
  examples: |
    - fly to [Paris](city) or [NYC]{"entity": "city", "value": "New York"}
    - a [ticket][{"entity": "a"}, {"entity": "b"}] # 2: [sic]
- synonym: New York
  examples: |
    - NYC
- intent: faq/007
  metadata: {sentiment: neutral}
  examples:
  - text: |
      who are you
    metadata: {a: b}
stories:
- story: one
  steps:
  - intent: yes
"""
MARKDOWN = """\
<!-- ## intent:old
- gone -->
## intent:yes
- fly to [Paris](city:paris) or [NYC]{"entity": "city"} <!-- a note -->
* a [ticket](thing) # 2: [sic]

## lookup:city
cities.txt
## intent: faq/007
+ who are you
"""
SNIPS = """\
type: entity
name: city
values:
- [NYC, big apple]
---
type: intent
name: yes
slots:
- {name: other, entity: city}
utterances:
- fly to [to:city](Paris) or [other]
"""
EXPECTED = [("fly to Paris or NYC", "yes"), ("a ticket # 2: [sic]", "yes"), ("who are you", "faq/007")]


@pytest.mark.parametrize(
    ("name", "content", "count"), [("a.yml", RASA, 3), ("a", RASA, 3), ("a.md", MARKDOWN, 3), ("a.yaml", SNIPS, 1)]
)
def test_markup_becomes_plain_text(tmp_path, name, content, count):
    assert read_examples(write(tmp_path, {name: content.replace("\n", "\r\n")}) / name) == EXPECTED[:count]


def test_a_rasa_project_gives_its_training_data_alone(tmp_path):
    files = {
        "domain.yml": "intents: [yes]",
        "data/nlu.yml": RASA,
        "data/a.txt": "x",
        "tests/nlu.yml": RASA,
        "README.md": "#",
    }
    assert read_examples(write(tmp_path, files)) == EXPECTED


def test_a_text_file_for_each_intent(tmp_path):
    files = {"in/cafe\u0301.txt": "a, b\n\nc", "in/v1.2.txt": "d", "in/README.txt": "no", "in/.hidden.txt": "no"}
    expected = [("a, b", "café"), ("c", "café"), ("d", "v1.2")]
    assert (
        read_examples(write(tmp_path, files))
        == read_examples(write(tmp_path, {"a.zip": zipped(files)}) / "a.zip")
        == expected
    )


def test_a_dialogflow_agents_languages_and_fallback_are_reported(tmp_path):
    def phrases(*pieces, **more):
        return json.dumps([{"data": [{"text": piece} for piece in pieces], **more}])

    files = {
        "agent.json": '{"language": "en"}',
        "intents/a_b.json": '{"name": "a/b"}',
        "intents/a_b_usersays_en.json": phrases("on ", "@sys.date:when", isTemplate=True),
        "intents/a_b_usersays_pt-br.json": phrases("olá ", "você"),
        "intents/no.json": '{"name": "no", "fallbackIntent": true}',
        "intents/no_usersays_en.json": phrases("blah"),
    }
    path = write(tmp_path, {"agent.zip": zipped({f"bot/{name}": text for name, text in files.items()})}) / "agent.zip"
    done = cli("check", path, "--json")
    assert json.loads(done.stdout)["examples"] == 2
    assert json.loads(done.stdout)["negatives"] == 1
    assert "en (2), pt-br (1)" in done.stderr
    with pytest.warns(UserWarning, match="stand in: when"):
        ((text, intent),) = read_examples(DataFile(path, language="en"))
        assert read_examples(DataFile(path, language="pt")) == [("olá você", "a/b")]
    assert intent == "a/b" and text.removeprefix("on ") in stand_ins(("date",))


def test_several_fasttext_labels_are_never_resolved_silently(tmp_path):
    path = write(tmp_path, {"a.txt": "__label__x hi\nbye __label__y __label__z\n"}) / "a.txt"
    with pytest.raises(BitintentError, match=r"line 2 has 2 labels.*--first-label"):
        read_examples(path)
    assert read_examples(DataFile(path, first_label=True)) == [("hi", "x"), ("bye", "y")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("nlu:\n- intent: a\n  examples: |\n    - hi\n    there\n", "line 5: an example must begin with a dash"),
        ("nlu:\n- intent: a\n  examples: >\n    - hi\n    - there\n", "run together"),
        ("nlu:\n- intent: a\n  examples:\n  - note: hi\n", "line 4: this example has no text"),
        ("nlu:\n- intent: a\n\texamples: b", "line 3: not valid YAML"),
        ("nlu: !!python/object/apply:os.getcwd []", "no examples"),
    ],
)
def test_a_fault_in_yaml_is_named(tmp_path, content, message):
    with pytest.raises(BitintentError, match=message):
        read_examples(write(tmp_path, {"a.yml": content}) / "a.yml")


@pytest.mark.filterwarnings("ignore:.*(several languages|stand in)")
def test_every_sample_has_its_known_counts():
    folder = public_data("formats")
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items():
        files = list((folder / name).iterdir())
        path = files[0] if len(files) == 1 else folder / name
        examples = read_examples(DataFile(path, first_label=True, keep_fallback=True, split="all"))
        counts = Counter(intent for _, intent in examples)
        assert (len(counts), len(examples)) == (expected["intents"], expected["examples"]), name
        assert counts == expected.get("per_intent", counts), name
        assert not [text for text, _ in examples if "](" in text or "]{" in text], name


def test_check_finds_what_spoils_a_model():
    rows = [("Hi there", "greet"), ("hi, there!", "greet"), ("hi there", "Greet"), ("?", "x"), ("a" * 5000, "x")]
    report = bitintent.check(rows + [(f"word {number}", "full") for number in range(5)], test=["WORD 1", "new"])
    assert (report.intents, report.examples) == (4, 10)
    assert {finding.kind: finding.count for finding in report.findings} == {
        "duplicates": 1,
        "conflicts": 1,
        "similar_labels": 1,
        "thin_intents": 3,
        "too_long": 1,
        "no_words": 1,
        "overlap": 1,
    }


def test_dialogflows_first_exports_have_only_templates(tmp_path):
    files = {
        "intents/Go.json": {"name": "go", "templates": ["go @Way:way"], "responses": []},
        "entities/Way.json": {"name": "Way", "entries": [{"value": "left"}]},
    }
    assert list(map(marked, read_files(tmp_path, files).rows)) == ["go [left](way)"]


def test_an_old_wit_expression_with_no_intent_is_not_a_negative(tmp_path):
    expressions = [{"text": "hi", "entities": [{"entity": "intent", "value": '"greet"'}]}, {"text": "hello"}]
    dataset = read_files(tmp_path, {"expressions.json": {"data": expressions}})
    assert ([row.label for row in dataset.rows], dataset.negatives) == (["greet"], [])
    assert left_out(dataset) == {"examples with no intent": 1}
