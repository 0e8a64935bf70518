"""A predictor of our own kind: one that `train` makes, and that saves as a `.bit` file."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, Self

from bitintent.files import StrPath, write_file
from bitintent.modelfile import FORMAT_VERSION, Tensor, pack
from bitintent.predictor import Predictor


class Layer(NamedTuple):
    name: str
    shape: tuple[int, ...]
    bits: int  # of each value
    size_bytes: int

    @classmethod
    def of(cls, name: str, tensor: Tensor) -> Self:
        return cls(name, tensor.shape, 8 * len(tensor.data) // math.prod(tensor.shape), len(tensor.data))


class Model(Predictor):
    kind: ClassVar[str]
    max_bytes: int  # of a sentence's UTF-8; the rest is not read
    training: dict[str, Any]  # counts and figures from training, never a sentence

    @abstractmethod
    def layers(self) -> list[Layer]: ...

    @abstractmethod
    def parts(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """The settings and tensors that `restore` needs."""

    @classmethod
    @abstractmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> Self: ...

    def save(self, path: StrPath) -> None:
        """Write the model as one file. If that fails, an earlier file is left whole."""
        write_file(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        return pack(*self._contents())

    def describe(self) -> dict[str, Any]:
        return {
            "model": self.kind,
            "format": "bit",
            "format_version": FORMAT_VERSION,
            "size_bytes": len(self.to_bytes()),
            "intents": list(self.intents),
            "max_bytes": self.max_bytes,
            "threshold": self.threshold,
            "layers": [layer._asdict() for layer in self.layers()],
            "training": self.training,
        }

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[Any, ...]]:
        """Lets a model be copied or sent to another process, where its addresses would mean nothing."""
        return self.restore, self._contents()

    def _contents(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        settings, tensors = self.parts()
        return {**settings, "model": self.kind, "max_bytes": self.max_bytes, "training": self.training}, tensors
