"""A trained slot tagger, as a model holds and stores it. docs/slots.md describes its tensors."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from bitintent.core.encoder import Layer, Parts
from bitintent.core.modelfile import Tensor, expect
from bitintent.core.predictor import is_intent_name
from bitintent.models.tagger.grammar import GRAMMAR
from bitintent.models.tagger.layout import MAX_STAND_IN
from bitintent.models.tagger.spec import (
    CLASSES,
    DISTANCES,
    HIDDEN,
    KINDS,
    MAX_INTENT_SLOTS,
    MAX_PHRASE,
    MAX_SLOTS,
    TAPS,
    TRANSITIONS,
    WIDTH,
)
from bitintent.text.fold.table import FoldTable

KEY = "tagger"  # of its settings in a model file, and the prefix of its tensors' names
_BLOCKS = len(DISTANCES)
_MAX_SCORE = 1 << 20  # so that no path's score overflows an int32
_MAX_NUMBER = 10**12
# Each tensor's type and shape. A name stands for a size that is the same wherever it appears.
_SHAPES: dict[str, tuple[Any, ...]] = {
    "word_keys": ("int32", "words"),  # rising hashes
    "word_rows": ("uint8", "words", WIDTH // 8),
    "trigram_rows": ("uint8", "trigrams", WIDTH // 8),
    "vectors": ("int8", "vectors", WIDTH),  # zeros, the classes' of words, and the intents'
    "first_weights": ("uint8", _BLOCKS, TAPS * WIDTH // 8, HIDDEN),
    "second_weights": ("uint8", _BLOCKS, HIDDEN // 8, WIDTH),
    "gains": ("int32", _BLOCKS, HIDDEN + WIDTH),
    "biases": ("int32", _BLOCKS, HIDDEN + WIDTH),
    "emissions": ("int8", "slots", 2, WIDTH),
    "transitions": ("int32", "slots", TRANSITIONS),
    "phrase_keys": ("int32", "phrases"),
    "phrase_bonuses": ("uint8", "phrases", 2),  # a slot and its bonus
    "number_keys": ("int32", "numbers"),
    "number_meanings": ("int32", "numbers", 2),  # a role and an amount
    "opener_keys": ("int32", "openers"),
}
_BIT_TENSORS = ("word_rows", "trigram_rows", "first_weights", "second_weights")


class SlotType(NamedTuple):
    """What is known of one slot."""

    name: str
    kind: str  # one of KINDS
    is_free: bool  # whether its examples seldom repeat a value, as with song titles
    limits: tuple[float, float] | None  # of a number
    values: dict[str, str]  # the canonical value of each way to say one


class Use(NamedTuple):
    """One slot of one intent."""

    slot: int
    opening: int  # the biases of its two tags
    continuing: int
    stand_in: str  # the commonest value in the intent's examples


class IntentSlots(NamedTuple):
    vector: int  # its row of the tensor `vectors`
    uses: tuple[Use, ...]


@dataclass(frozen=True)
class Tagger:
    """The kernel checks no bounds, so all that it relies on is checked here."""

    fold: FoldTable
    tensors: dict[str, Tensor]
    slots: tuple[SlotType, ...]
    intents: dict[str, IntentSlots]  # those with slots, by name, so that a model may gain and lose others
    languages: tuple[str, ...]  # of its examples, the likeliest first
    longest_phrase: int  # in words

    def __post_init__(self) -> None:
        sizes = {"slots": len(self.slots)}
        for name, (dtype, *shape) in _SHAPES.items():
            tensor = self.tensors[name]
            if isinstance(shape[0], str) and tensor.shape:
                shape[0] = sizes.setdefault(shape[0], tensor.shape[0])
            expect((tensor.dtype, tensor.shape) == (dtype, tuple(shape)), f"its tagger's {name} are misshapen")
        for name in ("word_keys", "phrase_keys", "number_keys", "opener_keys"):
            keys = [0, *self.ints(name)]
            expect(keys == sorted(keys), f"its tagger's {name} are out of order")
        expect(0 < len(self.slots) <= MAX_SLOTS and all(map(_is_sound, self.slots)), "its slots are misdescribed")
        expect(max(map(abs, self.ints("transitions"))) < _MAX_SCORE, "its tagger's transitions are out of range")
        expect(self.longest_phrase in range(MAX_PHRASE + 1), "its tagger's phrases are too long")
        expect(bool(self.languages) and set(self.languages) <= GRAMMAR.keys(), "its tagger's languages are unknown")
        expect(sizes["trigrams"].bit_count() == 1, "its tagger's trigrams are not a power of two")
        expect(sizes["vectors"] > CLASSES, "its tagger lacks vectors")
        for intent, (vector, uses) in self.intents.items():
            fits = type(vector) is int and 0 <= vector < sizes["vectors"]
            fits = fits and len(uses) <= MAX_INTENT_SLOTS and all(map(self._fits, uses))
            expect(fits and len({use.slot for use in uses}) == len(uses), f"the slots of {intent!r} are misdescribed")

    def _fits(self, use: Use) -> bool:
        is_bounded = abs(use.opening) < _MAX_SCORE and abs(use.continuing) < _MAX_SCORE
        is_whole = all(type(number) is int for number in use[:3])
        return (
            is_whole and is_bounded and 0 <= use.slot < len(self.slots) and len(use.stand_in.encode()) <= MAX_STAND_IN
        )

    def ints(self, name: str) -> list[int]:
        return memoryview(self.tensors[name].data).cast("i").tolist()

    @property
    def slot_names(self) -> tuple[str, ...]:
        return tuple(slot.name for slot in self.slots)

    def only(self, intents: Collection[str]) -> Self:
        """The tagger of a model that has no intents but these."""
        return replace(self, intents={name: slots for name, slots in self.intents.items() if name in intents})

    def describe(self) -> dict[str, dict[str, Any]]:
        """For each slot its kind, its intents and how many listed values it has."""
        return {
            slot.name: {
                "kind": slot.kind,
                "intents": [name for name, own in self.intents.items() if any(use.slot == index for use in own.uses)],
                "values": len(set(slot.values.values())),
            }
            for index, slot in enumerate(self.slots)
        }

    def layers(self) -> list[Layer]:
        layers = [Layer("tagger fold table", self.fold.blocks.shape, 32, self.fold.size_bytes)]
        for name in _SHAPES:
            tensor, label = self.tensors[name], f"tagger {name.replace('_', ' ')}"
            if name in _BIT_TENSORS:
                layers.append(Layer(label, (*tensor.shape[:-1], 8 * tensor.shape[-1]), 1, len(tensor.data)))
            elif tensor.data:
                layers.append(Layer.of(label, tensor))
        return layers

    def parts(self) -> Parts:
        settings = {
            "max_bytes": self.fold.max_bytes,
            # A list keeps the order of the values, which a mapping in the file would lose.
            "slots": [slot._asdict() | {"values": list(slot.values.items())} for slot in self.slots],
            "intents": self.intents,
            "languages": self.languages,
            "longest_phrase": self.longest_phrase,
        }
        tensors = self.fold.tensors() | self.tensors
        return {KEY: settings}, {f"{KEY}.{name}": tensor for name, tensor in tensors.items()}

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> Self:
        own = settings[KEY]
        fold = FoldTable.restore(own, {name: tensors[f"{KEY}.{name}"] for name in ("pages", "blocks")})
        slots = tuple(SlotType(**slot | {"values": dict(slot["values"])}) for slot in own["slots"])
        intents = {
            name: IntentSlots(vector, tuple(Use(*use) for use in uses))
            for name, (vector, uses) in own["intents"].items()
        }
        stored = {name: tensors[f"{KEY}.{name}"] for name in _SHAPES}
        return cls(fold, stored, slots, intents, tuple(own["languages"]), int(own["longest_phrase"]))


def _is_sound(slot: SlotType) -> bool:
    has_limits = slot.limits is None or (len(slot.limits) == 2 and all(abs(end) <= _MAX_NUMBER for end in slot.limits))
    has_values = all(isinstance(text, str) for pair in slot.values.items() for text in pair)
    return is_intent_name(slot.name) and slot.kind in KINDS and has_limits and has_values
