"""The sentences on which a student imitates its teacher: drawn from corpora, and made up from those."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from bitintent.data.examples import Sentences, read_sentences
from bitintent.models.scoring import unit

_FRAME_SHARE = 0.01  # a word in more of the sentences than this is part of their frame, and stays
_ENOUGH_SHARE = 0.001  # a word in this many is drawn as often as any
_FRAME_WORDS = range(3, 15)
_NEIGHBOURS = 60
_CHANCE = 0.7  # that the second word is a neighbour of the first, and that any other is replaced
_CHUNK = 1024


def draw(corpora: Iterable[Sentences], count: int | None, seed: int) -> list[str]:
    """Different sentences in a random order, taken from each corpus in turn, so that no large one drowns the rest."""
    rng = random.Random(seed)
    parts = [sorted(set(read_sentences(corpus))) for corpus in corpora]
    ranked = sorted((rank, text) for part in parts for rank, text in enumerate(rng.sample(part, len(part))))
    texts = list(dict.fromkeys(text for _, text in ranked))[:count]
    return rng.sample(texts, len(texts))


def known_words(lines: Sequence[str], tokens: dict[str, int], most: int | None = None) -> list[str]:
    """The words that `lines` have more than once, and the `most` first whole words among a teacher's `tokens`."""
    repeated = (word for word, count in _count_words(lines).items() if count > 1)
    whole = [token for token in sorted(tokens, key=tokens.__getitem__) if token.isalpha() and token.isascii()]
    return sorted({*repeated, *whole[:most]})


def make_up(lines: Sequence[str], words: Sequence[str], vectors: np.ndarray, count: int, seed: int) -> list[str]:
    """Sentences with the frame of one of `lines`, and other `words` in it, two of which are often close in meaning.

    A corpus has few topics. These show the teacher's every word in use, and how much it counts beside others.
    `vectors` are the teacher's for `words`.
    """
    rng = random.Random(seed)
    counts = _count_words(lines)
    frames = [(parts, gaps) for parts in map(str.split, lines) if (gaps := _gaps(parts, counts, len(lines)))]
    long_enough = [number for number, word in enumerate(words) if len(word) > 2]
    words, vectors = [words[number] for number in long_enough], vectors[long_enough]
    if not (frames and count and len(words) > _NEIGHBOURS):
        return []
    weights = np.sqrt([min(counts[word], _ENOUGH_SHARE * len(lines)) + 0.3 for word in words])
    topics = rng.choices(range(len(words)), weights.tolist(), k=count)
    others = iter(rng.choices(words, weights.tolist(), k=count * _FRAME_WORDS.stop))
    neighbours = _neighbours(vectors, weights, sorted(set(topics)))
    made = []
    for topic, (parts, gaps) in zip(topics, rng.choices(frames, k=count), strict=True):
        first, *rest = rng.sample(gaps, len(gaps))
        new = {first: words[topic]} | {gap: next(others) for gap in rest if rng.random() < _CHANCE}
        if rest and rng.random() < _CHANCE:
            new[rest[0]] = words[rng.choice(neighbours[topic])]
        made.append(" ".join(new.get(place, part) for place, part in enumerate(parts)))
    return made


def _count_words(lines: Sequence[str]) -> Counter[str]:
    return Counter(re.findall(r"[^\W\d_]+", "\n".join(lines).lower()))


def _gaps(parts: list[str], counts: Counter[str], lines: int) -> list[int]:
    """The places of a sentence's words that are not its frame."""
    if len(parts) not in _FRAME_WORDS:
        return []
    letters = ("".join(filter(str.isalpha, part.lower())) for part in parts)
    return [place for place, word in enumerate(letters) if counts[word] < _FRAME_SHARE * lines]


def _neighbours(vectors: np.ndarray, weights: np.ndarray, wanted: list[int]) -> dict[int, list[int]]:
    """The words nearest to each of `wanted`, with a leaning to common ones."""
    centred = unit(vectors - vectors.mean(axis=0))
    leaning = np.float32(0.03) * np.log(weights, dtype=np.float32)
    nearest = []
    for start in range(0, len(wanted), _CHUNK):
        closeness = centred[wanted[start : start + _CHUNK]] @ centred.T + leaning
        nearest += np.argpartition(closeness, -_NEIGHBOURS)[:, -_NEIGHBOURS:].tolist()
    return dict(zip(wanted, nearest, strict=True))
