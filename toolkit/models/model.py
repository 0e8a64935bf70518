"""A predictor of our own kind: an encoder and a head, which `train` makes and which saves as a `.bit` file."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from threading import RLock
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from bitintent.core.encoder import Encoder, Layer, Parts
from bitintent.core.files import StrPath, write_file
from bitintent.core.modelfile import FORMAT_VERSION, expect, pack
from bitintent.models.head import Head
from bitintent.models.judged import Judged

if TYPE_CHECKING:
    from bitintent.core.commands import Command
    from bitintent.data.examples import Data
    from bitintent.jit.builtin import Loaded
    from bitintent.models.tagger.parser import Parser
    from bitintent.models.tagger.tagger import Tagger
    from bitintent.text.fold.table import FoldTable

E = TypeVar("E", bound=Encoder)

# The figures in a record of training that a lesson or a forgotten intent makes untrue.
_HELD_BACK_FIGURES = ("held_back", "held_back_accuracy", "right", "refused", "wrong", "agreement")


class Model(Judged, Generic[E]):
    kind: ClassVar[str]  # its name in `loading.kinds`
    encoder_class: ClassVar[Any]
    tagger: "Tagger | None" = None  # it finds slots, where the examples marked some
    _parser: "Parser | None" = None  # made at the first `parse` after each change

    def __init__(self, encoder: E, head: Head, training: dict[str, Any]) -> None:
        """`training` is the record of training: counts and figures, never a sentence."""
        expect(head.dim == encoder.dim, f"its prototypes have {head.dim} dimensions and its vectors {encoder.dim}")
        expect(isinstance(training, dict), "its record of training is not a mapping")
        self.training = training
        self._changing = RLock()  # each change builds on the last, so they take turns
        self._adopt(encoder, head)

    def _adopt(self, encoder: E, head: Head) -> None:
        """Answer with these parts from now on. Every change to a model ends here."""
        self.encoder = encoder
        self.head = head
        self.judge = head.judge()
        self.intents = head.intents
        super()._set_thresholds(head.threshold, head.thresholds)
        self._parser = None

    def _set_thresholds(self, threshold: float, thresholds: Mapping[str, float]) -> None:
        with self._changing:
            self._adopt(self.encoder, replace(self.head, threshold=threshold, thresholds=dict(thresholds)))

    def parse(self, text: str | bytes, /) -> "list[Command]":
        """The commands in a sentence, in order, each with its slots. The list is empty where nothing fits.

        Offsets count code points of a str, and bytes of a bytes object.

        >>> dim, lock = model.parse("dim the hall to forty percent and lock up")
        >>> {slot.name: slot.value for slot in dim.slots}
        {'room': 'hall', 'level': 40}
        """
        return (self._parser or self.parser()).parse(text)

    def parser(self) -> "Parser":
        """What runs `parse` for the model as it is now. Exports take their image and names from it."""
        from bitintent.models.tagger.parser import Parser

        with self._changing:
            if self._parser is None:
                self._parser = Parser(self, self._fold_table(), self.tagger, self._compiled_classifier())
            return self._parser

    def _fold_table(self) -> "FoldTable":
        """The encoder's own, or one for the languages in which `parse` knows how commands are joined."""
        if fold := getattr(self.encoder, "fold", None):
            return fold
        from bitintent.models.tagger.grammar import GRAMMAR
        from bitintent.text.fold.building import build_fold_table

        return build_fold_table([words for roles in GRAMMAR.values() for words in roles.values()], self.max_bytes)

    def _compiled_classifier(self) -> "tuple[int, Loaded] | None":
        """What lets the parser's kernel ask for intents without Python, as `Parser` takes it."""
        return None

    def with_tagger(self, tagger: "Tagger | None") -> Self:
        """Find slots with `tagger` from now on. Gives the model itself."""
        with self._changing:
            self.tagger = tagger
            self._parser = None
        return self

    def add_values(self, slot: str, values: Mapping[str, str] | Iterable[str]) -> Self:
        """Add values to a slot, in place and without training. Gives the model itself.

        `values` is a list, or a mapping from the words as they are said to their canonical value.

        >>> model.add_values("room", ["snug", "boot room"])
        >>> model.add_values("room", {"front room": "lounge"})
        """
        from bitintent.training.tagger.extending import add_values

        with self._changing:
            return self.with_tagger(add_values(self.tagger, slot, values))

    def teach(self, data: "Data") -> Self:
        """Learn new intents, more examples or corrections, in place.

        `data` is a data file or (text, intent) pairs. Gives the model itself.

        >>> model.teach([("order a pizza", "food"), ("get me a takeaway", "food")])
        """
        from bitintent.data.examples import read_dataset
        from bitintent.training.tagger.extending import teach_tagger
        from bitintent.training.teaching import learn_lesson

        lesson = read_dataset(data, lesson=True)
        with self._changing:
            encoder, head, count = learn_lesson(self, lesson)
            self.tagger = teach_tagger(self.tagger, lesson, self.max_bytes)
            self._adopt(encoder, head)
            self.training = self._lasting_record() | {"taught": self.training.get("taught", 0) + count}
        return self

    def forget(self, *intents: str) -> Self:
        """Remove intents, in place. Gives the model itself.

        Their sentences then get no intent. The intents that remain keep their order.

        >>> model.forget("order_pizza")
        """
        with self._changing:
            self._adopt(self.encoder, self.head.without(intents))
            self.with_tagger(self.tagger and self.tagger.only(self.intents))
            self.training = self._lasting_record()
        return self

    def _lasting_record(self) -> dict[str, Any]:
        return {name: value for name, value in self.training.items() if name not in _HELD_BACK_FIGURES}

    @property
    def max_bytes(self) -> int:
        """How much of a sentence's UTF-8 it reads."""
        return self.encoder.max_bytes

    def card(self, form: str, given: str) -> dict[str, Any]:
        """The description that an export in the format `form` carries, whose input is as `given` says."""
        card = {key: value for key, value in self.describe().items() if key not in ("intents", "size_bytes")}
        layers = [layer for layer in card["layers"] if layer["name"] != "centres"]
        return card | {"format": form, "input": given, "layers": layers}

    def save(self, path: StrPath) -> None:
        """Write the model as one file. If that fails, an earlier file is left whole."""
        write_file(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        return pack(*self._parts())

    def describe(self) -> dict[str, Any]:
        layers: list[Layer] = [*self.encoder.layers(), *self.head.layers()]
        settings, tensors = self._parts()
        size = len(pack(settings, tensors))
        if self.tagger:
            layers += self.tagger.layers()
            del settings["tagger"]
            settings["slots"] = self.tagger.describe()
        return settings | {
            "format": "bit",
            "format_version": FORMAT_VERSION,
            "size_bytes": size,
            "layers": [layer._asdict() for layer in layers],
        }

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Any]) -> Self:
        model = cls(cls.encoder_class.restore(settings, tensors), Head.restore(settings, tensors), settings["training"])
        if "tagger" not in settings:
            return model
        from bitintent.models.tagger.tagger import Tagger

        return model.with_tagger(Tagger.restore(settings, tensors))

    def __copy__(self) -> Self:
        return type(self)(self.encoder, self.head, self.training).with_tagger(self.tagger)

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[Any, ...]]:
        """Lets a model be sent to another process, where its addresses would mean nothing."""
        return self.restore, self._parts()

    def _parts(self) -> Parts:
        with self._changing:
            settings, tensors = self.encoder.parts()
            settings |= self.head.settings() | {"model": self.kind, "training": self.training}
            tagger_settings, tagger_tensors = self.tagger.parts() if self.tagger else ({}, {})
            return settings | tagger_settings, tensors | self.head.tensors() | tagger_tensors
