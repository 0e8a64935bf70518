"""An export for MediaPipe as a `Predictor`: LiteRT, behind the tokenizing that `TextClassifier` would do."""

import re
import string
import unicodedata
from collections.abc import Iterable
from threading import Lock
from typing import Any

import numpy as np

from bitintent.core.predictor import Prediction, Predictor, Text, as_batch, to_utf8
from bitintent.litert.interpreter import open_interpreter
from bitintent.loading.card import Export

VOCABULARY_FILE = "vocab.txt"
INPUTS = ("ids", "mask", "segment_ids")
SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")
# The one output has the confidence at an accepted intent. MediaPipe drops what is negative, which leaves room
# for a rejected intent's confidence, and for the others' cosines, less these.
REJECTED, OTHERS = 1.0, 3.0

_MAX_WORD_BYTES = 100
_HAN = re.compile(
    "[\u4e00-\u9fff\u3400-\u4dbf\U00020000-\U0002a6df\U0002a700-\U0002ceaf\uf900-\ufaff\U0002f800-\U0002fa1f]"
)


def stands_alone(character: str) -> bool:
    """Whether MediaPipe's BERT tokenizer makes a word of it, whatever is beside it."""
    return character in string.punctuation or unicodedata.category(character)[0] == "P" or bool(_HAN.match(character))


class MediapipeModel(Predictor):
    def __init__(self, export: Export) -> None:
        self.intents, self._export, self.threshold = export.intents, export, export.card["threshold"]
        self._ids = {token: number for number, token in enumerate(export.files[VOCABULARY_FILE].decode().split("\n"))}
        self._run, self._lock = open_interpreter(export.flatbuffer).get_signature_runner(), Lock()

    def predict(self, text: Text, /) -> Prediction:
        (output,) = self.scores([text])
        best = float(output.max())
        confidence = best if best > 0 else best + REJECTED
        is_accepted = output.any() and confidence >= self.threshold
        return Prediction(self.intents[output.argmax()] if is_accepted else None, confidence if output.any() else 0.0)

    def scores(self, texts: Iterable[Text]) -> np.ndarray:
        batch, size = as_batch(texts), self._export.card["max_bytes"] + 2
        scores = np.zeros((len(batch), len(self.intents)), np.float32)
        for text, row in zip(batch, scores, strict=True):
            tokens = [SPECIAL[2], *self._tokenize(text)[: size - 2], SPECIAL[3]]
            ids = np.zeros((1, size), np.int32)
            ids[0, : len(tokens)] = [self._ids[token] for token in tokens]
            with self._lock:
                (output,) = self._run(**dict.fromkeys(INPUTS, ids))["scores"]  # the graph reads only the first
            row[:] = output * (output != -OTHERS).any()
        return scores

    def describe(self) -> dict[str, Any]:
        return self._export.describe() | {"threshold": self.threshold}

    def _tokenize(self, text: Text) -> list[str]:
        lower, tokens = to_utf8(text)[: 1 << 16].lower().decode(errors="replace"), list[str]()
        for word in re.findall(
            r"[^\t\n\f\r ]+", "".join(f" {each} " if stands_alone(each) else each for each in lower)
        ):
            pieces = [word[0], *(f"##{each}" for each in word[1:])]
            is_known = len(word.encode()) <= _MAX_WORD_BYTES and all(piece in self._ids for piece in pieces)
            tokens += pieces if is_known else [SPECIAL[1]]
        return tokens
