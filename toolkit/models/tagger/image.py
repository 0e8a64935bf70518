"""Lays a tagger out as the parser's kernel reads it. A model without slots gets only the words that join commands."""

import ctypes
import re
from array import array
from collections.abc import Iterable, Sequence
from functools import lru_cache

from bitintent.core.predictor import to_utf8
from bitintent.jit.image import build_image
from bitintent.jit.loader import entry_points
from bitintent.models.tagger.grammar import GRAMMAR
from bitintent.models.tagger.keys import ints, key_table
from bitintent.models.tagger.layout import IS_NUMBER, JOINS, LEARNED, Field
from bitintent.models.tagger.spec import (
    DISTANCES,
    FREE,
    KINDS,
    MAX_WORDS,
    MEAN_SHIFT,
    THOUSAND,
    TRIGRAM_WEIGHTS,
)
from bitintent.models.tagger.tagger import IntentSlots, SlotType, Tagger
from bitintent.text.fold.table import FoldTable
from bitintent.text.words import WordFinder, hash_phrase

KERNEL = "bitintent.models.tagger.bindings"
Fields = dict[Field, int | bytes]

_DECIMAL_POINT_LANGUAGES = ("en", "ja", "zh")  # the others write a comma
_NO_LIMITS = (-(1 << 62), 1 << 62)
_NUMBER = re.compile(r"-?\d{1,12}(\.\d{1,3})?", re.ASCII)
_Spell = ctypes.CFUNCTYPE(ctypes.c_ssize_t, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_ssize_t, ctypes.c_void_p)


