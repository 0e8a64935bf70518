"""An exported `.tflite` as a `Predictor`, run by LiteRT."""

from collections.abc import Iterable
from threading import Lock
from typing import Any

import numpy as np

from bitintent.core.modelfile import expect
from bitintent.core.predictor import Prediction, Predictor, Text, as_batch, to_utf8
from bitintent.litert.interpreter import open_interpreter
from bitintent.loading.card import Export
from bitintent.text.ngrams.tokenizers import Tokenizer


class TfliteModel(Predictor):
    def __init__(self, export: Export) -> None:
        self.intents, self._export, self._card = export.intents, export, export.card
        self.threshold, self._max_bytes = export.card["threshold"], export.card["max_bytes"]
        self._spell = (Tokenizer.restore(export.card, export.tensors()) if export.tensors() else Tokenizer()).spell
        self._interpreter, self._lock = open_interpreter(export.flatbuffer), Lock()  # it has one set of tensors
        (text,) = self._interpreter.get_input_details()
        expect(list(text["shape"]) == [1, self._max_bytes], "its input has the wrong size")
        outputs = {output["name"]: output["index"] for output in self._interpreter.get_output_details()}
        self._input, self._scores = text["index"], outputs["scores"]
        self._intent, self._confidence = outputs["intent"], outputs["confidence"]
        self._bytes = memoryview(bytearray(self._max_bytes))
        self._tensor = np.frombuffer(self._bytes, np.uint8)[None]

    def predict(self, text: Text, /) -> Prediction:
        read = self._interpreter.get_tensor
        with self._lock:
            self._run(text)
            intent, confidence = read(self._intent).item(), read(self._confidence).item()
            if self._threshold != self._card["threshold"]:  # the graph holds the one it was exported with
                scores = read(self._scores)
                intent = scores.argmax() if confidence >= self._threshold and scores.any() else -1
        return Prediction(self.intents[intent] if intent >= 0 else None, confidence)

    def scores(self, texts: Iterable[Text]) -> np.ndarray:
        batch = as_batch(texts)
        scores = np.empty((len(batch), len(self.intents)), np.float32)
        for index, text in enumerate(batch):
            with self._lock:
                self._run(text)
                scores[index] = self._interpreter.get_tensor(self._scores)
        return scores

    def describe(self) -> dict[str, Any]:
        return self._export.describe() | {"threshold": self.threshold}

    def _run(self, text: Text) -> None:
        limit = self._max_bytes
        self._bytes[:] = to_utf8(self._spell(text, limit))[:limit].ljust(limit, b"\0")
        self._interpreter.set_tensor(self._input, self._tensor)
        self._interpreter.invoke()
