import copy

import numpy as np
import pytest

import bitintent
from bitintent import BitintentError
from bitintent.core.sizes import parse_size
from bitintent.data.examples import read_examples
from bitintent.training.hd import growing
from tests.support import HOME_TEST, HOME_TRAIN, MIXED, cli, public_data, python, refusal

LESSON = [
    (text, "order_food")
    for text in ("order a pizza", "get me some sushi delivered", "I want a takeaway", "order dinner")
]


def test_a_first_model_needs_no_tensorflow_and_no_teacher(tmp_path):
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['tensorflow', 'onnxruntime', 'huggingface_hub', 'sklearn']))\n"
        "from bitintent.cli.root import main; main()"
    )
    assert "held-back" in python(code, "teach", HOME_TRAIN, "-o", tmp_path / "home.bit").stdout
    model = bitintent.load(tmp_path / "home.bit")
    assert bitintent.evaluate(model, HOME_TEST).accuracy > 0.85
    assert model.predict("qwzzkx plrt").intent is None


def test_a_new_intent_follows_the_old_ones_and_leaves_them_be(home, home_bit):
    taught = bitintent.teach(LESSON, home)
    assert taught.intents == (*home.intents, "order_food")
    assert taught.predict("order me some sushi").intent == "order_food"
    assert bitintent.evaluate(taught, HOME_TEST).accuracy == bitintent.evaluate(home, HOME_TEST).accuracy
    assert home.to_bytes() == home_bit.read_bytes()


def test_an_example_corrects_an_intent_in_place(home):
    model, text = copy.copy(home), "make it breezy and cool"
    assert model.predict(text).intent != "play_music"
    assert model.teach([(text, "play_music")]) is model
    assert model.predict(text).intent == "play_music"
    assert bitintent.evaluate(model, HOME_TEST).accuracy >= 0.9


def test_a_script_that_the_model_never_saw_can_be_taught(home):
    model = bitintent.teach(MIXED[:2], home).teach(MIXED[3:5])
    assert [model.predict(text).intent for text in ("電気をつけて", "👍", "fan on")] == ["zebra", "10", "fan_on"]


def test_the_command_teaches_a_file_in_place(home, home_tflite, tmp_path):
    home.save(path := tmp_path / "home.bit")
    (tmp_path / "new.csv").write_text("text,label\n" + "".join(f"{text},{intent}\n" for text, intent in LESSON))
    cli("teach", tmp_path / "new.csv", "--from", path, "-o", path)
    assert path.read_bytes() == bitintent.teach(LESSON, home).to_bytes()
    assert "cannot be taught" in refusal("teach", tmp_path / "new.csv", "--from", home_tflite, "-o", path)


@pytest.mark.parametrize("size", ["12KB", "64 kb", 128_000, "0.25MiB"])
def test_a_size_is_met_and_nearly_filled(size):
    model = bitintent.teach(read_examples(HOME_TRAIN), max_size=size)  # without the slots, which take 50 KB
    assert parse_size(size) - 1500 < len(model.to_bytes()) <= parse_size(size)
    assert bitintent.evaluate(model, HOME_TEST).accuracy > 0.7


def test_too_small_a_size_names_one_that_works():
    with pytest.raises(BitintentError, match=r"the smallest is \d+KB") as caught:
        bitintent.teach(HOME_TRAIN, max_size="1KB")
    assert bitintent.teach(HOME_TRAIN, max_size=str(caught.value).split()[-1]).predict("").intent is None
    with pytest.raises(BitintentError, match="not a size"):
        bitintent.teach(HOME_TRAIN, max_size="big")


def test_one_example_an_intent_is_enough(train):
    examples = list({intent: (text, intent) for text, intent in reversed(read_examples(HOME_TRAIN))}.values())
    for model in (train(examples), bitintent.teach(examples)):
        result = bitintent.evaluate(model, HOME_TEST)
        assert result.accuracy > 0.75 and result.rejection.in_scope_accuracy > 0.6
        assert np.isfinite(model.head.calibration).all()


def top_intents(model, examples):
    return [model.intents[top] for top in model.scores([text for text, _ in examples]).argmax(axis=1)]


def test_a_correction_changes_no_other_answer(home):
    corrections = [("turn the fan off in a bit", "set_timer"), ("lights", "weather"), ("lock it down", "play_music")]
    taught = bitintent.teach(corrections, home)
    assert top_intents(taught, corrections) == [intent for _, intent in corrections]
    others = read_examples(HOME_TEST)
    assert top_intents(taught, others) == top_intents(home, others)


def test_of_many_corrections_the_costliest_are_left_out_with_a_warning(home):
    corrections = [(f"{first}{second}ix", "weather") for first in "bcdfg" for second in "aeiou" * 2]
    corrections = [(f"{text} {number}q play", intent) for number, (text, intent) in enumerate(corrections)]
    with pytest.warns(UserWarning, match="were not learned"):
        taught = bitintent.teach([*corrections, ("turn off the fan", "weather")], home)
    assert top_intents(taught, [("turn off the fan", "")]) == ["fan_off"]
    assert top_intents(taught, corrections).count("weather") >= 0.8 * len(corrections)


def test_a_lesson_that_is_known_changes_nothing(home):
    taught = bitintent.teach([("turn off the fan", "fan_off")], home)
    assert (taught.encoder, taught.head) == (home.encoder, home.head)


def test_a_lesson_that_contradicts_itself_does_no_harm(home):
    taught = bitintent.teach([("do the usual", "fan_on"), ("Do the usual", "fan_off")], home)
    others = read_examples(HOME_TEST)
    assert top_intents(taught, others) == top_intents(home, others)


def test_doubling_the_table_keeps_every_score(home):
    texts = [text for text, _ in read_examples(HOME_TRAIN)]
    encoder = home.encoder
    for _ in range(2):
        encoder = growing._doubled(encoder)
        np.testing.assert_array_equal(type(home)(encoder, home.head, {}).scores(texts), home.scores(texts))


@pytest.mark.slow
def test_a_large_lesson_grows_a_small_model():
    home = bitintent.train(read_examples(HOME_TRAIN))  # without the slots, which would fill the megabyte
    taught = bitintent.teach(public_data("intents/banking77/train.csv"), home)
    assert len(home.to_bytes()) * 1.5 < len(taught.to_bytes()) <= 1_000_000
    assert bitintent.evaluate(taught, public_data("intents/banking77/test.csv")).accuracy > 0.86
    assert bitintent.evaluate(taught, HOME_TEST).accuracy > 0.9
