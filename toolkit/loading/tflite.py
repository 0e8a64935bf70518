"""An exported `.tflite` as a `Predictor`, run by LiteRT."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from threading import Lock

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.explanation import Explanation
from bitintent.core.modelfile import expect
from bitintent.core.predictor import Prediction, Predictor, Text, to_utf8
from bitintent.core.ranking import Ranked
from bitintent.litert.interpreter import open_interpreter
from bitintent.loading.card import Export
from bitintent.loading.exported_graph import ExportedGraph, Output
from bitintent.text.ngrams.tokenizers import Tokenizer


class TfliteModel(ExportedGraph):
    def __init__(self, export: Export, keeps_tensors: bool = False) -> None:
        super().__init__(export.intents, export.card, export.describe)
        self._max_bytes = export.card["max_bytes"]
        self._export = export
        has_tokenizer = export.card.get("tokenizer", "semhash") != "semhash"
        self._spell = (Tokenizer.restore(export.card, export.tensors()) if has_tokenizer else Tokenizer()).spell
        self._interpreter = open_interpreter(export.flatbuffer, keeps_tensors)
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

    def rank(self, text: Text, /, top: int = 3, among: Iterable[str] | None = None) -> list[Ranked]:
        return self._ranker.rank(text, top, among)

    def explain(self, text: Text, /) -> Explanation:
        ranker = copy(self._ranker)
        ranker.threshold = self.threshold
        ranker.thresholds = self.thresholds
        return ranker.explain(text)

    @cached_property
    def _ranker(self) -> Predictor:
        """The graph's scores, with the kernel's judge, since the graph judges only the top intent."""
        from bitintent.loading.tflite_ranking import Ranker

        if "pages" not in self._export.tensors():
            raise BitintentError("this file is of format 1: to rank or explain, export it again or use the .bit model")
        graph = TfliteModel(self._export, keeps_tensors=True)
        return Ranker(self._export, graph._run, graph._inside, self._spell)

    def _inside(self, text: Text, name: str) -> np.ndarray | None:
        """The tensor called `name`, if there is one, after a run on `text`. The model must keep its tensors."""
        if name not in self._names:
            return None
        with self._lock:
            self._invoke(text)
            return self._interpreter.get_tensor(self._names[name])

    @cached_property
    def _names(self) -> dict[str, int]:
        return {details["name"]: details["index"] for details in self._interpreter.get_tensor_details()}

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
