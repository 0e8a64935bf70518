"""What a user may choose about training."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

from bitintent.core.errors import BitintentError
from bitintent.core.predictor import check_threshold
from bitintent.loading.kinds import KINDS
from bitintent.models.head import THRESHOLD
from bitintent.text.fold.table import MAX_BYTES

if TYPE_CHECKING:
    from bitintent.data.examples import Sentences
    from bitintent.models.model import Model

MODELS = tuple(KINDS)
TOKENIZERS = ("semhash", "word", "bpe", "char-bpe", "sentencepiece", "wordpiece")
TEACHER = "Xenova/all-MiniLM-L6-v2"
MIN_BYTES = 256
DEFAULT_SIZE = 1_000_000  # of an hd model's file

_CHOICES = {"model": MODELS, "tokenizer": TOKENIZERS, "preset": (None, "paper")}


@dataclass(frozen=True, kw_only=True)
class Options:
    model: str = "hd"
    tokenizer: str = "semhash"
    preset: str | None = None  # "paper" is the shape and settings of Jain et al. 2020
    teacher: str | os.PathLike[str] | None = None  # a sentence encoder or a text classifier
    unlabelled: "Sentences | None" = None  # traffic, for a teacher that is a classifier to label
    encoder: str | os.PathLike[str] = TEACHER
    base: str | os.PathLike[str] | None = None  # a table from `build_base`, in place of the one in the package
    out_of_scope: "Sentences | None" = None  # sentences that should get no intent
    max_size: int | str | None = None  # of the file: bytes, or text such as "256KB"; by default 1 MB
    dim: int | None = None  # the bits in a token's code
    max_bytes: int | None = None  # how much of a sentence is read; by default half as much again as the longest
    threshold: float = THRESHOLD  # the least confidence that gets an intent
    thresholds: Mapping[str, float] | None = None  # of the intents that are to have their own
    calibration: "Model | None" = None  # a model of like data, whose calibration spares holding sentences back
    verifier: bool = True  # without one, near misses such as negated commands get an intent
    seed: int = 0
    progress: bool = False  # show a bar on standard error

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise BitintentError(f"there is no {name} {getattr(self, name)!r}: choose {_either(choices)}")
        for field in fields(self):
            name = field.name
            models = tuple(model for model, kind in KINDS.items() if name in kind.options)
            is_given = getattr(self, name) not in (field.default, None, "none")
            if is_given and models and self.model not in models:
                raise BitintentError(f"--{name.replace('_', '-')} is for --model {_either(models)}, not {self.model}")
        if self.max_bytes is not None and not MIN_BYTES <= self.max_bytes <= MAX_BYTES:
            raise BitintentError(f"max_bytes must be from {MIN_BYTES} to {MAX_BYTES}, not {self.max_bytes}")
        check_threshold(self.threshold)
        if self.seed < 0:
            raise BitintentError(f"the seed must not be negative, and is {self.seed}")
        if self.dim is not None and self.dim <= 0:
            raise BitintentError(f"dim must be positive, and is {self.dim}")


def _either(choices: tuple[str | None, ...]) -> str:
    return " or ".join(filter(None, choices))
