"""Wraps a compiled entry point as a Python builtin, since a call through ctypes outlasts the kernel.

The builtin's `self` is a bytes object of machine words, from which `bindings` reads the model's address,
the Python objects it needs and the addresses of CPython's functions. It relies on CPython's public
functions, and on where a bytes object keeps its data.
"""

import ctypes
import struct
from collections.abc import Callable
from enum import IntEnum
from typing import Any

from bitintent.core.predictor import Prediction, to_utf8

BYTES_DATA_OFFSET = bytes.__basicsize__ - 1
_METH_O = 0x0008


class Slot(IntEnum):
    """The words of `self`. Those named like CPython's functions hold their addresses."""

    IMAGE = 0
    PREDICTION = 1
    INTENT = 2
    CONFIDENCE = 3
    TO_UTF8 = 4
    PyBytes_AsStringAndSize = 5
    PyErr_Clear = 6
    PyFloat_FromDouble = 7
    PyList_New = 8
    PyList_SetItem = 9
    PyObject_CallOneArg = 10
    PyObject_GC_UnTrack = 11
    PyObject_GenericSetAttr = 12
    PyTuple_GetItem = 13
    PyType_GenericAlloc = 14
    PyUnicode_AsUTF8AndSize = 15
    Py_DecRef = 16
    NO_INTENT = 17  # None, followed by each intent's name


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


class Context(bytes):
    """The `self` of a builtin. `owned` keeps alive all that its words point to."""

    owned: list[object]


def make_context(image_address: int, image: object, intents: tuple[str, ...]) -> Context:
    objects = (Prediction, "intent", "confidence", to_utf8)
    functions = [getattr(ctypes.pythonapi, slot.name) for slot in Slot if slot.name.startswith("Py")]
    words = [
        image_address,
        *map(id, objects),
        *(ctypes.cast(function, ctypes.c_void_p).value for function in functions),
        *map(id, (None, *intents)),
    ]
    context = Context(struct.pack(f"{len(words)}P", *words))
    context.owned = [image, objects, intents]
    return context


def make_builtin(name: str, address: int, context: Context) -> Callable[[Any], Any]:
    """A function of one argument, which calls the code at `address` with `context` and that argument."""
    definition = _MethodDefinition(name.encode(), address, _METH_O, None)
    context.owned.append(definition)
    prototype = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    return prototype(("PyCFunction_NewEx", ctypes.pythonapi))(ctypes.byref(definition), context, None)
