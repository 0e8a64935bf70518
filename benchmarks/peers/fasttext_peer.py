"""fastText, trained with good settings and called through its quickest interface.

Its imports wait until they are needed, since a worker that opens a model counts them towards the start. As a script
it stands for fastText's commands: `train LINES MODEL`, `test MODEL LINES`, and `predict MODEL` on standard input.
"""

import re
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path
    from typing import Any

    from bitintent.data.examples import Data, Example
    from bitintent.devices.programs.worker import Opened

_PREFIX = "__label__"
_WORDS = re.compile(r"\w+|[^\w\s]")
_MAX_SIZE = 1_000_000
_FASTEST = {"dim": 32, "bucket": 200_000}


def normalize(text: str) -> str:
    """fastText only splits at spaces. This is done before its clock starts, which flatters it."""
    return " ".join(_WORDS.findall(text.lower())).replace(_PREFIX, " ")


def train_fastest(data: "Data", path: "Path") -> None:
    """Words and bigrams, in the fewest dimensions that cost no accuracy on validation data."""
    _train(_lines_of(data, path), **_FASTEST).save_model(str(path))


def train_quantized(data: "Data", path: "Path") -> None:
    """With subwords, which are its most accurate form, pruned and quantized to 1 MB."""
    lines = _lines_of(data, path)
    model = _train(lines, dim=64, bucket=200_000, minn=3, maxn=5)
    # A kept row costs a byte for two dimensions, its norm, and 8 bytes in the index of pruned rows.
    fixed = 70_000 + sum(len(label) + 10 + 4 * 64 for label in model.labels) + 12 * len(model.words)
    cutoff = max(1000, (_MAX_SIZE - fixed) // (32 + 1 + 8))
    model.quantize(input=lines, cutoff=cutoff, retrain=True, qnorm=True, verbose=0)
    model.save_model(str(path))


def open_fasttext(path: str) -> "Opened":
    import fasttext

    model = fasttext.load_model(path).f  # the compiled class, without the wrapper's checks and arrays
    one = model.predict
    many = model.multilinePredict

    def predict_many(texts: list[str]) -> "Any":
        return many([text + "\n" for text in texts], 1, 0.0, "strict")

    def answer(texts: list[str]) -> list[str | None]:
        found = predict_many(texts)[0]
        return [bytes.fromhex(labels[0].removeprefix(_PREFIX)).decode() if labels else None for labels in found]

    return lambda text: one(text + "\n", 1, 0.0, "strict"), predict_many, answer


def test(model: str, lines: str) -> "Any":
    import fasttext

    return fasttext.load_model(model).test_label(lines)


def write_lines(examples: "Sequence[Example]", path: "Path") -> str:
    """Write examples in fastText's format, and give the file's path."""
    import random

    # Labels are written in hexadecimal, since they may hold spaces. fastText does not shuffle.
    lines = [f"{_PREFIX}{intent.encode().hex()} {normalize(text)}\n" for text, intent in examples]
    random.Random(0).shuffle(lines)
    path.write_text("".join(lines), encoding="utf-8", errors="replace")
    return str(path)


def _lines_of(data: "Data", model: "Path") -> str:
    from bitintent.data.examples import read_examples

    return write_lines(read_examples(data), model.with_suffix(".txt"))


def _train(lines: str, **settings: int) -> "Any":
    import fasttext

    with open(lines, "rb") as file:  # noqa: PTH123
        epochs = max(50, 100_000 // len(file.readlines()))
    # Below ten threads, fastText leaves part of its table uninitialized, and at times stops with NaN.
    return fasttext.train_supervised(lines, epoch=epochs, lr=0.7, wordNgrams=2, thread=10, verbose=0, **settings)


def _answer_lines(model: str) -> None:
    import fasttext

    predict = fasttext.load_model(model).f.predict
    for line in sys.stdin:
        ((chance, label),) = predict(line, 1, 0.0, "strict")
        sys.stdout.write(f"{label}\t{chance:.3f}\n")


if __name__ == "__main__":
    match sys.argv[1:]:
        case "train", lines, model:
            _train(lines, **_FASTEST).save_model(model)
        case "test", model, lines:
            test(model, lines)
        case "predict", model:
            _answer_lines(model)
