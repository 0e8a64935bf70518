"""The compiled entry points through which Python parses. `parser` is the caller, and `jit.bindings` the pattern."""

import sys
from typing import Any

import llvmlite.binding as llvm
from numba import cfunc
from numba.types import float32, float64, int32, int64, intp, uint8

from bitintent.jit.bindings import FLOATS, INTS, WORDS
from bitintent.jit.builtin import BYTES_DATA_OFFSET
from bitintent.jit.intrinsics import BYTES, OPTIONS, Pointer, address, at, call, compiled, stack, table, view
from bitintent.models.tagger.instructions import fit_instructions
from bitintent.models.tagger.kernel import find_slots, parse
from bitintent.models.tagger.layout import (
    COMMAND_END,
    COMMAND_SIZE,
    COMMAND_START,
    CONFIDENCE,
    FIRST_SLOT,
    FOUND_END,
    FOUND_SIZE,
    FOUND_START,
    INTENT,
    LISTED_VALUE,
    MAX_COMMANDS,
    NAME,
    NUMBER_VALUE,
    SLOT_COUNT,
    USE_SIZE,
    USE_SLOT,
    VALUE_TYPE,
    Attribute,
    Bound,
    Field,
)
from bitintent.models.tagger.spec import MAX_WORDS, OUTSIDE, THOUSAND
from bitintent.models.tagger.tags_kernel import tag, uses_of
from bitintent.models.tagger.values_kernel import found_amount, read_value, spell
from bitintent.text.words import RECORD
from bitintent.text.words_kernel import find_words


@compiled
def _set(bound: Pointer, target: int, attribute: Attribute, value: int) -> bool:
    """Set an attribute of a frozen object, and let go of `value`. Whether there was a value, which is 0 if not."""
    if value != 0:
        name = call(bound[Bound.PyTuple_GetItem.value], (bound[Bound.FIELD_NAMES.value], intp(attribute.value)))
        call(bound[Bound.PyObject_GenericSetAttr.value], (target, name, value))
        call(bound[Bound.Py_DecRef.value], (value,))
    return value != 0


@compiled
def _item(bound: Pointer, names: Bound, index: int) -> int:
    """A new reference to an item of one of the bound tuples."""
    item = call(bound[Bound.PyTuple_GetItem.value], (bound[names.value], intp(index)))
    call(bound[Bound.Py_IncRef.value], (item,))
    return item


@compiled
def _new_offset(bound: Pointer, text: Pointer, offset: int, is_bytes: bool) -> int:
    count = int64(offset)
    for place in range(0 if is_bytes else offset):
        count -= text[place] & 0xC0 == 0x80
    return call(bound[Bound.PyLong_FromLongLong.value], (count,))


@compiled
def _finished(bound: Pointer, made: int, is_whole: bool) -> int:
    """`made`, or 0 once it is let go of, where memory ran out for one of its parts."""
    if not is_whole:
        call(bound[Bound.Py_DecRef.value], (made,))
    return made if is_whole else 0


