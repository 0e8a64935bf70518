"""N-way K-shot episodes on ProtAugment's sets and class splits (Dopierre et al. 2021), as Ma et al. 2022 run them."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from bitintent.benchmarks.datasets import read_public
from bitintent.models.scoring import unit

SETS = {"banking77": "BANKING77", "hwu64": "HWU64", "liu": "Liu", "clinc150": "OOS"}
SPLITS = range(1, 6)
EPISODES = 600
WAYS = 5  # classes in an episode
QUERIES = 5  # sentences to classify, of each class
# The paper's code splits these words, though the paper does not say so.
_GLUED = (
    "light dim, light change, light up, light on, light off, command stop, don't care, query contact, add contact, "
    "send email, create or add"
).split(", ")

Embed = Callable[[Sequence[str]], np.ndarray]
Classes = dict[str, list[str]]  # each label's sentences


class Episode(NamedTuple):
    """Places among the sentences of `flatten`."""

    support: np.ndarray  # [way, shot], with the label's name as a last shot if names count
    queries: np.ndarray  # [way, query]


@cache
def whole_set(name: str) -> Classes:
    classes = defaultdict(list)
    for row in map(json.loads, read_public(f"{SETS[name]}/full.jsonl").splitlines()):
        classes[row["label"]].append(row["sentence"])
    return dict(classes)


def split_of(name: str, split: int, part: str) -> Classes:
    labels = read_public(f"{SETS[name]}/few_shot/{split:02}/labels.{part}.txt").splitlines()
    return {label: whole_set(name)[label] for label in sorted(filter(None, labels))}


def label_text(label: str) -> str:
    text = re.sub(r"\bqa\b", "what", re.sub("[_/]", " ", label))
    for words in _GLUED:
        text = text.replace(re.sub("[ ']", "", words), words)
    return text


def flatten(classes: Classes) -> list[str]:
    """Every sentence, and then every label's name."""
    return [text for texts in classes.values() for text in texts] + list(map(label_text, classes))


def draw_episodes(classes: Classes, shots: int, with_names: bool, seed: int, ways: int = WAYS) -> Iterator[Episode]:
    """Random episodes, without end."""
    random = np.random.default_rng(seed)
    sizes = np.array([len(texts) for texts in classes.values()])
    starts = np.cumsum(sizes) - sizes
    large_enough = np.flatnonzero(sizes >= shots + QUERIES)
    while True:
        chosen = random.choice(large_enough, ways, replace=False)
        rows = np.array(
            [starts[label] + random.choice(sizes[label], shots + QUERIES, replace=False) for label in chosen]
        )
        support = rows[:, :shots]
        if with_names:
            support = np.column_stack([support, sizes.sum() + chosen])
        yield Episode(support, rows[:, shots:])


def episode_accuracy(
    classes: Classes,
    vectors: np.ndarray,
    shots: int,
    with_names: bool,
    *,
    cosine: bool = False,
    ways: int = WAYS,
    count: int = EPISODES,
) -> float:
    """`vectors` are those of `flatten(classes)`. The distance is squared Euclidean, unless `cosine`."""
    right = 0.0
    for episode in islice(draw_episodes(classes, shots, with_names, 0, ways), count):
        prototypes = vectors[episode.support].mean(axis=1)
        queries = vectors[episode.queries]
        closeness = queries @ unit(prototypes).T if cosine else 2 * queries @ prototypes.T - (prototypes**2).sum(axis=1)
        right += np.mean(closeness.argmax(axis=2) == np.arange(ways)[:, None])
    return float(right / count)
