import pickle
from copy import copy

import pytest

import bitintent
from bitintent import BitintentError
from bitintent.core import modelfile
from bitintent.data.examples import read_dataset
from bitintent.training.tagger.trainer import train_tagger
from tests.support import HOME_TEST, need_pretrained, public_data

SENTENCE = "dim the hall to forty percent and lock up"
TINY = [("dim the [hall](room)", "dim"), ("dim the [study](room) now", "dim"), ("lock the door", "lock")]


def values_of(model, text):
    return [(command.intent, {slot.name: slot.value for slot in command.slots}) for command in model.parse(text)]


def test_the_example_finds_the_slots_of_its_test_sentences(home):
    rows = read_dataset(HOME_TEST).rows
    found = (
        {(slot.name, slot.start, slot.end) for slot in home.parser().find_slots(row.text, row.label)} for row in rows
    )
    wrong = [row.text for row, slots in zip(rows, found, strict=True) if slots != {span[:3] for span in row.spans}]
    assert len(wrong) <= 3, wrong
    assert len(home.to_bytes()) <= 1_000_000


def test_slots_are_saved_pickled_copied_and_described(home, home_bit):
    for other in (bitintent.load(home_bit), pickle.loads(pickle.dumps(home)), copy(home)):
        assert other.parse(SENTENCE) == home.parse(SENTENCE)
        assert other.to_bytes() == home.to_bytes()
    assert home.describe()["slots"]["duration"] == {"kind": "duration", "intents": ["set_timer"], "values": 0}


def test_the_order_of_rows_does_not_change_the_tagger():
    first, second = (train_tagger(read_dataset(rows), 256) for rows in (TINY, TINY[::-1]))
    assert first == second


def test_slots_survive_a_lesson_and_a_forgotten_intent(home):
    lesson = [("hoover the [hall](room)", "clean"), ("vacuum the [kitchen](room)", "clean"), ("hoover up", "clean")]
    model = bitintent.teach(lesson, home).forget("fan_on")
    assert values_of(model, SENTENCE) == values_of(home, SENTENCE)
    assert values_of(model, "vacuum the bedroom") == [("clean", {"room": "bedroom"})]
    assert "fan_on" not in model.describe()["slots"]["room"]["intents"]
    with pytest.warns(UserWarning, match="train the model again to learn colour"):
        model.teach([("make it [red](colour)", "colour")])


def test_unspaced_scripts_have_slots():
    rooms = ["台所", "寝室", "玄関", "居間", "書斎", "浴室"]
    rows = [(f"[{room}](room)の電気をつけて", "on") for room in rooms]
    rows += [
        (f"タイマーを[{time}](time)にセット", "timer") for time in ("五分", "十分", "三十秒", "一時間", "2分", "二十分")
    ]
    model = bitintent.teach(rows)
    assert values_of(model, "廊下の電気をつけて") == [("on", {"room": "廊下"})]
    assert values_of(model, "タイマーを二十五分にセット") == [("timer", {"time": 1500})]


def test_a_size_covers_the_slots_too():
    with pytest.raises(BitintentError, match=r"the smallest is \d+KB") as caught:
        bitintent.teach(TINY, max_size="10KB")
    least = str(caught.value).split()[-1]
    model = bitintent.teach(TINY, max_size=least)
    assert model.tagger and len(model.to_bytes()) <= 1000 * int(least.removesuffix("KB"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda settings, _: settings["intents"].update(set_timer=[10**6, []]),
        lambda settings, _: settings["intents"].update(set_timer=[0, [[99, 0, 0, ""]]]),
        lambda settings, _: settings["intents"].update(set_timer=[0, [[0, 0, 0, "x" * 33]]]),
        lambda settings, _: settings["intents"].update(set_timer=[1.0, []]),
        lambda settings, _: settings.update(longest_phrase=9),
        lambda settings, _: settings["slots"].pop(),
        lambda _, tensors: tensors.update({"tagger.word_keys": tensors["tagger.number_keys"]}),
    ],
)
def test_a_tagger_that_the_kernel_could_not_trust_is_refused(home, tmp_path, damage):
    settings, tensors = modelfile.unpack(home.to_bytes(), "home")
    damage(settings["tagger"], tensors)
    (tmp_path / "home.bit").write_bytes(modelfile.pack(settings, tensors))
    with pytest.raises(BitintentError, match="is damaged"):
        bitintent.load(tmp_path / "home.bit")


def test_too_many_slots_are_refused():
    with pytest.raises(BitintentError, match="has 64 slots, and the limit is 63"):
        bitintent.teach([*TINY, *((f"set [it](slot{number})", "set") for number in range(64))])


@pytest.mark.slow
def test_a_context_network_is_distilled(tmp_path):
    from bitintent.training.tagger.context_file import load_context
    from bitintent.training.tagger.distilling import build_context

    need_pretrained("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
    cosine = build_context(
        [public_data("unlabelled/tatoeba.txt.gz")], tmp_path / "x", sentences=1000, words=1000, epochs=3
    )
    assert cosine > 0.5
    assert len(load_context(tmp_path / "x").keys) == 1000


@pytest.mark.slow
@pytest.mark.parametrize(("task", "floor"), [("snips-70", 78), ("massive-en-10", 55)])
def test_few_examples_reach_the_floors(task, floor):
    from bitintent.benchmarks.tables.slots import measure

    assert float(measure(task, public_data("slots"), with_peer=False)["f1"]) >= floor
