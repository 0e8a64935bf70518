"""Compares what the programs in `programs/` print with what the model says in Python.

The first line has the intents' names, each before a tab. Then each sentence has a line of words and hexadecimal
numbers, as `_expected` lists them. An intent is its number or -1, a confidence is in millionths, and a string is its
UTF-8 bytes.
"""

import json
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).with_name("programs")
STRICT = ("-O1", "-Wall", "-Wextra", "-Werror", "-Wl,--fatal-warnings")
_WORDS = ("rank", "command", "slot", "number", "text")


def assert_same(model, texts, output, *, utf16=False, raw=False):
    """`utf16` says that offsets into a string count UTF-16 units, and `raw` that broken UTF-8 stays as it is."""
    names, *lines = output.split("\n")[:-1]
    assert tuple(names.split("\t")[:-1]) == model.intents
    for text, line in zip(texts, lines, strict=True):
        got = [word if word in _WORDS else int(word, 16) for word in line.split()]
        assert got == list(_expected(model, text, utf16, raw)), text


def _expected(model, text, utf16, raw):
    def scored(answer):
        number = model.intents.index(answer.intent) if answer.intent else -1
        return number, pytest.approx(answer.confidence * 1e6, abs=100)

    def offsets(found):
        if utf16 and isinstance(text, str):
            return [len(text[:end].encode("utf-16-le", "surrogatepass")) // 2 for end in (found.start, found.end)]
        return found.start, found.end

    yield from scored(model.predict(text))
    for among in (None, model.intents[1::2]):
        yield "rank"
        for ranked in model.rank(text, 2, among):
            yield from scored(ranked)
    for command in model.parse(text):
        yield from ("command", *scored(command), *offsets(command))
        for slot in command.slots:
            yield from ("slot", *slot.name.encode(), *offsets(slot))
            if not isinstance(slot.value, str):
                yield from ("number", round(slot.value * 1000))
            elif raw and slot.value == slot.text:
                yield from ("text", *text[slot.start : slot.end])
            else:
                yield from ("text", *slot.value.encode())


def as_strings(model, texts):
    """`texts` as a language with Unicode strings has them, and more that end in an emoji around the limit."""
    limit = model.max_bytes
    long = ["Wecker aus ".ljust(limit - short) + end for short in range(6) for end in ("👍", "👍👍 ß", "x" * 9000)]
    return [*(text.decode(errors="replace") for text in texts), *long, "👍" * limit, "👍\0👍 yes"]


def as_json(texts):
    return json.dumps([text if isinstance(text, str) else list(text) for text in texts]).encode()
