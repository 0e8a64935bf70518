"""An export for MediaPipe as a `Predictor`: LiteRT, behind the tokenizing that `TextClassifier` would do."""

import re
import string
import unicodedata
from threading import Lock

import numpy as np

from bitintent.core.predictor import Text, to_utf8
from bitintent.litert.interpreter import open_interpreter
from bitintent.loading.card import Export
from bitintent.loading.exported_graph import ExportedGraph, Output

VOCABULARY_FILE = "vocab.txt"
INPUTS = ("ids", "mask", "segment_ids")
SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")
# The names of two tensors inside the graph. MediaPipe would take any further output for more categories.
READ_INSIDE = ("cosines", "confidence")
# The output of format 1 is all that there is to read. It has a refused intent's confidence less 1, and the other
# intents' cosines less 3.
_REFUSED, _OTHERS = 1.0, 3.0

_MAX_WORD_BYTES = 100
_HAN = re.compile(
    "[\u4e00-\u9fff\u3400-\u4dbf\U00020000-\U0002a6df\U0002a700-\U0002ceaf\uf900-\ufaff\U0002f800-\U0002fa1f]"
)


def stands_alone(character: str) -> bool:
    """Whether MediaPipe's BERT tokenizer makes a word of it, whatever is beside it."""
    return character in string.punctuation or unicodedata.category(character)[0] == "P" or bool(_HAN.match(character))


class MediapipeModel(ExportedGraph):
    def __init__(self, export: Export) -> None:
        super().__init__(export.intents, export.card, export.describe)
        self._size = export.card["max_bytes"] + 2
        self._ids = {token: number for number, token in enumerate(export.files[VOCABULARY_FILE].decode().split("\n"))}
        self._interpreter = open_interpreter(export.flatbuffer, keeps_tensors=True)
        self._lock = Lock()  # it has one set of tensors
        self._tensors = {tensor["name"]: tensor["index"] for tensor in self._interpreter.get_tensor_details()}

    def _run(self, text: Text) -> Output:
        tokens = [SPECIAL[2], *self._tokenize(text)[: self._size - 2], SPECIAL[3]]
        ids = np.zeros((1, self._size), np.int32)
        ids[0, : len(tokens)] = [self._ids[token] for token in tokens]
        with self._lock:
            self._interpreter.set_tensor(self._tensors[INPUTS[0]], ids)  # the graph reads no other input
            self._interpreter.invoke()
            (categories,) = self._interpreter.get_tensor(self._tensors["scores"])
            if READ_INSIDE[0] not in self._tensors:
                return _output_of_format_1(categories)
            cosines, confidence = (self._interpreter.get_tensor(self._tensors[name]) for name in READ_INSIDE)
        return Output(cosines[0], int(categories.argmax()) if categories.max() >= 0 else -1, confidence.item())

    def _tokenize(self, text: Text) -> list[str]:
        lower = to_utf8(text)[: 1 << 16].lower().decode(errors="replace")
        spaced = "".join(f" {each} " if stands_alone(each) else each for each in lower)
        tokens: list[str] = []
        for word in re.findall(r"[^\t\n\f\r ]+", spaced):
            pieces = [word[0], *(f"##{each}" for each in word[1:])]
            is_known = len(word.encode()) <= _MAX_WORD_BYTES and all(piece in self._ids for piece in pieces)
            tokens += pieces if is_known else [SPECIAL[1]]
        return tokens


def _output_of_format_1(categories: np.ndarray) -> Output:
    if np.all(categories == -_OTHERS):  # no words
        return Output(np.zeros_like(categories), -1, 0.0)
    best = float(categories.max())
    return Output(categories, int(categories.argmax()), best) if best > 0 else Output(categories, -1, best + _REFUSED)
