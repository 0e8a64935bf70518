"""Runs a compiled kernel on one model: a sentence at a time, or a batch on all cores."""

import ctypes
from collections.abc import Callable, Iterable
from ctypes import c_char_p, c_int32, c_ssize_t, c_void_p, py_object
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

from bitintent.core.cores import usable_cores
from bitintent.core.predictor import Prediction, Text, as_batch, to_utf8
from bitintent.core.ranking import Ranked, collect_ranking
from bitintent.jit.builtin import Loaded, make_builtin, make_context
from bitintent.jit.loader import entry_points

if TYPE_CHECKING:
    import numpy as np

T = TypeVar("T")

_CHUNK = 1024  # sentences a call: long enough to hide the call, short enough to share out and interrupt
_MOST_BYTES = 1 << 20  # more than any model reads
_FEW = 256  # below this, a batch's buffers cost more than they save

# PYFUNCTYPE keeps the GIL and CFUNCTYPE releases it.
_Locate = ctypes.PYFUNCTYPE(c_ssize_t, py_object, py_object, c_ssize_t, c_void_p)
_ClassifySpans = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_ssize_t, c_void_p, c_void_p, c_void_p, c_ssize_t)
_ListPredictions = ctypes.PYFUNCTYPE(py_object, py_object, c_void_p, c_ssize_t, c_void_p, c_void_p)
_Rank = ctypes.CFUNCTYPE(c_int32, c_void_p, c_char_p, c_int32, c_char_p, c_int32, c_void_p, c_void_p)


class Runner:
    """`image` is the model as the kernel in `module` reads it. The kernel trusts it, and never writes it.

    `predict` stands for the method of that name on `owner`.
    """

    def __init__(self, module: str, image: bytes, intents: tuple[str, ...], owner: object) -> None:
        self.entry_points = entry_points(module)
        self._context = make_context(Loaded(image, intents), owner)
        self.predict = make_builtin("predict", self.entry_points["predict"], self._context)
        self._locate = _Locate(self.entry_points["locate"])
        self._classify_spans = _ClassifySpans(self.entry_points["classify_spans"])
        self._list_predictions = _ListPredictions(self.entry_points["list_predictions"])
        self._rank = _Rank(self.entry_points["rank"])

    @property
    def loaded(self) -> Loaded:
        """The model that answers now. Hold on to it for as long as its addresses are in use."""
        return self._context.loaded

    def load(self, image: bytes, intents: tuple[str, ...]) -> None:
        """Answer with another model from now on, also through a `predict` that a caller has kept."""
        self._context.switch(Loaded(image, intents))

    def predict_many(self, texts: Iterable[Text]) -> list[Prediction]:
        batch = as_batch(texts)
        if len(batch) < _FEW:
            return list(map(self.predict, batch))
        loaded = self.loaded

        def predict_chunk(start: int) -> list[Prediction]:
            chunk = batch[start : start + _CHUNK]
            intents, confidences = self._classify(loaded, chunk, 0, 0)
            return self._list_predictions(self._context, loaded.words, len(chunk), intents, confidences)

        return list(chain.from_iterable(_each_chunk(predict_chunk, len(batch))))

    def rank(self, text: Text, top: int, among: Iterable[str] | None) -> list[Ranked]:
        loaded = self.loaded
        data = to_utf8(text)[:_MOST_BYTES]
        return collect_ranking(partial(self._rank, loaded.image_address, data, len(data)), loaded.intents, top, among)

    def scores(self, texts: Iterable[Text]) -> "np.ndarray":
        import numpy as np

        batch = as_batch(texts)
        loaded = self.loaded
        scores = np.empty((len(batch), len(loaded.intents)), np.float32)
        step = scores.strides[0]

        def score_chunk(start: int) -> None:
            self._classify(loaded, batch[start : start + _CHUNK], scores.ctypes.data + start * step, step)

        _each_chunk(score_chunk, len(batch))
        return scores

    def _classify(self, loaded: Loaded, chunk: tuple[Text, ...], scores: int, step: int) -> tuple[Any, Any]:
        """The chunk's intents and confidences. Its scores go to the address `scores`, unless that is 0."""
        count = len(chunk)
        spans = (c_ssize_t * (2 * _CHUNK))()
        intents = (ctypes.c_int32 * _CHUNK)()
        confidences = (ctypes.c_float * _CHUNK)()
        if not self._locate(self._context, chunk, count, spans):
            chunk = tuple(map(to_utf8, chunk))
            self._locate(self._context, chunk, count, spans)
        self._classify_spans(loaded.image_address, spans, count, intents, confidences, scores, step)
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
