"""What a user may choose about training."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bitintent.errors import BitintentError
from bitintent.fold.table import MAX_BYTES
from bitintent.head import THRESHOLD
from bitintent.predictor import check_threshold

if TYPE_CHECKING:
    from bitintent.examples import Sentences

NETWORKS = ("binary-lenet", "text-lenet", "binary-mlp")
MODELS = ("hd", *NETWORKS, "encoder")
TOKENIZERS = ("semhash", "word", "bpe", "char-bpe", "sentencepiece", "wordpiece")
TEACHER = "Xenova/all-MiniLM-L6-v2"
MIN_BYTES = 256

_CHOICES = {"model": MODELS, "tokenizer": TOKENIZERS, "preset": (None, "paper")}
_ONLY_FOR = {
    **dict.fromkeys(("teacher", "unlabelled", "base", "max_size"), ("hd",)),
    **dict.fromkeys(("tokenizer", "preset"), NETWORKS),
    **dict.fromkeys(("dim", "max_bytes"), ("hd", *NETWORKS)),
    "out_of_scope": ("hd", "encoder"),
    "encoder": ("encoder",),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    model: str = "hd"
    tokenizer: str = "semhash"
    preset: str | None = None  # "paper" is the shape and settings of Jain et al. 2020
    teacher: str | os.PathLike[str] | None = TEACHER  # a sentence encoder or a text classifier, or "none"
    unlabelled: "Sentences | None" = None  # traffic, for a teacher that is a classifier to label
    encoder: str | os.PathLike[str] = TEACHER
    base: str | os.PathLike[str] | None = None  # a table from `build_base`, in place of the one in the package
    out_of_scope: "Sentences | None" = None  # sentences that should get no intent
    max_size: int | str | None = None  # of the file: bytes, or text such as "256KB"; by default 1 MB
    dim: int | None = None  # the bits in a token's code
    max_bytes: int | None = None  # how much of a sentence is read; by default half as much again as the longest
    threshold: float = THRESHOLD  # the least confidence that gets an intent
    seed: int = 0
    progress: bool = False  # show a bar on standard error

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise BitintentError(f"there is no {name} {getattr(self, name)!r}: choose {_either(choices)}")
        for name, models in _ONLY_FOR.items():
            if self.model not in models and getattr(self, name) not in (getattr(Options, name), None, "none"):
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
