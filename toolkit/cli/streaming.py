"""Answers a stream of sentences, a line for a line, in constant memory."""

import json
from collections.abc import Iterator
from typing import Any

from bitintent.core.predictor import Predictor

NO_INTENT = "(none)"
_BLOCK = 1 << 18
_MAX_LINE = 1 << 20  # far more than any model reads


def read_lines(stream: Any) -> Iterator[list[bytes]]:
    """The lines of a binary stream, in batches of whatever has arrived, so that none waits for the next."""
    rest, after_return = b"", False
    while block := stream.read1(_BLOCK):
        text = rest + (block.removeprefix(b"\n") if after_return else block)
        after_return = block.endswith(b"\r")
        lines = text.splitlines()
        rest = b"" if not text or text.endswith((b"\n", b"\r")) else lines.pop()[:_MAX_LINE]
        if lines:
            yield lines
    if rest:
        yield [rest]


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