def parser_image(intents: Sequence[str], fold: FoldTable, tagger: Tagger | None) -> bytes:
    """`fold` is the model's own, and serves where it has no tagger."""
    if tagger is None:
        fields = _intent_fields(intents, {}) | {Field.GRAMMAR: _grammar(fold, (), ())}
        return lay_out(fields | {Field.FOLD: fold.image()})
    tensors = tagger.tensors
    blocks = zip(*(_blocks(tensors[name].data) for name in ("first_weights", "second_weights")), strict=True)
    numbers = key_table(tagger.ints("number_keys"), tensors["number_meanings"].data)
    fields = _intent_fields(intents, tagger.intents) | value_fields(
        tagger.fold, tagger.slots, numbers, tagger.languages
    )
    fields |= {
        Field.GRAMMAR: _grammar(tagger.fold, tagger.languages, tuple(tagger.ints("opener_keys"))),
        Field.WORDS: key_table(tagger.ints("word_keys")),
        Field.WORD_ROWS: tensors["word_rows"].data,
        Field.TRIGRAM_ROWS: tensors["trigram_rows"].data,
        Field.VECTORS: tensors["vectors"].data,
        Field.WEIGHTS: b"".join(first + second for first, second in blocks),
        Field.GAINS: tensors["gains"].data,
        Field.BIASES: tensors["biases"].data,
        Field.EMISSIONS: tensors["emissions"].data,
        Field.TRANSITIONS: tensors["transitions"].data,
        Field.PHRASES: key_table(tagger.ints("phrase_keys"), tensors["phrase_bonuses"].data),
        Field.LONGEST_PHRASE: tagger.longest_phrase,
        Field.TRIGRAM_MASK: tensors["trigram_rows"].shape[0] - 1,
        Field.TRIGRAM_WEIGHTS: ints(TRIGRAM_WEIGHTS),
        Field.DISTANCES: ints(DISTANCES),
        Field.RECIPROCALS: ints([0, *((2 << MEAN_SHIFT) // count for count in range(1, MAX_WORDS + 1))]),
    }
    return lay_out(fields)


def lay_out(fields: Fields) -> bytes:
    """A field that is left out is 0, and the kernel must have no cause to read through it."""
    return build_image(*(fields.get(field, 0) for field in Field))


def value_names(slots: Iterable[SlotType]) -> tuple[str, ...]:
    """The canonical values, in the order in which the kernel numbers them."""
    return tuple(dict.fromkeys(value for slot in slots for value in slot.values.values() if _as_name(slot, value)))


def value_fields(fold: FoldTable, slots: Sequence[SlotType], numbers: bytes, languages: Sequence[str]) -> Fields:
    """All that reading a value takes. `numbers` is the table of number words."""
    names = {name: index for index, name in enumerate(value_names(slots))}
    fold_image = fold.image()
    spell = _Spell(entry_points(KERNEL)["spell"])
    symbols = (ctypes.c_int32 * (fold.max_bytes + 1))()
    about: list[int] = []
    spellings: list[int] = []
    limits = array("q")
    for slot in slots:
        first = len(spellings)
        for said, value in slot.values.items():
            data = to_utf8(said)[: fold.max_bytes]
            length = spell(fold_image, data, len(data), symbols)
            amount = array("q", [0 if _as_name(slot, value) else round(THOUSAND * float(value))])
            name = names[value] if _as_name(slot, value) else IS_NUMBER
            spellings += [length, name, *array("i", amount.tobytes()), *symbols[:length]]
        about += [KINDS.index(slot.kind) | (FREE if slot.is_free else 0), first, len(spellings)]
        limits.extend([round(THOUSAND * end) for end in slot.limits] if slot.limits else _NO_LIMITS)
    return {
        Field.FOLD: fold_image,
        Field.NUMBER_WORDS: numbers,
        Field.DECIMAL_MARK: ord("." if languages[0] in _DECIMAL_POINT_LANGUAGES else ","),
        Field.SLOTS: ints(about),
        Field.RANGES: limits.tobytes(),
        Field.SPELLINGS: ints(spellings),
    }


def is_number(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value))


def _as_name(slot: SlotType, value: str) -> bool:
    """Whether a listed value is given as text. In a slot for numbers, "50" is given as a number."""
    return slot.kind == "text" or not is_number(value)


def _blocks(data: bytes) -> list[bytes]:
    size = len(data) // len(DISTANCES)
    return [data[start : start + size] for start in range(0, len(data), size)]


def _intent_fields(intents: Sequence[str], with_slots: dict[str, IntentSlots]) -> Fields:
    firsts: list[int] = []
    uses: list[tuple[int, ...]] = []
    stand_ins = b""
    for intent in intents:
        own = with_slots.get(intent, IntentSlots(0, ()))
        firsts += [len(uses), own.vector]
        for use in own.uses:
            start = len(stand_ins)
            stand_ins += use.stand_in.encode()
            uses.append((use.slot, use.opening, use.continuing, start, len(stand_ins)))
    return {
        Field.INTENT_COUNT: len(intents),
        Field.INTENT_USES: ints([*firsts, len(uses)]),
        Field.USES: ints([number for use in uses for number in use]),
        Field.STAND_INS: stand_ins,
    }


@lru_cache(maxsize=4)
def _grammar(fold: FoldTable, languages: tuple[str, ...], openers: tuple[int, ...]) -> bytes:
    """The table of what words do in `languages`, or in any. A word does what it does in the first that has it."""
    find = WordFinder(fold)
    bits: dict[int, int] = {}
    for language in languages or GRAMMAR:
        own: dict[int, int] = {}
        for role, phrases in GRAMMAR[language].items():
            for phrase in phrases.split():
                words = find(phrase)
                if not words or words[0].start > 0 or words[-1].end < len(phrase.encode()):
                    continue  # the fold table lacks its script
                if role == JOINS and not languages and phrase in ("e", "en"):
                    continue  # too often something else in another language
                for length in range(1, len(words)):
                    bits.setdefault(hash_phrase(words[:length]), 0)
                own[hash_phrase(words)] = own.get(hash_phrase(words), 0) | role
        bits |= {key: role for key, role in own.items() if not bits.get(key)}
    for key in openers:
        bits[key] = bits.get(key, 0) | LEARNED
    keys = sorted(bits)
    return key_table(keys, ints([bits[key] for key in keys]))
