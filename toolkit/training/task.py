"""A user's examples, checked and numbered for training."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.names import check_known
from bitintent.core.predictor import to_utf8
from bitintent.data.examples import Data, name_of, read_dataset, read_sentences
from bitintent.models.head import MAX_INTENTS
from bitintent.text.fold.table import MAX_BYTES
from bitintent.training.options import MIN_BYTES, Options

OUTSIDE = -1
OUTSIDE_COSINE = 0.25  # the cosine that a sentence with no intent is to stay under
_EMPTY_WORDS = frozenset("intent label class category topic none".split())


@dataclass(frozen=True)
class Task:
    """`texts` are the user's examples, then the intents' names. Those labelled OUTSIDE have no intent."""

    intents: tuple[str, ...]
    texts: list[str]
    labels: np.ndarray  # int32, into `intents`
    examples: int
    max_bytes: int
    traffic: int = 0  # how many of the examples, the last, were labelled by a classifier
    answers: np.ndarray | None = None  # that classifier's, for every text
    templates: dict[str, str] = field(default_factory=dict)  # the template that gave a text, where one did

    def is_given(self) -> np.ndarray:
        """For each text, whether it is an example that the user labelled with an intent."""
        return (self.labels != OUTSIDE) & (np.arange(len(self.texts)) < self.examples - self.traffic)

    def without_negatives(self) -> "Task":
        inside = self.labels != OUTSIDE
        texts = list(compress(self.texts, inside.tolist()))
        return replace(self, texts=texts, labels=self.labels[inside], examples=int(inside[: self.examples].sum()))

    def longest(self, characters: int) -> list[str]:
        """The examples with an intent that have at least so many characters."""
        return [text for text in compress(self.texts, self.is_given().tolist()) if len(text) >= characters]

    def hold_back(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """(to fit, held back): a tenth of each intent, or a fifth in a small task, and never its only sentence.

        Copies of a sentence stay together, as do those of one template, lest the held-back figure reward memory.
        """
        random = np.random.default_rng(seed)
        folded = np.array([self.templates.get(text) or text.casefold() for text in self.texts], object)
        _, firsts, groups = np.unique(folded, return_index=True, return_inverse=True)
        share = 0.1 if len(firsts) > 2000 else 0.2
        held = np.zeros(len(firsts), bool)
        eligible = np.setdiff1d(groups, groups[self.examples :])
        for members in by_label(self.labels[firsts[eligible]] - OUTSIDE):
            held[eligible[random.permutation(members)[: round(share * len(members))]]] = True
        return np.flatnonzero(~held[groups]), np.flatnonzero(held[groups])


def check_learnable(task: Task, sizes: np.ndarray) -> None:
    """`sizes` is how much a model sees in each text."""
    seen = np.bincount(task.labels[: task.examples] - OUTSIDE, sizes[: task.examples])[1:]
    if not seen.all():
        raise BitintentError(f"no example of the intent {task.intents[seen.argmin()]!r} has a word or an emoji")


def by_label(labels: np.ndarray) -> list[np.ndarray]:
    """For each label from 0 to the largest, where it stands."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def balance(labels: np.ndarray) -> np.ndarray:
    """Indices into `labels` that repeat each intent's sentences until it is as large as the largest."""
    groups = [group for group in by_label(labels) if len(group)]
    largest = max(map(len, groups))
    return np.concatenate([np.resize(group, largest) for group in groups])


def endless_batches(sentences: np.ndarray, size: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Pass after pass over `sentences`, each in a new order."""
    order = sentences[:0]
    while True:
        while len(order) < size:
            order = np.append(order, random.permutation(sentences))
        yield order[:size]
        order = order[size:]


def read_task(data: Data, options: Options, *, least_intents: int = 2, name: str | None = None) -> Task:
    """The task in `data`, with its negatives and those of `options.out_of_scope`. Messages call it `name`."""
    name = name or name_of(data)
    dataset = read_dataset(data)
    # Sorted, so that the order of a file's rows does not change the model.
    examples = sorted((row.text, row.label) for row in dataset.rows)
    intents = tuple(sorted({intent for _, intent in examples}))
    if len(intents) < least_intents:
        raise BitintentError(f"{name} has only one intent, {intents[0]!r}: training needs at least two")
    if len(intents) > MAX_INTENTS:
        raise BitintentError(f"{name} has {len(intents)} intents, and the limit is {MAX_INTENTS}")
    check_known(options.thresholds or (), intents)
    negatives = [row.text for row in dataset.negatives]
    if options.out_of_scope is not None:
        negatives += read_sentences(options.out_of_scope)

    max_bytes = options.max_bytes or fitting_bytes(text for text, _ in examples)
    if cut := sum(len(to_utf8(text)) >= max_bytes for text, _ in examples):
        warnings.warn(
            f"{cut} of the sentences are longer than {max_bytes} bytes, and are cut there. "
            "This model will judge any long text by its start",
            stacklevel=2,
        )
    numbers = {intent: number for number, intent in enumerate(intents)}
    rows = [(text, numbers[intent]) for text, intent in examples]
    rows += [(text, OUTSIDE) for text in sorted(negatives)]
    count = len(rows)
    if options.preset != "paper":
        rows += [(text, numbers[intent]) for intent, text in spell_out(intents).items()]
    texts, labels = zip(*rows, strict=True)
    templates = {row.text: row.group for row in dataset.rows if row.group}
    return Task(intents, list(texts), np.array(labels, np.int32), count, max_bytes, templates=templates)


def fitting_bytes(texts: Iterable[str]) -> int:
    """Half as much again as the longest text, rounded up, within a model's limits."""
    longest = max(len(to_utf8(text)) for text in texts)
    return min(MAX_BYTES, max(MIN_BYTES, -(-longest * 3 // 2 // 128) * 128))


def spell_out(intents: Sequence[str]) -> dict[str, str]:
    """Each intent's name as a sentence, unless it says nothing of its own, like `intent_17` or `B2`."""
    spelled = {}
    for intent in intents:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", intent)
        words = re.sub(r"[\d_!-/:-@\[-^{-~]", " ", spaced.replace("'", "")).lower().split()
        spelled[intent] = " ".join(
            word for word in words if word not in _EMPTY_WORDS and (len(word) > 1 or not word.isascii())
        )
    counts = Counter(spelled.values())
    return {intent: text for intent, text in spelled.items() if text and counts[text] == 1}
