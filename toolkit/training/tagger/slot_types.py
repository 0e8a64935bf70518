"""Works out from a task's examples what each slot holds, and which value may stand in for its others."""

import ctypes
from collections import Counter
from collections.abc import Iterable, Sequence

from bitintent.core.predictor import to_utf8
from bitintent.data.dataset import Dataset
from bitintent.jit.builtin import Loaded
from bitintent.jit.loader import entry_points
from bitintent.models.tagger.image import KERNEL, is_number, lay_out, value_fields
from bitintent.models.tagger.keys import ints, key_table
from bitintent.models.tagger.layout import FOUND_SIZE, MAX_STAND_IN, NUMBER_VALUE, VALUE_LOW, VALUE_TYPE
from bitintent.models.tagger.spec import THOUSAND
from bitintent.models.tagger.tagger import SlotType
from bitintent.text.fold.table import FoldTable
from bitintent.training.tagger.number_words import Meaning

_NUMERIC_KINDS = ("number", "duration")
_NUMERIC_SHARE = 0.6  # of a slot's examples that must be numbers, or durations, for it to hold those
# A slot is free if it has this many different values, and this share of its examples have a value of their own.
_FREE_VALUES, _FREE_SHARE = 5, 0.5
_MANY_VALUES = 50  # or if it has this many, however often they come
_LARGEST = 10**12
_ReadValue = ctypes.CFUNCTYPE(
    ctypes.c_ssize_t, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_char_p, ctypes.c_ssize_t, ctypes.c_void_p
)


class NumberReader:
    """Reads numbers and durations with the kernel, before there is a tagger."""

    def __init__(self, fold: FoldTable, numbers: dict[int, Meaning], languages: Sequence[str]) -> None:
        slots = [SlotType(kind, kind, False, None, {}) for kind in _NUMERIC_KINDS]
        table = key_table(list(numbers), ints([part for meaning in numbers.values() for part in meaning]))
        self._loaded = Loaded(lay_out(value_fields(fold, slots, table, languages)), ())
        self._max_bytes = fold.max_bytes
        self._read = _ReadValue(entry_points(KERNEL)["read_value"])
        self._found = (ctypes.c_int32 * FOUND_SIZE)()

    def read(self, text: str) -> tuple[str, float] | None:
        """The kind of slot that `text` fits and its number, or None if it is neither a number nor a duration."""
        data = to_utf8(text)[: self._max_bytes]
        for slot, kind in enumerate(_NUMERIC_KINDS):
            has_words = self._read(self._loaded.image_address, slot, data, len(data), self._found)
            if has_words and self._found[VALUE_TYPE] == NUMBER_VALUE:
                return kind, ctypes.c_int64.from_buffer(self._found, 4 * VALUE_LOW).value / THOUSAND
        return None


def describe_slots(
    said: dict[str, list[str]], dataset: Dataset, fold: FoldTable, numbers: dict[int, Meaning], languages: Sequence[str]
) -> tuple[SlotType, ...]:
    """`said` has for each slot the text of every span that marks it."""
    reader = NumberReader(fold, numbers, languages)
    slots = []
    for name, texts in said.items():
        values = with_canonical_forms(dataset.values.get(name, {}))
        limits = dataset.ranges.get(name)
        kind = _kind(Counter(texts), values, reader)
        if limits:
            kind = "number" if kind == "text" else kind
            limits = max(float(limits[0]), -_LARGEST), min(float(limits[1]), _LARGEST)
        counts = Counter(text.casefold() for text in texts)
        lone = sum(count == 1 for count in counts.values())
        is_varied = len(counts) >= _MANY_VALUES or (len(counts) >= _FREE_VALUES and lone >= _FREE_SHARE * len(texts))
        slots.append(SlotType(name, kind, kind == "text" and is_varied and not values, limits, values))
    return tuple(slots)


def with_canonical_forms(values: dict[str, str]) -> dict[str, str]:
    """A canonical value is also a way to say itself."""
    ordered = dict(sorted(values.items()))
    return ordered | {value: value for value in ordered.values() if value not in ordered and not is_number(value)}


def _kind(counts: Counter[str], values: dict[str, str], reader: NumberReader) -> str:
    if any(text[:1] == "0" and text[1:2].isdigit() for text in counts):  # a code, whose zeros matter
        return "text"
    kinds: Counter[str] = Counter()
    for text, count in counts.items():
        kind = (reader.read(text) or ("text", 0))[0]
        if text in values and kind != "duration":
            kind = "number" if is_number(values[text]) else kind if values[text] == text else "text"
        kinds[kind] += count
    kind = "duration" if kinds["duration"] > kinds["number"] else "number"
    return kind if kinds[kind] >= _NUMERIC_SHARE * counts.total() else "text"


def choose_stand_in(texts: Iterable[str]) -> str:
    """The commonest of a slot's values that is short enough, or "" if none is. Of equals, the shortest."""
    counts = Counter(to_utf8(text.lower()) for text in texts)
    fitting = [text for text in counts if len(text) <= MAX_STAND_IN]
    return min(fitting, key=lambda text: (-counts[text], len(text), text), default=b"").decode()
