"""Runs a native export's code before it is written: the same module, compiled for this CPU."""

import ctypes
from collections.abc import Iterable
from ctypes import c_char_p, c_float, c_int32, c_size_t, c_void_p
from itertools import count, takewhile
from typing import Any

import numpy as np

from bitintent.core.predictor import Prediction, Predictor, Text, as_batch, to_utf8
from bitintent.export.native.objects import build_module
from bitintent.export.native.targets import Target
from bitintent.jit.loader import Code, install
from bitintent.jit.optimizing import host_machine
from bitintent.models.kernel_model import KernelModel


class HostBuild(Predictor):
    def __init__(self, model: KernelModel, target: Target) -> None:
        machine, names = host_machine(jit=True), ["model_classify", "model_name"]
        module = build_module(model, "model", target._replace(faster=()), machine)
        classify, name = install(Code(names, False, machine.emit_object(module))).values()
        self._classify = ctypes.CFUNCTYPE(c_int32, c_char_p, c_size_t, c_void_p, c_void_p)(classify)
        self.intents = tuple(
            map(bytes.decode, takewhile(bool, map(ctypes.CFUNCTYPE(c_char_p, c_int32)(name), count())))
        )

    def predict(self, text: Text, /) -> Prediction:
        data, confidence = to_utf8(text), c_float()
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
