"""Runs a compiled kernel on one model: a sentence at a time, or a batch on all cores."""

import ctypes
import mmap
from collections.abc import Callable, Iterable
from ctypes import c_ssize_t, c_void_p, py_object
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

from bitintent.core.cores import usable_cores
from bitintent.core.predictor import Prediction, Text, as_batch, to_utf8
from bitintent.jit.builtin import make_builtin, make_context
from bitintent.jit.loader import address_of, entry_points

if TYPE_CHECKING:
    import numpy as np

T = TypeVar("T")

_CHUNK = 1024  # sentences a call: long enough to hide the call, short enough to share out and interrupt
_FEW = 256  # below this, a batch's buffers cost more than they save

# PYFUNCTYPE keeps the GIL and CFUNCTYPE releases it.
_Locate = ctypes.PYFUNCTYPE(c_ssize_t, py_object, py_object, c_ssize_t, c_void_p)
_ClassifySpans = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_ssize_t, c_void_p, c_void_p, c_void_p, c_ssize_t)
_ListPredictions = ctypes.PYFUNCTYPE(py_object, py_object, c_ssize_t, c_void_p, c_void_p)


class Runner:
    """`image` is the model as the kernel in `module` reads it. The kernel trusts it, and never writes it."""

    def __init__(self, module: str, image: bytes, intents: tuple[str, ...]) -> None:
        self.entry_points = entry_points(module)
        self.image = mmap.mmap(-1, len(image), access=mmap.ACCESS_COPY)  # page-aligned, for vector loads
        self.image.write(image)
        self.image_address = address_of(self.image)
        self._columns = len(intents)
        self._context = make_context(self.image_address, self.image, intents)
        self.predict = make_builtin("predict", self.entry_points["predict"], self._context)
        self._locate = _Locate(self.entry_points["locate"])
        self._classify_spans = _ClassifySpans(self.entry_points["classify_spans"])
        self._list_predictions = _ListPredictions(self.entry_points["list_predictions"])

    def predict_many(self, texts: Iterable[Text]) -> list[Prediction]:
        batch = as_batch(texts)
        if len(batch) < _FEW:
            return list(map(self.predict, batch))

        def predict_chunk(start: int) -> list[Prediction]:
            chunk = batch[start : start + _CHUNK]
            return self._list_predictions(self._context, len(chunk), *self._classify(chunk, 0, 0))

        return list(chain.from_iterable(_each_chunk(predict_chunk, len(batch))))

    def scores(self, texts: Iterable[Text]) -> "np.ndarray":
        import numpy as np

        batch = as_batch(texts)
        scores = np.empty((len(batch), self._columns), np.float32)
        first, step = scores.ctypes.data, scores.strides[0]
        _each_chunk(lambda start: self._classify(batch[start : start + _CHUNK], first + start * step, step), len(batch))
        return scores

    def _classify(self, chunk: tuple[Text, ...], scores: int, step: int) -> tuple[Any, Any]:
        count = len(chunk)
        spans = (c_ssize_t * (2 * _CHUNK))()
        intents, confidences = (ctypes.c_int32 * _CHUNK)(), (ctypes.c_float * _CHUNK)()
        if not self._locate(self._context, chunk, count, spans):
            chunk = tuple(map(to_utf8, chunk))
            self._locate(self._context, chunk, count, spans)
        self._classify_spans(self.image_address, spans, count, intents, confidences, scores, step)
        return intents, confidences


def _each_chunk(job: Callable[[int], T], count: int) -> list[T]:
    """`job(start)` for each chunk of `count` items, in order."""
    starts = range(0, count, _CHUNK)
    threads = min(usable_cores(), len(starts) // 2) if len(starts) > 3 else 1
    if threads == 1:
        return list(map(job, starts))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(job, starts))
