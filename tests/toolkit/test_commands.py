import io
import json
import subprocess
import sys
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitintent
from bitintent.cli.streaming import read_lines
from tests.support import HOME_TEST, HOME_TRAIN, cli, refusal


def test_training_prints_a_summary_and_no_log_noise(home, tmp_path):
    done = cli("train", HOME_TRAIN, "-o", tmp_path / "home.bit", "--teacher", "none")
    assert "held-back" in done.stdout and "bits" in done.stdout
    assert all("%|" in line or not line.strip() for line in done.stderr.splitlines())
    assert (tmp_path / "home.bit").read_bytes() == home.to_bytes()


def test_arguments_and_standard_input_get_the_librarys_answers(home_file):
    texts = ["fan on", "", 'say "電気"']
    expected = [
        {"text": text, "intent": answer.intent, "confidence": answer.confidence}
        for text, answer in zip(texts, bitintent.load(home_file).predict_many(texts), strict=True)
    ]
    given = cli("predict", home_file, "--json", *texts)
    piped = cli("predict", home_file, "--json", stdin="\r\n".join(texts).encode("utf-8-sig"))
    assert list(map(json.loads, given.stdout.splitlines())) == expected
    assert (piped.stdout, piped.stderr) == (given.stdout, "")


def test_a_threshold_rejects(home_file):
    assert cli("predict", home_file, "fan on", "--threshold", "1").stdout.startswith("(none)\t")
    assert "from 0 to 1" in refusal("predict", home_file, "fan on", "--threshold", "nan")


def test_the_ranking_follows_the_answer_which_among_limits(home, home_bit):
    first, blank = map(json.loads, cli("predict", home_bit, "fan on", "", "--top", 3, "--json").stdout.splitlines())
    assert [(each["intent"], each["confidence"]) for each in first["ranking"]] == home.rank("fan on", 3)
    assert (first["intent"], blank["intent"]) == ("fan_on", None)
    among = ("--among", "weather", "--among", "fan_off")
    allowed, barred = cli("predict", home_bit, *among, stdin=b"fan off\nlock the door\n").stdout.splitlines()
    assert allowed.startswith("fan_off\t") and barred.startswith("(none)\t")
    assert "did you mean 'fan_on'" in refusal("predict", home_bit, "--among", "fan_onn")


def test_an_explanation_is_the_librarys_and_a_terminal_gets_no_control_codes(home, home_bit):
    text = "turn on the \x1b[2J fan"
    printed = json.loads(cli("predict", home_bit, text, "--explain", "--json").stdout)
    assert printed["words"] == list(map(asdict, home.explain(text).words))
    shown = cli("predict", home_bit, text, "", "--explain", "--threshold", 1).stdout
    assert "The nearest intent is fan_on" in shown and "Runners-up" in shown and "\x1b" not in shown


def test_evaluate_leads_with_what_users_get_and_takes_an_empty_label_as_a_negative(home_bit, tmp_path):
    (tmp_path / "test.csv").write_text("text,label\nfan on,fan_on\nfan off,weather\nqwzzkx plrt,\nlock the door,\n")
    shown = cli("evaluate", home_bit, tmp_path / "test.csv", "--max-wrong", "50%", "-o", tmp_path / "a.html").stdout
    verdict = shown.splitlines()[0]
    assert verdict.endswith("0% are refused and 50% get a wrong one; of 2 that should get none, 50% get one.")
    assert "line 3" in shown and "holds wrong actions to 50%" in shown
    assert f"<h1>{verdict}</h1>" in (tmp_path / "a.html").read_text()


def test_a_line_is_answered_at_once_and_a_closed_pipe_is_quiet(home_bit):
    pipe = subprocess.PIPE
    command = [sys.executable, "-m", "bitintent", "predict", home_bit]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0) as process:
        process.stdin.write(b"fan on\n")
        assert process.stdout.readline().startswith(b"fan_on\t")
        process.stdout.close()
        process.stdin.write(b"fan off\n")
        process.stdin.close()
        assert process.stderr.read() == b""


@given(st.text("a\r\n").map(str.encode), st.integers(1, 5))
def test_lines_do_not_depend_on_how_they_arrive(data, step):
    class Trickle(io.BytesIO):
        def read1(self, _):
            return self.read(step)

    assert [line for lines in read_lines(Trickle(data)) for line in lines] == data.splitlines()


def test_evaluate_and_inspect_take_either_file(home, home_file):
    result = json.loads(cli("evaluate", home_file, HOME_TEST, "--json").stdout)
    assert result["macro_f1"] == bitintent.evaluate(home, HOME_TEST).macro_f1
    assert "95% interval" in cli("evaluate", home_file, HOME_TEST).stdout
    assert "  lock_door\n" in cli("inspect", home_file).stdout
    assert json.loads(cli("inspect", home_file, "--json").stdout)["size_bytes"] == home_file.stat().st_size


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "No such file"), ("", "is empty"), ("text,label\n", "no examples"), ("text,label\na,x\n", "one intent")],
)
def test_bad_data_gets_one_line_and_leaves_the_earlier_model(tmp_path, content, message):
    data, output = tmp_path / "data.csv", tmp_path / "model.bit"
    output.write_bytes(b"earlier")
    if content is not None:
        data.write_text(content)
    assert message in refusal("train", data, "-o", output)
    assert output.read_bytes() == b"earlier"


def test_an_output_never_replaces_an_input(home_bit, tmp_path):
    assert "also an input" in refusal("export", home_bit, "--to", "tflite", "-o", home_bit)
    assert "does not exist" in refusal("train", HOME_TRAIN, "-o", tmp_path / "no" / "model.bit")
    assert "not a bitintent model" in refusal("predict", HOME_TRAIN, "hello")
