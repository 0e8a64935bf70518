"""Runs the parser's kernel on one model, as it is at one moment."""

import ctypes
import struct
from collections.abc import Callable
from ctypes import c_char_p, c_float, c_int32, c_ssize_t, c_void_p, py_object
from threading import local
from typing import Any

from bitintent.core.commands import Command, Slot
from bitintent.core.predictor import Predictor, Text, check_known, to_utf8
from bitintent.jit.builtin import Context, Loaded, make_builtin
from bitintent.jit.loader import entry_points
from bitintent.models.tagger.image import KERNEL, parser_image, value_names
from bitintent.models.tagger.layout import FOUND_SIZE, Attribute, Bound
from bitintent.models.tagger.spec import MAX_WORDS
from bitintent.models.tagger.tagger import Tagger
from bitintent.text.fold.table import FoldTable

_FindSlots = ctypes.CFUNCTYPE(c_ssize_t, c_void_p, c_ssize_t, c_char_p, c_ssize_t, c_void_p)
_ListSlots = ctypes.PYFUNCTYPE(py_object, py_object, c_char_p, c_void_p, c_ssize_t, c_ssize_t)
_Classify = ctypes.CFUNCTYPE(c_int32, c_void_p, c_void_p, c_int32, ctypes.POINTER(c_float), c_void_p)
_REPLACE = ctypes.create_string_buffer(b"replace")  # how a slot's text is decoded


class Parser:
    """Finds commands and slots. It asks `predictor` for intents, through its compiled kernel if `compiled` is given.

    `compiled` is the address of that kernel's `classify_spans`, and the model that it reads.

    Attributes:
        parse: The commands of a sentence.
        image: The tagger and the words that join commands, as the kernel reads them. Exports embed this.
        slot_names: The slots, as the kernel numbers them.
        value_names: The listed values, as the kernel numbers them.
    """

    parse: Callable[[Text], list[Command]]

    def __init__(
        self, predictor: Predictor, fold: FoldTable, tagger: Tagger | None, compiled: tuple[int, Loaded] | None = None
    ) -> None:
        self.intents = predictor.intents
        self.slot_names = tagger.slot_names if tagger else ()
        self.value_names = value_names(tagger.slots) if tagger else ()
        self.image = parser_image(self.intents, fold, tagger)
        self._max_bytes = (tagger.fold if tagger else fold).max_bytes
        self._loaded = Loaded(self.image, ())
        kernel = entry_points(KERNEL)
        self._find_slots = _FindSlots(kernel["find_slots"])
        self._tag = _FindSlots(kernel["tag"])
        self._list_slots = _ListSlots(kernel["list_slots"])

        objects = {
            Bound.INTENTS: self.intents,
            Bound.SLOT_NAMES: self.slot_names,
            Bound.VALUE_NAMES: self.value_names,
            Bound.FIELD_NAMES: tuple(attribute.name for attribute in Attribute),
            Bound.COMMAND: Command,
            Bound.SLOT: Slot,
            Bound.TO_UTF8: to_utf8,
        }
        words = {word: id(value) for word, value in objects.items()}
        words |= {word: _address(getattr(ctypes.pythonapi, word.name)) for word in Bound if word.name.startswith("Py")}
        words |= {Bound.IMAGE: self._loaded.image_address, Bound.REPLACE: ctypes.addressof(_REPLACE)}
        asker = None if compiled else _Asker(predictor)
        if compiled:
            words[Bound.CLASSIFY] = kernel["classify"]
            words[Bound.CLASSIFY_SPANS] = compiled[0]
            words[Bound.MODEL] = compiled[1].image_address
        elif asker:
            words[Bound.CLASSIFY] = _address(asker.function)
        self._context = Context(struct.pack(f"{len(Bound)}P", *(words.get(word, 0) for word in Bound)))
        self._context.owned = [objects, self._loaded, compiled, asker]
        builtin = make_builtin("parse", kernel["parse"], self._context)
        self.parse = asker.guard(builtin) if asker else builtin

    def find_slots(self, text: Text, intent: str) -> tuple[Slot, ...]:
        """The slots of a sentence that is taken as one command of `intent`, though the model may refuse it."""
        check_known([intent], self.intents)
        data = to_utf8(text)[: self._max_bytes]
        found = (c_int32 * (MAX_WORDS * FOUND_SIZE))()
        count = self._find_slots(self._loaded.image_address, self.intents.index(intent), data, len(data), found)
        return self._list_slots(self._context, data, found, count, isinstance(text, bytes))

    def tags(self, text: Text, intent: str) -> list[int]:
        """Each word's tag, as `spec` numbers them, before any number grows or any value is read."""
        check_known([intent], self.intents)
        data = to_utf8(text)[: self._max_bytes]
        tags = (c_int32 * MAX_WORDS)()
        return tags[: self._tag(self._loaded.image_address, self.intents.index(intent), data, len(data), tags)]


class _Asker:
    """Answers the kernel's calls with a predictor that runs in Python. An exception waits until the kernel is done."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self._numbers: dict[str | None, int] = {intent: number for number, intent in enumerate(predictor.intents)}
        self._thread = local()
        self.function = _Classify(self._classify)

    def guard(self, parse: Callable[[Text], list[Command]]) -> Callable[[Text], list[Command]]:
        def guarded(text: Text) -> list[Command]:
            commands = parse(text)
            if error := vars(self._thread).pop("error", None):
                raise error
            return commands

        return guarded

    def _classify(self, _: int, start: int, size: int, confidence: Any, scores: int | None) -> int:
        try:
            text = ctypes.string_at(start, size)
            if scores:
                row = self._predictor.scores([text])[0][: len(self._numbers)].astype("float32")
                ctypes.memmove(scores, row.tobytes(), row.nbytes)
            prediction = self._predictor.predict(text)
            confidence[0] = prediction.confidence
            return self._numbers.get(prediction.intent, -1)
        except BaseException as error:
            self._thread.error = error
            return -1


def _address(function: Any) -> int:
    return ctypes.cast(function, c_void_p).value or 0
