"""Wraps a compiled entry point as a Python builtin, since a call through ctypes outlasts the kernel.

The builtin's `self` is a bytes object of machine words, from which `bindings` reads the model's address,
the Python objects it needs and the addresses of CPython's functions. It relies on CPython's public
functions, and on where a bytes object keeps its data.
"""

import ctypes
import mmap
import struct
from collections.abc import Callable
from enum import IntEnum
from typing import Any

from bitintent.core.predictor import Prediction, to_utf8
from bitintent.jit.loader import address_of

BYTES_DATA_OFFSET = bytes.__basicsize__ - 1
_METH_O = 0x0008


class Word(IntEnum):
    """The words of `self`. Those named like CPython's functions hold their addresses."""

    MODEL = 0  # the address of a `Loaded` model's words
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


class ModelWord(IntEnum):
    """The words of a `Loaded` model."""

    IMAGE = 0
    NO_INTENT = 1  # None, followed by each intent's name


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


class Loaded:
    """A model's image and its intents' names, at addresses that stay valid for as long as this object lives."""

    def __init__(self, image: bytes, intents: tuple[str, ...]) -> None:
        self.intents = intents
        self._memory = mmap.mmap(-1, len(image), access=mmap.ACCESS_COPY)  # page-aligned, for vector loads
        self._memory.write(image)
        self.image_address = address_of(self._memory)
        self.words = (ctypes.c_void_p * (len(intents) + 2))(self.image_address, *map(id, (None, *intents)))


class Context(bytes):
    """The `self` of a builtin. Its attributes keep alive all that its words point to."""

    owned: list[object]
    owner: object  # whose method the builtin stands for
    loaded: Loaded

    def switch(self, loaded: Loaded) -> None:
        """Answer with `loaded` from the next call on. That is one store, so no call sees half of it."""
        word = ctypes.c_void_p.from_address(id(self) + BYTES_DATA_OFFSET)  # Word.MODEL
        word.value = ctypes.addressof(loaded.words)
        self.loaded = loaded

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        """A builtin is pickled as an attribute of its `self`, so the owner goes in this object's place."""
        return _itself, (self.owner,)


def _itself(owner: object) -> object:
    return owner


def make_context(loaded: Loaded, owner: object) -> Context:
    objects = (Prediction, "intent", "confidence", to_utf8)
    functions = [getattr(ctypes.pythonapi, word.name) for word in Word if word.name.startswith("Py")]
    words = [0, *map(id, objects), *(ctypes.cast(function, ctypes.c_void_p).value for function in functions)]
    context = Context(struct.pack(f"{len(words)}P", *words))
    context.owned = [objects]
    context.owner = owner
    context.switch(loaded)
    return context


def make_builtin(name: str, address: int, context: Any) -> Callable[[Any], Any]:
    """A function of one argument, which calls the code at `address` with `context` and that argument."""
    definition = _MethodDefinition(name.encode(), address, _METH_O, None)
    context.owned.append(definition)
    prototype = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    return prototype(("PyCFunction_NewEx", ctypes.pythonapi))(ctypes.byref(definition), context, None)
