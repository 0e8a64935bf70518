"""The compiled entry points through which Python calls a kernel. `runner` is the caller.

A Python object is passed as its address. Functions that take `self` run with the GIL held, and return 0
with an exception set if they fail.
"""

from typing import Any

from numba import cfunc
from numba.types import CPointer, float32, float64, int32, intp, uint8, void

from bitintent.jit.builtin import BYTES_DATA_OFFSET, ModelWord, Word
from bitintent.jit.intrinsics import BYTES, OPTIONS, Pointer, at, call, compiled, stack, view

WORDS, INTS, FLOATS = CPointer(intp), CPointer(int32), CPointer(float32)


@compiled
def context_words(self: int) -> Pointer:
    return at(self + BYTES_DATA_OFFSET, intp)


@compiled
def find_utf8(words: Pointer, text: int, span: Pointer) -> bool:
    """Set `span` to the address and size of the UTF-8 inside a str or bytes object, if it has any."""
    size = view(span, 1, intp)
    span[0] = call(words[Word.PyUnicode_AsUTF8AndSize.value], (text, size))
    if span[0] == 0:
        call(words[Word.PyErr_Clear.value], ())
        if int32(call(words[Word.PyBytes_AsStringAndSize.value], (text, span, size))) != 0:
            call(words[Word.PyErr_Clear.value], ())
            return False
    return True


@compiled
def _new_prediction(words: Pointer) -> int:
    """An empty Prediction. Making one may run the garbage collector, and with it other threads."""
    prediction = call(words[Word.PyType_GenericAlloc.value], (words[Word.PREDICTION.value], 0))
    if prediction != 0:
        # A name and a number form no cycle, and a large batch would keep the collector busy.
        call(words[Word.PyObject_GC_UnTrack.value], (prediction,))
    return prediction


@compiled
def _fill_prediction(words: Pointer, prediction: int, model: Pointer, intent: int, confidence: float) -> int:
    """Gives `prediction`, or drops it and gives 0."""
    number = call(words[Word.PyFloat_FromDouble.value], (float64(confidence),))
    if number == 0:
        call(words[Word.Py_DecRef.value], (prediction,))
        return 0
    name = model[ModelWord.NO_INTENT.value + 1 + intent]
    call(words[Word.PyObject_GenericSetAttr.value], (prediction, words[Word.INTENT.value], name))
    call(words[Word.PyObject_GenericSetAttr.value], (prediction, words[Word.CONFIDENCE.value], number))
    call(words[Word.Py_DecRef.value], (number,))
    return prediction


def bind(classify: Any, rank: Any) -> dict[str, Any]:
    """The entry points around a kernel's `classify` and `rank`, which `models/judge_kernel.py` defines."""

    @cfunc(intp(intp, intp), **OPTIONS)
    def predict(self: int, text: int) -> int:
        words = context_words(self)
        span = stack(2, intp)
        copy = 0
        if not find_utf8(words, text, span):
            copy = call(words[Word.PyObject_CallOneArg.value], (words[Word.TO_UTF8.value], text))
            if copy == 0:
                return 0
            find_utf8(words, copy, span)
        prediction = _new_prediction(words)
        if prediction != 0:
            # No other thread runs from here on, so none can switch the model.
            model = at(words[Word.MODEL.value], intp)
            image = at(model[ModelWord.IMAGE.value], uint8)
            intent, confidence = classify(image, at(span[0], uint8), span[1], at(0, float32))
            prediction = _fill_prediction(words, prediction, model, intent, confidence)
        if copy != 0:
            call(words[Word.Py_DecRef.value], (copy,))
        return prediction

    @cfunc(intp(intp, intp, intp, WORDS), **OPTIONS)
    def locate(self: int, texts: int, count: int, spans: Pointer) -> int:
        """Fill in the span of each text of a tuple. Gives 0, with no exception, if one has no UTF-8."""
        words = context_words(self)
        for index in range(count):
            text = call(words[Word.PyTuple_GetItem.value], (texts, index))
            if not find_utf8(words, text, view(spans, 2 * index, intp)):
                return 0
        return 1

    @cfunc(void(BYTES, WORDS, intp, INTS, FLOATS, intp, intp), **OPTIONS)
    def classify_spans(
        image: Pointer, spans: Pointer, count: int, intents: Pointer, confidences: Pointer, scores: int, step: int
    ) -> None:
        """Needs no GIL. Each text's scores go `step` bytes after the last's; both are 0 for no scores."""
        for index in range(count):
            text, size = at(spans[2 * index], uint8), spans[2 * index + 1]
            intents[index], confidences[index] = classify(image, text, size, at(scores + index * step, float32))

    @cfunc(intp(intp, WORDS, intp, INTS, FLOATS), **OPTIONS)
    def list_predictions(self: int, model: Pointer, count: int, intents: Pointer, confidences: Pointer) -> int:
        words = context_words(self)
        predictions = call(words[Word.PyList_New.value], (count,))
        for index in range(count if predictions != 0 else 0):
            prediction = _new_prediction(words)
            if prediction != 0:
                prediction = _fill_prediction(words, prediction, model, intp(intents[index]), confidences[index])
            if prediction == 0:
                call(words[Word.Py_DecRef.value], (predictions,))
                return 0
            call(words[Word.PyList_SetItem.value], (predictions, index, prediction))
        return predictions

    functions = {function.__name__: function for function in (predict, locate, classify_spans, list_predictions)}
    return functions | {"rank": bind_native_rank(rank)}


def bind_native(classify: Any) -> Any:
    """The entry point of a native export, which gives the intent and writes the confidence."""

    @cfunc(int32(BYTES, BYTES, int32, FLOATS, FLOATS), **OPTIONS)
    def native(image: Pointer, text: Pointer, size: int, confidence: Pointer, scores: Pointer) -> int:
        intent, confidence[0] = classify(image, text, intp(size), scores)
        return intent

    return native


def bind_native_rank(rank: Any) -> Any:
    """The entry point that writes at most `top` intents and their confidences, and gives how many.

    `among` is null, or a byte for each intent, which is 0 to leave it out.
    """

    @cfunc(int32(BYTES, BYTES, int32, BYTES, int32, INTS, FLOATS), **OPTIONS)
    def native_rank(
        image: Pointer, text: Pointer, size: int, among: Pointer, top: int, intents: Pointer, confidences: Pointer
    ) -> int:
        return rank(image, text, intp(size), among, intp(top), intents, confidences)

    return native_rank
