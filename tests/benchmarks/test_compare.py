import json
import os
import signal
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitintent import BitintentError
from bitintent.benchmarks import compare
from bitintent.benchmarks.commands import compare as command
from bitintent.benchmarks.peers.crfsuite_peer import from_tags, split_words, to_tags
from bitintent.benchmarks.peers.entrants import ENTRANTS
from bitintent.data.examples import Span
from tests.support import HOME_TEST, HOME_TRAIN, ROOT, TINY, cli, need_module, public_data

PAIRS = [("lights on", "on"), ("lights off", "off")]


@given(st.lists(st.tuples(st.sampled_from(["hall", "it's 5", "電気", "A・b"]), st.sampled_from(["", "room", "level"]))))
def test_slots_survive_being_tags(parts):
    text = ""
    spans = []
    for words, name in parts:
        if name:
            spans.append(Span(name, len(text), len(text) + len(words)))
        text += f"{words} "
    words = split_words(text)
    assert from_tags(words, to_tags(words, spans)) == [span[:3] for span in spans]


def test_unspaced_scripts_are_split_by_character():
    assert [word[0] for word in split_words("TVを7時に wake up")] == ["TV", "を", "7", "時", "に", "wake", "up"]


def test_every_entrant_is_in_the_help_and_the_docs():
    for name in ENTRANTS:
        assert name in command.help and f"`{name}`" in (ROOT / "docs/devices.md").read_text()


def test_an_entrant_that_cannot_run_says_why():
    (result,) = compare(PAIRS, PAIRS, only=["hd-parse"])
    assert (result.error, result.accuracy, result.skipped) == (None, None, "the training data marks no slots")
    with pytest.raises(BitintentError, match="no entrant 'bert'"):
        compare(PAIRS, PAIRS, only=["bert"])


@pytest.mark.slow
def test_the_peers_are_trained_and_measured_beside_us_and_the_users_own(tmp_path):
    for module in ("fasttext", "model2vec", "torch"):
        need_module(module)
    own = ROOT / "tests/released/1-hd.bit"
    names = [name for name, entrant in ENTRANTS.items() if entrant.is_default and not entrant.finds_slots]
    arguments = ("compare", HOME_TRAIN, "--test", HOME_TEST, "--transformer", TINY, "-o", tmp_path / "report.html")
    done = cli(*arguments, *(f"--only={name}" for name in names), "--with", own, "--json")
    results = {result["artifact"]: result for result in json.loads(done.stdout)}
    assert results.pop(str(own))["train_seconds"] is None
    on_gpu = results.pop("transformer-gpu")
    assert (on_gpu["runtime"] is None) == ("not measured" in (tmp_path / "report.html").read_text())
    assert (on_gpu["runtime"] is None) == ("needs a CUDA GPU" in done.stderr)
    assert len(results) == 8 and min(result["accuracy"] for result in results.values()) > 0.6
    assert results["fasttext-quantized"]["size_bytes"] <= 10**6
    assert results["hd"]["right"] + results["hd"]["refused"] + results["hd"]["wrong"] == pytest.approx(1)


@pytest.mark.slow
def test_taggers_get_slot_f1():
    for module in ("pycrfsuite", "torch"):
        need_module(module)
    train = public_data("slots/snips/train_70.jsonl.gz")
    test = public_data("slots/snips/valid.jsonl.gz")
    crfsuite, transformer = compare(train, test, only=["crfsuite", "transformer-tagger"], transformer=TINY)
    assert crfsuite.slot_f1 > 0.68 and transformer.slot_f1 > 0.5
    assert 0.2 < crfsuite.exact_match < crfsuite.accuracy and transformer.accuracy > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("job", ["bench", "compare"])
def test_sigterm_leaves_no_files(home_bit, tmp_path, job):
    arguments = [home_bit] if job == "bench" else [HOME_TRAIN, "--test", HOME_TEST, "--only=hd", "--only=tfidf-svm"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-m", "bitintent", job, *arguments], env=environment) as process:
        while process.poll() is None and not list(tmp_path.glob("bitintent-*/*")):
            time.sleep(0.01)
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_our_model_gets_the_same_slot_scores_however_it_is_timed():
    hd, parsing = compare(HOME_TRAIN, HOME_TEST, only=["hd", "hd-parse"])
    assert (hd.error, parsing.error) == (None, None)
    assert (hd.slot_f1, hd.exact_match) == (parsing.slot_f1, parsing.exact_match) and hd.slot_f1 > 0.7
