"""An exported `.tflite` as a `Predictor`, run by LiteRT."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np

from bitintent.core.commands import Command, Slot
from bitintent.core.errors import BitintentError
from bitintent.core.explanation import Explanation
from bitintent.core.modelfile import expect
from bitintent.core.predictor import Prediction, Predictor, Text, to_utf8
from bitintent.core.ranking import Ranked
from bitintent.litert.interpreter import open_interpreter
from bitintent.litert.shortening import keep_first_outputs
from bitintent.loading.card import Export
from bitintent.loading.exported_graph import ExportedGraph, Output
from bitintent.text.fold.table import FoldTable
from bitintent.text.ngrams.tokenizers import Tokenizer

_ANSWER_OUTPUTS = 3  # those before `spans`


class TfliteModel(ExportedGraph):
    def __init__(self, export: Export, keeps_tensors: bool = False) -> None:
        super().__init__(export.intents, export.card, export.describe)
        self._max_bytes = export.card["max_bytes"]
        self._export = export
        has_tokenizer = export.card.get("tokenizer", "semhash") != "semhash"
        self._spell = (Tokenizer.restore(export.card, export.tensors()) if has_tokenizer else Tokenizer()).spell
        self.slot_names = export.slot_names()
        # Finding spans takes far longer than finding the intent, so only `find_slots` runs the whole graph.
        flatbuffer = keep_first_outputs(export.flatbuffer, _ANSWER_OUTPUTS) if self.slot_names else export.flatbuffer
        self._interpreter = open_interpreter(flatbuffer, keeps_tensors)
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

    def parse(self, text: Text, /) -> list[Command]:
        """The whole sentence as one command with its slots, or an empty list where `predict` gives no intent.

        A slot's value is its text. Offsets count code points of a str, and bytes of a bytes object.

        >>> (dim,) = model.parse("dim the hall to forty percent")
        >>> {slot.name: slot.value for slot in dim.slots}
        {'room': 'hall', 'level': 'forty percent'}
        """
        answer = self.predict(text)
        if answer.intent is None:
            return []
        slots = self.find_slots(text)
        with self._lock:
            words = self._find_words(text)
        starts = [_offset(text, word.start) for word in words] + [slot.start for slot in slots]
        ends = [_offset(text, word.end) for word in words] + [slot.end for slot in slots]
        return [Command(answer.intent, answer.confidence, min(starts, default=0), max(ends, default=0), slots)]

    def find_slots(self, text: Text, /) -> tuple[Slot, ...]:
        """The slots of a sentence as one command of its top intent, though the model may refuse it."""
        if not self.slot_names:
            return ()
        data = to_utf8(text)
        row = np.frombuffer(data[: self._max_bytes].ljust(self._max_bytes, b"\0"), np.uint8)
        with self._lock:
            spans = self._run_whole(text=row[None])["spans"]
        slots = []
        for number, start, end in spans[spans[:, 0] >= 0].tolist():
            said = data[start:end].decode(errors="replace")
            slots.append(Slot(self.slot_names[number], said, said, _offset(text, start), _offset(text, end)))
        return tuple(slots)

    @cached_property
    def _run_whole(self) -> Any:
        return open_interpreter(self._export.flatbuffer).get_signature_runner()

    @cached_property
    def _find_words(self) -> Any:
        from bitintent.text.words import WordFinder

        if "pages" not in self._export.tensors():
            raise BitintentError("this file is of format 1: to parse, export it again or use the .bit model")
        return WordFinder(FoldTable.restore(self._export.card, self._export.tensors()))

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


def _offset(text: Text, byte: int) -> int:
    """An offset into a text's UTF-8, as one into the text."""
    if isinstance(text, bytes):
        return byte
    return sum(value & 0xC0 != 0x80 for value in to_utf8(text)[:byte])
