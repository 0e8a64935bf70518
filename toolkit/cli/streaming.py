"""Answers a stream of sentences, a line for a line, in constant memory."""

import codecs
import json
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

from bitintent.core.predictor import Predictor

NO_INTENT = "(none)"
_BLOCK = 1 << 18
_MAX_LINE = 1 << 20  # far more than any model reads


def read_lines(stream: Any) -> Iterator[list[bytes]]:
    """The lines of a binary stream, in batches of whatever has arrived, so that none waits for the next."""
    rest = b""  # the start of a line whose end has not arrived
    after_return = False
    for block in filter(None, _utf8_blocks(stream)):
        text = rest + (block.removeprefix(b"\n") if after_return else block)
        after_return = block.endswith(b"\r")
        lines = text.splitlines()
        rest = b"" if not text or text.endswith((b"\n", b"\r")) else lines.pop()[:_MAX_LINE]
        if lines:
            yield lines
    if rest:
        yield [rest]


def _utf8_blocks(stream: Any) -> Iterator[bytes]:
    """What arrives, as UTF-8. Windows's PowerShell and Notepad may write UTF-16, which the first four bytes show."""
    blocks = iter(partial(stream.read1, _BLOCK), b"")
    first = b""
    for block in blocks:
        first += block
        if len(first) >= 4 or first.endswith((b"\n", b"\r")):
            break
    encoding = json.detect_encoding(first)
    if encoding.startswith("utf-8"):
        return chain([first], blocks)
    return map(str.encode, codecs.iterdecode(chain([first], blocks), encoding, "replace"))


def answer_lines(model: Predictor, lines: list[bytes], as_json: bool) -> str:
    predictions = model.predict_many(lines)
    if not as_json:
        return "".join([f"{answer.intent or NO_INTENT}\t{answer.confidence:.3f}\n" for answer in predictions])
    quote = json.JSONEncoder().encode  # a dictionary a line would take several times as long
    return "".join(
        f'{{"text": {quote(line.decode("utf-8-sig", "replace"))}, "intent": {quote(answer.intent)}, '
        f'"confidence": {answer.confidence!r}}}\n'
        for line, answer in zip(lines, predictions, strict=True)
    )
