"""The compiled entry points through which Python calls a kernel. `runner` is the caller.

A Python object is passed as its address. Functions that take `self` run with the GIL held, and return 0
with an exception set if they fail.
"""

from typing import Any

from numba import cfunc
from numba.types import CPointer, float32, float64, int32, intp, uint8, void

from bitintent.jit.builtin import BYTES_DATA_OFFSET, Slot
from bitintent.jit.intrinsics import BYTES, OPTIONS, Pointer, at, call, compiled, stack, view

WORDS, INTS, FLOATS = CPointer(intp), CPointer(int32), CPointer(float32)


@compiled
def _slots(self: int) -> Pointer:
    return at(self + BYTES_DATA_OFFSET, intp)


@compiled
def _find_utf8(slots: Pointer, text: int, span: Pointer) -> bool:
    """Set `span` to the address and size of the UTF-8 inside a str or bytes object, if it has any."""
    size = view(span, 1, intp)
    span[0] = call(slots[Slot.PyUnicode_AsUTF8AndSize.value], (text, size))
    if span[0] == 0:
        call(slots[Slot.PyErr_Clear.value], ())
        if int32(call(slots[Slot.PyBytes_AsStringAndSize.value], (text, span, size))) != 0:
            call(slots[Slot.PyErr_Clear.value], ())
            return False
    return True


@compiled
def _new_prediction(slots: Pointer, intent: int, confidence: float) -> int:
    number = call(slots[Slot.PyFloat_FromDouble.value], (float64(confidence),))
    if number == 0:
        return 0
    prediction = call(slots[Slot.PyType_GenericAlloc.value], (slots[Slot.PREDICTION.value], 0))
    if prediction != 0:
        name = slots[Slot.NO_INTENT.value + 1 + intent]
        call(slots[Slot.PyObject_GenericSetAttr.value], (prediction, slots[Slot.INTENT.value], name))
        call(slots[Slot.PyObject_GenericSetAttr.value], (prediction, slots[Slot.CONFIDENCE.value], number))
        # A name and a number form no cycle, and a large batch would keep the collector busy.
        call(slots[Slot.PyObject_GC_UnTrack.value], (prediction,))
    call(slots[Slot.Py_DecRef.value], (number,))
    return prediction


def bind(classify: Any) -> dict[str, Any]:
    """The entry points around `classify(image, text, size, scores) -> (intent, confidence)`.

    `scores` is room for a float32 an intent, or a null pointer. An intent of -1 is none.
    """

    @cfunc(intp(intp, intp), **OPTIONS)
    def predict(self: int, text: int) -> int:
        slots, span, copy = _slots(self), stack(2, intp), 0
        if not _find_utf8(slots, text, span):
            copy = call(slots[Slot.PyObject_CallOneArg.value], (slots[Slot.TO_UTF8.value], text))
            if copy == 0:
                return 0
            _find_utf8(slots, copy, span)
        image = at(slots[Slot.IMAGE.value], uint8)
        intent, confidence = classify(image, at(span[0], uint8), span[1], at(0, float32))
        if copy != 0:
            call(slots[Slot.Py_DecRef.value], (copy,))
        return _new_prediction(slots, intent, confidence)

    @cfunc(intp(intp, intp, intp, WORDS), **OPTIONS)
    def locate(self: int, texts: int, count: int, spans: Pointer) -> int:
        """Fill in the span of each text of a tuple. Gives 0, with no exception, if one has no UTF-8."""
        slots = _slots(self)
        for index in range(count):
            text = call(slots[Slot.PyTuple_GetItem.value], (texts, index))
            if not _find_utf8(slots, text, view(spans, 2 * index, intp)):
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

    @cfunc(intp(intp, intp, INTS, FLOATS), **OPTIONS)
    def list_predictions(self: int, count: int, intents: Pointer, confidences: Pointer) -> int:
        slots = _slots(self)
        predictions = call(slots[Slot.PyList_New.value], (count,))
        for index in range(count if predictions != 0 else 0):
            prediction = _new_prediction(slots, intp(intents[index]), confidences[index])
            if prediction == 0:
                call(slots[Slot.Py_DecRef.value], (predictions,))
                return 0
            call(slots[Slot.PyList_SetItem.value], (predictions, index, prediction))
        return predictions

    return {function.__name__: function for function in (predict, locate, classify_spans, list_predictions)}


def bind_native(classify: Any) -> Any:
    """The entry point of a native export, which gives the intent and writes the confidence."""

    @cfunc(int32(BYTES, BYTES, int32, FLOATS, FLOATS), **OPTIONS)
    def native(image: Pointer, text: Pointer, size: int, confidence: Pointer, scores: Pointer) -> int:
        intent, confidence[0] = classify(image, text, intp(size), scores)
        return intent

    return native
