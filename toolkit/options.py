"""What a user may choose about training."""

from dataclasses import dataclass

from bitintent.errors import BitintentError

NETWORKS = ("binary-lenet", "text-lenet", "binary-mlp")
MODELS = ("hd", *NETWORKS)
TOKENIZERS = ("semhash", "word", "bpe", "char-bpe", "sentencepiece", "wordpiece")

_CHOICES = {"model": MODELS, "tokenizer": TOKENIZERS, "preset": (None, "paper")}
_ONLY_FOR = {"tokenizer": NETWORKS, "preset": NETWORKS}


@dataclass(frozen=True, kw_only=True)
class Options:
    model: str = "hd"
    tokenizer: str = "semhash"
    preset: str | None = None  # "paper" is the shape and settings of Jain et al. 2020
    dim: int | None = None  # the bits in a token's code
    max_bytes: int | None = None  # how much of a sentence is read; by default half as much again as the longest
    seed: int = 0
    progress: bool = False  # show a bar on standard error

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise BitintentError(f"there is no {name} {getattr(self, name)!r}: choose {_either(choices)}")
        for name, models in _ONLY_FOR.items():
            if self.model not in models and getattr(self, name) != getattr(Options, name):
                raise BitintentError(f"--{name.replace('_', '-')} is for --model {_either(models)}, not {self.model}")
        if self.seed < 0:
            raise BitintentError(f"the seed must not be negative, and is {self.seed}")
        if self.dim is not None and self.dim <= 0:
            raise BitintentError(f"dim must be positive, and is {self.dim}")


def _either(choices: tuple[str | None, ...]) -> str:
    return " or ".join(filter(None, choices))
