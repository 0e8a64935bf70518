"""A predictor of our own kind: an encoder and a head, which `train` makes and which saves as a `.bit` file."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from threading import RLock
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from bitintent.core.encoder import Encoder, Layer, Parts
from bitintent.core.files import StrPath, write_file
from bitintent.core.modelfile import FORMAT_VERSION, expect, pack
from bitintent.models.head import Head
from bitintent.models.judged import Judged

if TYPE_CHECKING:
    from bitintent.data.examples import Data

E = TypeVar("E", bound=Encoder)

# The figures in a record of training that a lesson or a forgotten intent makes untrue.
_HELD_BACK_FIGURES = ("held_back", "held_back_accuracy", "right", "refused", "wrong", "agreement")


class Model(Judged, Generic[E]):
    kind: ClassVar[str]  # its name in `loading.kinds`
    encoder_class: ClassVar[Any]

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

    def _set_thresholds(self, threshold: float, thresholds: Mapping[str, float]) -> None:
        with self._changing:
            self._adopt(self.encoder, replace(self.head, threshold=threshold, thresholds=dict(thresholds)))

    def teach(self, data: "Data") -> Self:
        """Learn new intents, more examples or corrections, in place.

        `data` is a data file or (text, intent) pairs. Gives the model itself.

        >>> model.teach([("order a pizza", "food"), ("get me a takeaway", "food")])
        """
        from bitintent.training.teaching import learn_lesson

        with self._changing:
            encoder, head, count = learn_lesson(self, data)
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
        return settings | {
            "format": "bit",
            "format_version": FORMAT_VERSION,
            "size_bytes": len(pack(settings, tensors)),
            "layers": [layer._asdict() for layer in layers],
        }

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Any]) -> Self:
        return cls(cls.encoder_class.restore(settings, tensors), Head.restore(settings, tensors), settings["training"])

    def __copy__(self) -> Self:
        return type(self)(self.encoder, self.head, self.training)

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[Any, ...]]:
        """Lets a model be sent to another process, where its addresses would mean nothing."""
        return self.restore, self._parts()

    def _parts(self) -> Parts:
        with self._changing:
            settings, tensors = self.encoder.parts()
            settings |= self.head.settings() | {"model": self.kind, "training": self.training}
            return settings, tensors | self.head.tensors()
