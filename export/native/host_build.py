"""Runs a native export's code before it is written: the same module, compiled for this CPU."""

import ctypes
import struct
from collections.abc import Iterable
from ctypes import c_char_p, c_float, c_int32, c_size_t, c_void_p
from functools import partial
from itertools import count, takewhile
from typing import Any

import numpy as np

from bitintent.core.commands import Command, Slot
from bitintent.core.predictor import Prediction, Predictor, Text, as_batch, to_utf8
from bitintent.core.ranking import Ranked, collect_ranking
from bitintent.export.native.interface import ENTRIES, public_names
from bitintent.export.native.objects import build_module
from bitintent.export.native.targets import Target
from bitintent.jit.loader import Code, install
from bitintent.jit.optimizing import host_machine
from bitintent.models.kernel_model import KernelModel
from bitintent.models.tagger.layout import LISTED_VALUE, MAX_COMMANDS, NUMBER_VALUE
from bitintent.models.tagger.spec import MAX_WORDS, THOUSAND

# As `header.h.in` declares them.
_Classify = ctypes.CFUNCTYPE(c_int32, c_char_p, c_size_t, c_void_p, c_void_p)
_Rank = ctypes.CFUNCTYPE(c_int32, c_char_p, c_size_t, c_char_p, c_int32, c_void_p, c_void_p)
_Parse = ctypes.CFUNCTYPE(c_int32, c_char_p, c_size_t, c_void_p, c_int32, c_void_p, c_int32)
_StringTable = ctypes.CFUNCTYPE(c_char_p, c_int32)
_COMMAND = struct.Struct("if4i")
_SLOT = struct.Struct("4iq")


class HostBuild(Predictor):
    """`model` behind its C interface, with the kernels as they are written for a `family` of CPUs."""

    def __init__(self, model: KernelModel, family: str) -> None:
        machine = host_machine(jit=True)
        module = build_module(model, "model", Target(machine.triple, family, ()), ENTRIES, machine)
        functions = install(Code(public_names("model", ENTRIES), False, machine.emit_object(module)))
        self._classify = _Classify(functions["model_classify"])
        self._rank = _Rank(functions["model_rank"])
        self._parse = _Parse(functions["model_parse"])
        self.intents = _strings(functions["model_name"])
        self._slot_names = _strings(functions["model_slot_name"])
        self._value_names = _strings(functions["model_value_name"])

    def predict(self, text: Text, /) -> Prediction:
        data = to_utf8(text)
        confidence = c_float()
        intent = self._classify(data, len(data), ctypes.byref(confidence), None)
        return Prediction(self.intents[intent] if intent >= 0 else None, confidence.value)

    def scores(self, texts: Iterable[Text]) -> np.ndarray:
        batch = as_batch(texts)
        scores = np.empty((len(batch), len(self.intents)), np.float32)
        for data, row in zip(map(to_utf8, batch), scores, strict=True):
            self._classify(data, len(data), None, row.ctypes.data)
        return scores

    def rank(self, text: Text, /, top: int = 3, among: Iterable[str] | None = None) -> list[Ranked]:
        data = to_utf8(text)
        return collect_ranking(partial(self._rank, data, len(data)), self.intents, top, among)

    def parse(self, text: Text, /) -> list[Command]:
        """Offsets count bytes, as they do in C."""
        data = to_utf8(text)
        records = ctypes.create_string_buffer(MAX_COMMANDS * _COMMAND.size)
        slots = ctypes.create_string_buffer(MAX_WORDS * _SLOT.size)
        commands = []
        for index in range(self._parse(data, len(data), records, MAX_COMMANDS, slots, MAX_WORDS)):
            intent, confidence, start, end, first, length = _COMMAND.unpack_from(records, index * _COMMAND.size)
            own = [_SLOT.unpack_from(slots, place * _SLOT.size) for place in range(first, first + length)]
            found = tuple(self._slot(data, *record) for record in own)
            commands.append(Command(self.intents[intent], confidence, start, end, found))
        return commands

    def describe(self) -> dict[str, Any]:
        return {"intents": self.intents}

    def _slot(self, data: bytes, name: int, start: int, end: int, kind: int, number: int) -> Slot:
        text = data[start:end].decode(errors="replace")
        value: str | int | float = text
        if kind == LISTED_VALUE:
            value = self._value_names[number]
        elif kind == NUMBER_VALUE:
            value = number / THOUSAND if number % THOUSAND else number // THOUSAND
        return Slot(self._slot_names[name], text, value, start, end)


def _strings(address: int) -> tuple[str, ...]:
    """All that a library's table of strings holds."""
    found = takewhile(lambda string: string is not None, map(_StringTable(address), count()))
    return tuple(string.decode() for string in found)
