"""A predictor of our own kind: an encoder and a head, which `train` makes and which saves as a `.bit` file."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from bitintent.core.encoder import Encoder, Layer, Parts
from bitintent.core.files import StrPath, write_file
from bitintent.core.modelfile import FORMAT_VERSION, Tensor, expect, pack
from bitintent.core.predictor import Predictor
from bitintent.models.head import Head

if TYPE_CHECKING:
    from bitintent.data.examples import Data

E = TypeVar("E", bound=Encoder)


class Model(Predictor, Generic[E]):
    kind: ClassVar[str]
    encoder_class: ClassVar[Any]

    def __init__(self, encoder: E, head: Head, training: dict[str, Any]) -> None:
        """`training` holds counts and figures from training, never a sentence."""
        expect(head.dim == encoder.dim, f"its prototypes have {head.dim} dimensions and its vectors {encoder.dim}")
        expect(isinstance(training, dict), "its record of training is not a mapping")
        self.encoder, self.head, self.training, self.intents = encoder, head, training, head.intents
        self._set_threshold(head.threshold)

    def _set_threshold(self, value: float) -> None:
        self._threshold, self.head = value, replace(self.head, threshold=value)

    def teach(self, data: "Data") -> Self:
        """Learn new intents, or more examples of its own, in place. Gives the model itself."""
        from bitintent.training.teaching import learn_lesson

        self.encoder, self.head, self.training = learn_lesson(self, data)
        self.intents = self.head.intents
        self._set_threshold(self.threshold)
        return self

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
        layers = [*self.encoder.layers(), *(Layer.of(*pair) for pair in self.head.tensors().items())]
        parts = self._parts()
        return parts[0] | {
            "format": "bit",
            "format_version": FORMAT_VERSION,
            "size_bytes": len(pack(*parts)),
            "layers": [layer._asdict() for layer in layers],
        }

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> Self:
        return cls(cls.encoder_class.restore(settings, tensors), Head.restore(settings, tensors), settings["training"])

    def __copy__(self) -> Self:
        return type(self)(self.encoder, self.head, self.training)

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[Any, ...]]:
        """Lets a model be sent to another process, where its addresses would mean nothing."""
        return self.restore, self._parts()

    def _parts(self) -> Parts:
        settings, tensors = self.encoder.parts()
        settings |= self.head.settings() | {"model": self.kind, "training": self.training}
        return settings, tensors | self.head.tensors()