@compiled
def _new_slot(bound: Pointer, text: Pointer, found: Pointer, is_bytes: bool) -> int:
    slot = call(bound[Bound.PyType_GenericAlloc.value], (bound[Bound.SLOT.value], 0))
    start, end = intp(found[FOUND_START]), intp(found[FOUND_END])
    said = call(
        bound[Bound.PyUnicode_DecodeUTF8.value], (address(text) + start, end - start, bound[Bound.REPLACE.value])
    )
    if slot == 0 or said == 0:
        call(bound[Bound.Py_DecRef.value], (said,))
        return _finished(bound, slot, False)
    amount = found_amount(found)
    if found[VALUE_TYPE] == LISTED_VALUE:
        value = _item(bound, Bound.VALUE_NAMES, amount)
    elif found[VALUE_TYPE] == NUMBER_VALUE and amount % THOUSAND == 0:
        value = call(bound[Bound.PyLong_FromLongLong.value], (amount // THOUSAND,))
    elif found[VALUE_TYPE] == NUMBER_VALUE:
        value = call(bound[Bound.PyFloat_FromDouble.value], (float64(amount) / THOUSAND,))
    else:
        value = said
        call(bound[Bound.Py_IncRef.value], (said,))
    is_whole = _set(bound, slot, Attribute.text, said) & _set(bound, slot, Attribute.value, value)
    is_whole &= _set(bound, slot, Attribute.name, _item(bound, Bound.SLOT_NAMES, found[NAME]))
    is_whole &= _set(bound, slot, Attribute.start, _new_offset(bound, text, start, is_bytes))
    is_whole &= _set(bound, slot, Attribute.end, _new_offset(bound, text, end, is_bytes))
    return _finished(bound, slot, is_whole)


@compiled
def _new_slots(bound: Pointer, text: Pointer, found: Pointer, count: int, is_bytes: bool) -> int:
    slots = call(bound[Bound.PyTuple_New.value], (count,))
    for index in range(count if slots != 0 else 0):
        slot = _new_slot(bound, text, view(found, index * FOUND_SIZE, int32), is_bytes)
        if slot == 0:
            return _finished(bound, slots, False)
        call(bound[Bound.PyTuple_SetItem.value], (slots, index, slot))
    return slots


@compiled
def _new_command(bound: Pointer, text: Pointer, record: Pointer, found: Pointer, is_bytes: bool) -> int:
    command = call(bound[Bound.PyType_GenericAlloc.value], (bound[Bound.COMMAND.value], 0))
    if command == 0:
        return 0
    confidence = call(bound[Bound.PyFloat_FromDouble.value], (float64(view(record, CONFIDENCE, float32)[0]),))
    own = view(found, record[FIRST_SLOT] * FOUND_SIZE, int32)
    is_whole = _set(bound, command, Attribute.confidence, confidence)
    is_whole &= _set(bound, command, Attribute.intent, _item(bound, Bound.INTENTS, record[INTENT]))
    is_whole &= _set(bound, command, Attribute.start, _new_offset(bound, text, record[COMMAND_START], is_bytes))
    is_whole &= _set(bound, command, Attribute.end, _new_offset(bound, text, record[COMMAND_END], is_bytes))
    is_whole &= _set(bound, command, Attribute.slots, _new_slots(bound, text, own, intp(record[SLOT_COUNT]), is_bytes))
    return _finished(bound, command, is_whole)


def _parse(self: int, given: int) -> int:
    """The builtin: a list of commands for a str or bytes object."""
    bound = at(self + BYTES_DATA_OFFSET, intp)
    span = stack(2, intp)
    size = view(span, 1, intp)
    copy = 0
    is_bytes = False
    span[0] = call(bound[Bound.PyUnicode_AsUTF8AndSize.value], (given, size))
    if span[0] == 0:
        call(bound[Bound.PyErr_Clear.value], ())
        copy = call(bound[Bound.PyObject_CallOneArg.value], (bound[Bound.TO_UTF8.value], given))
        if copy == 0:
            return 0
        is_bytes = copy == given
        call(bound[Bound.PyBytes_AsStringAndSize.value], (copy, span, size))
    text = at(span[0], uint8)
    records = stack(MAX_COMMANDS * COMMAND_SIZE, int32)
    found = stack(MAX_WORDS * FOUND_SIZE, int32)
    classifier = at(bound[Bound.CLASSIFY.value], uint8), view(bound, 0, uint8)
    image = at(bound[Bound.IMAGE.value], uint8)
    count = parse(classifier, image, text, min(size[0], (1 << 31) - 1), records, MAX_COMMANDS, found, MAX_WORDS)

    commands = call(bound[Bound.PyList_New.value], (count,))
    for index in range(count if commands != 0 else 0):
        command = _new_command(bound, text, view(records, index * COMMAND_SIZE, int32), found, is_bytes)
        if command == 0:
            commands = _finished(bound, commands, False)
            break
        call(bound[Bound.PyList_SetItem.value], (commands, index, command))
    call(bound[Bound.Py_DecRef.value], (copy,))
    return commands


def _classify(bound: Pointer, text: Pointer, size: int, confidence: Pointer, scores: Pointer) -> int:
    """What the kernel calls for an intent: the model's `classify_spans`, on one text."""
    span = stack(2, intp)
    span[0], span[1] = address(text), size
    intent = stack(1, int32)
    call(bound[Bound.CLASSIFY_SPANS.value], (bound[Bound.MODEL.value], span, 1, intent, confidence, address(scores), 0))
    return intent[0]


def _find_slots(image: Pointer, intent: int, text: Pointer, size: int, found: Pointer) -> int:
    """The slots of a text that is taken whole, as a command of `intent`. `found` has room for MAX_WORDS."""
    words = stack((MAX_WORDS + 1) * RECORD, int32)
    trigrams = stack(size + 2, int32)
    count = find_words(table(image, Field.FOLD, uint8), text, size, words, MAX_WORDS, trigrams)
    return find_slots(image, intent, text, words, count, trigrams, found, MAX_WORDS)


def _tag(image: Pointer, intent: int, text: Pointer, size: int, tags: Pointer) -> int:
    """Write the tag of each of a text's words, with slots numbered as in the model, and give the count of words."""
    words = stack((MAX_WORDS + 1) * RECORD, int32)
    trigrams = stack(size + 2, int32)
    count = find_words(table(image, Field.FOLD, uint8), text, size, words, MAX_WORDS, trigrams)
    uses, use_count = uses_of(image, intent)
    own = stack(count, uint8)
    if use_count > 0 and count > 0:
        tag(image, intent, text, words, count, trigrams, own)
    for word in range(count):
        number = intp(own[word]) - 1 if use_count > 0 else -1
        tags[word] = 1 + 2 * uses[(number >> 1) * USE_SIZE + USE_SLOT] + (number & 1) if number >= 0 else OUTSIDE
    return count


def _list_slots(self: int, text: Pointer, found: Pointer, count: int, is_bytes: int) -> int:
    return _new_slots(at(self + BYTES_DATA_OFFSET, intp), text, found, count, is_bytes != 0)


def _read_value(image: Pointer, slot: int, text: Pointer, size: int, found: Pointer) -> int:
    """Read a whole text as a value of `slot`. Gives how many records it wrote, which is 0 for a text with no words."""
    words = stack((MAX_WORDS + 1) * RECORD, int32)
    count = find_words(table(image, Field.FOLD, uint8), text, size, words, MAX_WORDS, stack(size + 2, int32))
    if count > 0:
        read_value(image, slot, text, words, count, found)
    return min(count, 1)


def _spell(fold: Pointer, text: Pointer, size: int, symbols: Pointer) -> int:
    return spell(fold, text, size, symbols)


class _ForThisCpu:
    """An entry point as `jit.compiler` takes one, with the instructions of the CPU that will run it."""

    def __init__(self, function: Any, signature: Any) -> None:
        self._function = cfunc(signature, **OPTIONS)(function)
        self.native_name = self._function.native_name

    def inspect_llvm(self) -> str:
        features = sys.argv[-1]  # the compiler's last argument
        return fit_instructions(self._function.inspect_llvm(), llvm.get_process_triple(), features)


def entry_points() -> dict[str, Any]:
    signatures = {
        _parse: intp(intp, intp),
        _classify: int32(WORDS, BYTES, int32, FLOATS, FLOATS),
        _find_slots: intp(BYTES, intp, BYTES, intp, INTS),
        _tag: intp(BYTES, intp, BYTES, intp, INTS),
        _read_value: intp(BYTES, intp, BYTES, intp, INTS),
        _list_slots: intp(intp, BYTES, INTS, intp, intp),
        _spell: intp(BYTES, BYTES, intp, INTS),
    }
    return {function.__name__[1:]: _ForThisCpu(function, signature) for function, signature in signatures.items()}
