"""Checks that an export answers as its source does."""

import random
from collections.abc import Sequence

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.predictor import Prediction, Predictor, Text
from bitintent.loading.opening import open_model

_SCORE_TOLERANCE = 1e-4
_CONFIDENCE_TOLERANCE = 1e-3
_CHUNK = 1024  # sentences whose scores are held at once
_PIECES = (
    *"turn the Lights OFF what's 21° 50% $5 naïve Straße ΣΟΦΟΣ привет 電気をつけて ガス 불 꺼".split(),
    *"काम कम เปิดไฟ أطفئ ＷＩＦＩ ﬁle 👍 👍🏽 👩\u200d👧 e\u0301 \u0301 \u200b \t \r\n \0 ,.?! \ufeff".split(" "),
)
_BAD_UTF8 = (b"\x80", b"\xc3", b"\xe2\x82", b"\xf0\x9f\x91", b"\xff", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80")


def odd_texts(intents: Sequence[str], max_bytes: int, count: int = 500) -> list[bytes]:
    """The same sentences every time: intents' names, many scripts, broken UTF-8, and lengths around the limit."""
    rng = random.Random(0)
    words = [word.encode() for intent in intents for word in intent.replace("_", " ").split()]
    pools = (words or [b"a"], [piece.encode() for piece in _PIECES], _BAD_UTF8)
    texts = [b"", b" ", b"?!"]
    while len(texts) < count:
        pieces = [rng.choice(rng.choices(pools, (6, 3, 1))[0]) for _ in range(rng.randint(1, 12))]
        text = rng.choice((b" ", b" ", b"")).join(pieces)
        if rng.random() < 0.1:
            text = (text * max_bytes)[: max_bytes + rng.randint(-3, 3)]
        texts.append(text)
    return texts


def check_file(source: Predictor, content: bytes, texts: Sequence[Text]) -> None:
    """Open the bytes of an export as `load` would, and compare it with `source`."""
    check_parity(source, open_model(content, "the export"), texts)


def check_parity(source: Predictor, export: Predictor, texts: Sequence[Text]) -> None:
    """Raise at the first sentence that gets another intent, confidence or score."""
    if source.intents != export.intents:
        raise BitintentError("the export's labels differ from the model's")
    for start in range(0, len(texts), _CHUNK):
        chunk = texts[start : start + _CHUNK]
        scores = source.scores(chunk)
        errors = np.abs(scores - export.scores(chunk)).max(axis=1)
        answers = zip(source.predict_many(chunk), export.predict_many(chunk), strict=True)
        for text, row, error, (wanted, got) in zip(chunk, scores, errors, answers, strict=True):
            if error == 0 and not row.any() and _is_taken_for_no_words(wanted, got):
                continue
            if not (error <= _SCORE_TOLERANCE and _agree(wanted, got, source.threshold)):
                raise disagreement(text, f"{got} instead of {wanted}, with scores up to {error:.2g} apart")


def disagreement(text: Text, difference: str) -> BitintentError:
    return BitintentError(f"the export disagrees with its model on {text!r:.80}: {difference}. Nothing was written")


def _is_taken_for_no_words(wanted: Prediction, got: Prediction) -> bool:
    """A binary network's scores can all be 0 by chance, which some runtimes take for a text with no words."""
    return None in (wanted.intent, got.intent) and max(wanted.confidence, got.confidence) < 0.5


def _agree(wanted: Prediction, got: Prediction, threshold: float) -> bool:
    if not abs(wanted.confidence - got.confidence) <= _CONFIDENCE_TOLERANCE:
        return False
    # Runtimes round a confidence in their own ways, which can carry it across the threshold.
    is_borderline = None in (wanted.intent, got.intent) and abs(wanted.confidence - threshold) < 1e-5
    return wanted.intent == got.intent or is_borderline
