"""A user's examples, checked and numbered for training."""

import warnings
from dataclasses import dataclass

import numpy as np

from bitintent.errors import BitintentError
from bitintent.examples import Data, name_of, read_examples
from bitintent.fold.table import MAX_BYTES
from bitintent.head import MAX_INTENTS
from bitintent.predictor import to_utf8

_MIN_BYTES = 256


@dataclass(frozen=True)
class Task:
    intents: tuple[str, ...]
    texts: list[str]
    labels: np.ndarray  # int32, into `intents`
    max_bytes: int

    def hold_back(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """(to fit, held back): a tenth of each intent, or a fifth in a small task, and never its only sentence.

        Copies of a sentence stay together, lest the held-back figure reward memory.
        """
        random = np.random.default_rng(seed)
        _, firsts, groups = np.unique(np.array([text.casefold() for text in self.texts], object), True, True)
        share = 0.1 if len(firsts) > 2000 else 0.2
        held = np.zeros(len(firsts), bool)
        for label in range(len(self.intents)):
            members = random.permutation(np.flatnonzero(self.labels[firsts] == label))
            held[members[: round(share * len(members))]] = True
        return np.flatnonzero(~held[groups]), np.flatnonzero(held[groups])


def balance(labels: np.ndarray) -> np.ndarray:
    """Indices into `labels` that repeat each intent's sentences until it is as large as the largest."""
    counts = np.bincount(labels)
    groups = np.split(np.argsort(labels, kind="stable"), np.cumsum(counts)[:-1])
    return np.concatenate([np.resize(group, counts.max()) for group in groups if len(group)])


def read_task(data: Data, max_bytes: int | None = None) -> Task:
    if max_bytes is not None and not _MIN_BYTES <= max_bytes <= MAX_BYTES:
        raise BitintentError(f"max_bytes must be from {_MIN_BYTES} to {MAX_BYTES}, not {max_bytes}")
    # Sorted, so that the order of a file's rows does not change the model.
    examples = sorted(read_examples(data))
    intents = tuple(sorted({example.intent for example in examples}))
    if len(intents) == 1:
        raise BitintentError(f"{name_of(data)} has only one intent, {intents[0]!r}: training needs at least two")
    if len(intents) > MAX_INTENTS:
        raise BitintentError(f"{name_of(data)} has {len(intents)} intents, and the limit is {MAX_INTENTS}")
    texts = [example.text for example in examples]
    sizes = [len(to_utf8(text)) for text in texts]
    if max_bytes is None:
        max_bytes = min(MAX_BYTES, max(_MIN_BYTES, -(-max(sizes) * 3 // 2 // 128) * 128))
    if cut := sum(size > max_bytes for size in sizes):
        warnings.warn(f"{cut} of the sentences are longer than {max_bytes} bytes, and are cut there", stacklevel=2)
    numbers = {intent: number for number, intent in enumerate(intents)}
    return Task(intents, texts, np.array([numbers[example.intent] for example in examples], np.int32), max_bytes)
