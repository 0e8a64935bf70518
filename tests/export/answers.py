"""Compares what the programs in `programs/` print with what the model says in Python.

The first line has the intents' names, each before a tab. Then each sentence has a line of whole numbers: its intent,
or -1, and its confidence in millionths.
"""

import json
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).with_name("programs")
STRICT = ("-O1", "-Wall", "-Wextra", "-Werror", "-Wl,--fatal-warnings")


def assert_same(model, texts, output):
    names, *lines = output.split("\n")[:-1]
    assert tuple(names.split("\t")[:-1]) == model.intents
    for text, line in zip(texts, lines, strict=True):
        assert [int(number) for number in line.split()] == _expected(model, text), text


def _expected(model, text):
    answer = model.predict(text)
    return _scored(model, answer.intent, answer.confidence)


def _scored(model, intent, confidence):
    return [model.intents.index(intent) if intent else -1, pytest.approx(confidence * 1e6, abs=100)]


def as_strings(model, texts):
    """`texts` as a language with Unicode strings has them, and more that end in an emoji around the limit."""
    limit = model.max_bytes
    long = ["Wecker aus ".ljust(limit - short) + end for short in range(6) for end in ("👍", "👍👍 ß", "x" * 9000)]
    return [*(text.decode(errors="replace") for text in texts), *long, "👍" * limit, "👍\0👍 yes"]


def as_json(texts):
    return json.dumps([text if isinstance(text, str) else list(text) for text in texts]).encode()
