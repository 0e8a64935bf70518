"""The first half of every model: what turns a sentence into a vector, and how it is stored."""

import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

from bitintent.core.modelfile import Tensor

Parts = tuple[dict[str, Any], dict[str, Tensor]]  # settings and tensors


class Layer(NamedTuple):
    name: str
    shape: tuple[int, ...]
    bits: int  # of each value
    size_bytes: int

    @classmethod
    def of(cls, name: str, tensor: Tensor) -> Self:
        return cls(name, tensor.shape, 8 * len(tensor.data) // math.prod(tensor.shape), len(tensor.data))


class Encoder(ABC):
    """What turns a sentence into a vector."""

    @property
    @abstractmethod
    def dim(self) -> int:
        """The size of the vector."""

    @property
    @abstractmethod
    def max_bytes(self) -> int: ...

    @abstractmethod
    def layers(self) -> list[Layer]: ...

    @abstractmethod
    def parts(self) -> Parts:
        """What `restore` needs. The settings are also part of a model's description."""

    @classmethod
    @abstractmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> Self: ...
