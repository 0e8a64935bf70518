"""Scores in NumPy, and answers from them, for the models that other runtimes run."""

import ctypes
from collections.abc import Iterable, Sequence
from ctypes import c_char_p, c_float, c_ssize_t, c_void_p
from functools import partial

import numpy as np

from bitintent.core.predictor import Prediction, Text, as_batch
from bitintent.core.ranking import Ranked, collect_ranking
from bitintent.jit.loader import entry_points
from bitintent.models.head import Head
from bitintent.models.judge import Judge
from bitintent.models.judged import JUDGE_KERNEL, Judged

_CHUNK = 1024
_RankScores = ctypes.CFUNCTYPE(
    c_ssize_t, c_char_p, c_void_p, c_float, c_void_p, c_ssize_t, c_ssize_t, c_char_p, c_ssize_t, c_void_p, c_void_p
)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1. A row of zeros stays so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))


def cosines(head: Head, vectors: np.ndarray) -> np.ndarray:
    return (unit(vectors) @ head.prototypes.array().T.astype(np.float32)) / np.float32(head.norm)


def best_and_lead(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T.astype(np.float64)
    return best, best - second


def logistic(values: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(values / 2)) / 2


class ScoringPredictor(Judged):
    """A predictor whose scores come from another runtime. The kernel's judge gives its answers."""

    _judge_image: tuple[Judge | None, bytes] = (None, b"")

    def _score(self, texts: Sequence[Text]) -> tuple[np.ndarray, np.ndarray]:
        """The texts' scores, and whether a decoy beats each one's top intent."""
        return self.scores(texts), np.zeros(len(texts), bool)

    def _surplus(self, text: Text) -> float:
        """As `head_kernel.score` defines it. Only an `hd` model's verifier weighs it."""
        return 0.0

    def predict(self, text: Text, /) -> Prediction:
        return self.predict_many([text])[0]

    def predict_many(self, texts: Iterable[Text]) -> list[Prediction]:
        batch = as_batch(texts)
        answers = []
        for start in range(0, len(batch), _CHUNK):
            for ranking in self._rank_many(batch[start : start + _CHUNK], 1, None):
                intent, confidence = ranking[0] if ranking else ("", 0.0)
                is_accepted = intent and confidence >= np.float32(self.threshold_of(intent))
                answers.append(Prediction(intent if is_accepted else None, confidence))
        return answers

    def rank(self, text: Text, /, top: int = 3, among: Iterable[str] | None = None) -> list[Ranked]:
        return self._rank_many([text], top, among)[0]

    def _rank_many(self, texts: Sequence[Text], top: int, among: Iterable[str] | None) -> list[list[Ranked]]:
        judge, image = self._judge_image
        if judge is not self.judge:
            judge = self.judge
            image = judge.image()
            self._judge_image = (judge, image)
        scores, is_vetoed = self._score(texts)
        if scores.shape[1] != len(judge.intents):  # another thread has just changed the model
            return self._rank_many(texts, top, among)
        words = self.words(texts)
        if judge.refuses_long:
            is_vetoed |= words.too_long
        rank_scores = _RankScores(entry_points(JUDGE_KERNEL)["rank_scores"])
        rankings = []
        for index, row in enumerate(np.array(scores, np.float32)):  # a copy, which the kernel overwrites
            own = words.hashes[words.starts[index] : words.starts[index + 1]]
            sentence = (self._surplus(texts[index]), own.ctypes.data, len(own), int(is_vetoed[index]))
            write = partial(rank_scores, image, row.ctypes.data, *sentence)
            rankings.append(collect_ranking(write, judge.intents, top, among) if row.any() else [])
        return rankings


def score_vectors(head: Head, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What `ScoringPredictor._score` gives, from the texts' vectors."""
    scores = cosines(head, vectors)
    if not head.decoys:
        return scores, np.zeros(len(scores), bool)
    decoys = unit(vectors) @ head.decoys.array().T.astype(np.float32) / np.float32(head.norm)
    return scores, decoys.max(axis=1) > scores.max(axis=1)
