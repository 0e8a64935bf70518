"""The sentences on which the context network is distilled, with the teacher's vector for each of their words."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitintent.core.progress import bar
from bitintent.models.scoring import unit
from bitintent.text.words import WordFinder
from bitintent.training.corpus import make_up
from bitintent.training.projection import rotation
from bitintent.training.tagger.teacher import WordTeacher

_MADE_UP_SHARE = 0.4  # of the corpus's sentences, so that rare words are seen in use too
_SAMPLE = 4000  # sentences that give the principal components
_WHITENING = 0.25  # the power of each component's variance by which it is divided
_CHUNK = 20_000
_MAX_WORDS = 24


class Lessons(NamedTuple):
    texts: list[str]
    targets: np.ndarray  # float16 [word of all the texts, width], of unit length
    vocabulary: list[str]  # the most useful first
    alone: np.ndarray  # float16 [word of the vocabulary, width]: the target of each as a sentence by itself


def prepare_lessons(
    lines: Sequence[str], teacher: WordTeacher, find: WordFinder, words: int, width: int, seed: int, progress: bool
) -> Lessons:
    lines = [line for line in lines if 0 < len(find(line)) <= _MAX_WORDS]
    vocabulary = _choose_vocabulary(lines, teacher.encoder.vocabulary(), find)[:words]
    sample = lines[:_SAMPLE]
    states = np.concatenate([states for _, states in teacher.states(sample, list(map(find, sample)))])
    centre = states.mean(axis=0)
    variances, components = np.linalg.eigh(np.cov(states.T))
    scaled = components[:, -width:] / variances[-width:] ** _WHITENING
    projection = (scaled @ rotation(width, seed)).astype(np.float32)

    def targets(texts: Sequence[str]) -> np.ndarray:
        parts = {}
        with bar("teacher", len(texts), progress) as shown:
            for start in range(0, len(texts), _CHUNK):
                chunk = texts[start : start + _CHUNK]
                for index, states in teacher.states(chunk, list(map(find, chunk))):
                    parts[start + index] = unit((states - centre) @ projection).astype(np.float16)
                    shown.update()
        return np.concatenate([parts[index] for index in range(len(texts))])

    alone = targets(vocabulary)
    texts = lines + make_up(lines, vocabulary, alone.astype(np.float32), int(_MADE_UP_SHARE * len(lines)), seed)
    random.Random(seed).shuffle(texts)
    return Lessons(texts, targets(texts), vocabulary, alone)


def _choose_vocabulary(lines: Sequence[str], tokens: dict[str, int], find: WordFinder) -> list[str]:
    """The corpus's words and the teacher's whole ones, by their likely frequency.

    The teacher's tokens are numbered by frequency, which Zipf's law turns into a count.
    """
    counts: Counter[int] = Counter()
    spellings: dict[int, str] = {}
    for line in lines:
        data = line.encode()
        for word in find(data):
            counts[word.hash] += 1
            spellings.setdefault(word.hash, data[word.start : word.end].decode().lower())
    worth = {key: count - 0.9 for key, count in counts.items()}  # a word seen once is often a slip
    whole = [token for token in sorted(tokens, key=tokens.__getitem__) if token.isalnum() and token.isascii()]
    for rank, token in enumerate(whole, 100):
        for word in find(token):
            worth[word.hash] = worth.get(word.hash, 0) + 0.05 * counts.total() / rank
            spellings.setdefault(word.hash, token)
    return [spellings[key] for key in sorted(worth, key=lambda key: (-worth[key], key))]
