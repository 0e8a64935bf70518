"""Where the parser's kernel finds things in its image, and how it writes what it has found."""

from enum import IntEnum

# The image's fields. `image` fills them in.
Field = IntEnum(
    "Field",
    "INTENT_COUNT FOLD GRAMMAR INTENT_USES USES WORDS WORD_ROWS TRIGRAM_ROWS VECTORS WEIGHTS GAINS BIASES EMISSIONS "
    "TRANSITIONS PHRASES LONGEST_PHRASE NUMBER_WORDS DECIMAL_MARK SLOTS RANGES SPELLINGS STAND_INS "
    "TRIGRAM_MASK TRIGRAM_WEIGHTS DISTANCES RECIPROCALS",
    start=0,
)
# A table of keys is an image too. See `keys`.
KeyField = IntEnum("KeyField", "SHIFT STARTS KEYS VALUES", start=0)
KEY_WINDOW = 8  # keys that a search compares at once

# INTENT_USES has two int32 for each intent, and one more at the end: its first place in USES, and its row of VECTORS.
# USES has int32s for each slot of each intent: the slot, the biases of its two tags, and its stand-in's offsets.
USE_SLOT, USE_OPEN, USE_CONTINUE, USE_STAND_IN, USE_STAND_IN_END, USE_SIZE = range(6)
# SLOTS has int32s for each slot: its kind, and the offsets of its part of SPELLINGS.
SLOT_KIND, SLOT_SPELLINGS, SLOT_SPELLINGS_END, SLOT_SIZE = range(4)
# SPELLINGS has int32s for each way to say a listed value: a count of symbols, the value's index among the names or
# IS_NUMBER, the two halves of the number in thousandths, and then the symbols.
SPELLING_LENGTH, SPELLING_NAME, SPELLING_LOW, SPELLING_HIGH, SPELLING_SYMBOLS = range(5)
IS_NUMBER = -1
MAX_STAND_IN = 32  # bytes

# What GRAMMAR says of a word, or of a few in a row, as bits.
JOINS = 1  # and
FOLLOWS = 2  # then, also: it joins commands, and seldom anything else
CONTRASTS = 4  # but
NEGATES = 8  # not
VERB = 16  # it opens a command
OPENS = 32  # it opens a question, a wish or a prohibition
LEARNED = 64  # it opens the model's examples
POLITE = 128  # please, can you: it may come before any of those three
DEPENDS = 256  # the, in: it opens no command
EXCLUDES = 512  # except: the values after it are those that are not meant
MAX_GRAMMAR_PHRASE = 3

# The kernel writes a command as COMMAND_SIZE 32-bit words. The confidence is a float32, and the others are int32.
INTENT, CONFIDENCE, COMMAND_START, COMMAND_END, FIRST_SLOT, SLOT_COUNT, COMMAND_SIZE = range(7)
MAX_COMMANDS = 16
# It writes a slot as four int32 and an int64, which is the index of a name or a number in thousandths.
NAME, FOUND_START, FOUND_END, VALUE_TYPE, VALUE_LOW, VALUE_HIGH, FOUND_SIZE = range(7)
TEXT_VALUE, LISTED_VALUE, NUMBER_VALUE = range(3)
NO_ROOM = -1  # what it gives in place of a count if the caller's buffers are too small

# The machine words that Python's `parse` is bound to. Those named like CPython's functions hold their addresses.
Bound = IntEnum(
    "Bound",
    "CLASSIFY CLASSIFY_SPANS MODEL IMAGE INTENTS SLOT_NAMES VALUE_NAMES FIELD_NAMES COMMAND SLOT TO_UTF8 REPLACE "
    "PyBytes_AsStringAndSize PyErr_Clear PyFloat_FromDouble PyList_New PyList_SetItem PyLong_FromLongLong "
    "PyObject_CallOneArg PyObject_GenericSetAttr PyTuple_GetItem PyTuple_New PyTuple_SetItem PyType_GenericAlloc "
    "PyUnicode_AsUTF8AndSize PyUnicode_DecodeUTF8 Py_DecRef Py_IncRef",
    start=0,
)
Attribute = IntEnum("Attribute", "intent confidence start end slots name text value", start=0)
