"""Runs a native export's code before it is written: the same module, compiled for this CPU."""

import ctypes
from collections.abc import Iterable
from ctypes import c_char_p, c_float, c_int32, c_size_t, c_void_p
from itertools import count, takewhile
from typing import Any

import numpy as np

from bitintent.core.predictor import Prediction, Predictor, Text, as_batch, to_utf8
from bitintent.export.native.interface import public_names
from bitintent.export.native.objects import build_module
from bitintent.export.native.targets import Target
from bitintent.jit.loader import Code, install
from bitintent.jit.optimizing import host_machine
from bitintent.models.kernel_model import KernelModel

_Classify = ctypes.CFUNCTYPE(c_int32, c_char_p, c_size_t, c_void_p, c_void_p)
_StringTable = ctypes.CFUNCTYPE(c_char_p, c_int32)


class HostBuild(Predictor):
    """`model` behind its C interface, with the kernel as it is written for a `family` of CPUs."""

    def __init__(self, model: KernelModel, family: str) -> None:
        machine = host_machine(jit=True)
        module = build_module(model, "model", Target(machine.triple, family, ()), machine)
        functions = install(Code(public_names(model, "model"), False, machine.emit_object(module)))
        self._classify = _Classify(functions["model_classify"])
        self.intents = _strings(functions["model_name"])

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

    def describe(self) -> dict[str, Any]:
        return {"intents": self.intents}


def _strings(address: int) -> tuple[str, ...]:
    """All that a library's table of strings holds."""
    found = takewhile(lambda string: string is not None, map(_StringTable(address), count()))
    return tuple(string.decode() for string in found)
