"""An exported `.tflite` as a `Predictor`, run by LiteRT."""

from threading import Lock

import numpy as np

from bitintent.core.modelfile import expect
from bitintent.core.predictor import Prediction, Text, to_utf8
from bitintent.litert.interpreter import open_interpreter
from bitintent.loading.card import Export
from bitintent.loading.exported_graph import ExportedGraph, Output
from bitintent.text.ngrams.tokenizers import Tokenizer


class TfliteModel(ExportedGraph):
    def __init__(self, export: Export) -> None:
        super().__init__(export.intents, export.card, export.describe)
        self._max_bytes = export.card["max_bytes"]
        tensors = export.tensors()
        self._spell = (Tokenizer.restore(export.card, tensors) if tensors else Tokenizer()).spell
        self._interpreter = open_interpreter(export.flatbuffer)
        self._lock = Lock()  # it has one set of tensors
        (text,) = self._interpreter.get_input_details()
        expect(list(text["shape"]) == [1, self._max_bytes], "its input has the wrong size")
        outputs = {output["name"]: output["index"] for output in self._interpreter.get_output_details()}
        self._input = text["index"]
        self._scores = outputs["scores"]
        self._intent = outputs["intent"]
        self._confidence = outputs["confidence"]
        self._bytes = memoryview(bytearray(self._max_bytes))
        self._tensor = np.frombuffer(self._bytes, np.uint8)[None]

    def predict(self, text: Text, /) -> Prediction:
        if not self._is_as_exported:
            return super().predict(text)
        read = self._interpreter.get_tensor  # reading the scores too would cost time
        with self._lock:
            self._invoke(text)
            intent = read(self._intent).item()
            return Prediction(self.intents[intent] if intent >= 0 else None, read(self._confidence).item())

    def _run(self, text: Text) -> Output:
        read = self._interpreter.get_tensor
        with self._lock:
            self._invoke(text)
            return Output(read(self._scores)[0], read(self._intent).item(), read(self._confidence).item())

    def _invoke(self, text: Text) -> None:
        limit = self._max_bytes
        self._bytes[:] = to_utf8(self._spell(text, limit))[:limit].ljust(limit, b"\0")
        self._interpreter.set_tensor(self._input, self._tensor)
        self._interpreter.invoke()
