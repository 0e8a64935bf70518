"""Tunes the context network for a task, together with a conditional random field (CRF) over its states."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bitintent.core.progress import bar
from bitintent.models.tagger.spec import (
    AFTER_OUTSIDE,
    AFTER_SLOT,
    CLASSES,
    CLOSE_LONG,
    CLOSE_SHORT,
    HIDDEN,
    LATER_WORD,
    MAX_STATE,
    ONE,
    OUTSIDE,
    POINT,
    SECOND_WORD,
    TRANSITIONS,
    TRIGRAM_ROWS,
    WIDTH,
)
from bitintent.training.tagger.loops import Parameter, run
from bitintent.training.tagger.network import Batch, Corpus, Network, Rates

EMISSION_STEPS = POINT // ONE  # of an emission's weight, in 1.0
_MAX_SCORE = 30.0  # of a bias or a transition, which keeps odds within a float32


@dataclass(frozen=True)
class Settings:
    """How a task is learned. The dropouts and epochs were chosen on the validation split of English MASSIVE."""

    rates: Rates = Rates(words=0.3, trigrams=0.15, weights=0.01, gains=0.003)  # noqa: RUF009 - immutable
    emission_rate: float = 0.01
    score_rate: float = 0.05  # of biases and transitions
    vector_rate: float = 0.005
    decay: float = 0.1  # of the emissions' weights, as a share of their rate
    dropout: float = 0.3  # of the last states
    hidden_dropout: float = 0.2
    hiding: float = 0.6  # a word seen n times is read without its own row with the chance hiding / (hiding + n)
    least_hiding: float = 0.1
    intent_dropout: float = 0.1  # so that an intent taught later, which has no vector, is tagged too
    bonus_dropout: float = 0.3
    epochs: float = 840  # over the square root of the count of sentences, from 2 to 25


@dataclass(frozen=True)
class Lesson:
    """A task's sentences. Words are numbered as in `corpus`."""

    corpus: Corpus
    intents: np.ndarray  # int32, for each sentence
    allowed: np.ndarray  # bool [intent, tag]
    tags: np.ndarray  # for each word
    classes: np.ndarray  # for each word, or -1
    bonuses: Sequence[np.ndarray]  # for each sentence [match, 3]: a word of it, a tag and a score


class TaskNetwork:
    """The context network, and what a task adds before and after it."""

    def __init__(self, network: Network, lesson: Lesson, settings: Settings, seed: int) -> None:
        self.network = network
        intents, tags = lesson.allowed.shape
        self.vectors = Parameter(np.zeros((1 + CLASSES + intents, WIDTH)), limit=2)
        self.emissions = Parameter(np.zeros((tags, WIDTH)), limit=MAX_STATE / EMISSION_STEPS)
        self.biases = Parameter(np.full((intents, tags), -2.0), limit=_MAX_SCORE)
        self.transitions = Parameter(np.zeros((tags // 2, TRANSITIONS)), limit=_MAX_SCORE / 4)
        self._lesson = lesson
        self._settings = settings
        self._random = np.random.default_rng(seed)
        self._tag_starts = np.append(0, lesson.allowed.sum(axis=1).cumsum()).astype(np.int32)
        self._tag_lists = np.nonzero(lesson.allowed)[1].astype(np.int32)
        counts = np.bincount(lesson.corpus.rows.clip(min=0), minlength=TRIGRAM_ROWS)
        self._hiding = settings.least_hiding + settings.hiding / (settings.hiding + counts + 1e-9)

    def fit(self, progress: bool) -> None:
        count = len(self._lesson.intents)
        size = int(np.clip(count**0.5 / 2, 8, 48))
        epochs = round(np.clip(self._settings.epochs / count**0.5, 2, 25))
        steps = -(-count // size)
        with bar("slots", epochs * steps, progress) as shown:
            for epoch in range(epochs):
                for step, sentences in enumerate(np.array_split(self._random.permutation(count), steps)):
                    done = (epoch + (step + 1) / steps) / epochs
                    self._learn(sentences, min(10 * done, 1.01 - done))
                    shown.update()

    def _learn(self, sentences: np.ndarray, pace: float) -> None:
        """One step down the negative log likelihood of the sentences' tags, at `pace` times the full rates."""
        lesson, settings = self._lesson, self._settings
        batch = Batch(lesson.corpus, sentences)
        batch.hide_words(self._hiding[batch.rows.clip(min=0)], self._random)
        intents = lesson.intents[sentences]
        has_vector = self._random.random(len(sentences)) >= settings.intent_dropout
        chosen = np.zeros((len(batch.words), len(self.vectors.value)), np.float32)
        every = np.arange(len(batch.words))
        chosen[every, 1 + lesson.classes[batch.words]] = 1
        chosen[every, np.where(has_vector, 1 + CLASSES + intents, 0)[batch.owners]] = 1
        chosen[:, 0] = 0  # that vector stays zeros

        states = self.network.embed(batch) + chosen @ self.vectors.value
        for block in self.network.blocks:
            states = block.forward(states, batch, self._kept((len(states), HIDDEN), settings.hidden_dropout))
        kept = self._kept(states.shape, settings.dropout)
        states *= kept
        scores = states @ self.emissions.value.T + self.biases.value[intents][batch.owners]
        scores[:, OUTSIDE] = 0
        self._add_bonuses(scores, sentences, batch)
        gradient = self._learn_transitions(scores, batch, intents, pace)

        of_states = (gradient @ self.emissions.value) * kept
        self.emissions.step(gradient.T @ states, pace * settings.emission_rate)
        self.emissions.value *= np.float32(1 - pace * settings.emission_rate * settings.decay)
        of_biases = np.zeros_like(self.biases.value)
        np.add.at(of_biases, intents, batch.membership @ gradient)
        self.biases.step(of_biases, pace * settings.score_rate)
        rates = settings.rates.times(pace)
        of_inputs = self.network.learn_blocks(of_states, batch, rates)
        self.vectors.step(chosen.T @ of_inputs, pace * settings.vector_rate)
        self.network.learn_rows(of_inputs, batch, rates)

    def _kept(self, shape: tuple[int, ...], dropout: float) -> np.ndarray:
        """Zeros for what is dropped, and for the rest a factor that keeps the mean."""
        draws = np.frombuffer(self._random.bytes(shape[0] * shape[1]), np.uint8).reshape(shape)
        return (draws >= round(256 * dropout)) * np.float32(1 / (1 - dropout))

    def _add_bonuses(self, scores: np.ndarray, sentences: np.ndarray, batch: Batch) -> None:
        parts = [self._lesson.bonuses[sentence] for sentence in sentences]
        sizes = list(map(len, parts))
        matches = np.concatenate(parts)
        is_kept = np.repeat(self._random.random(len(parts)) >= self._settings.bonus_dropout, sizes)
        places = (matches[:, 0] + np.repeat(batch.firsts, sizes)) * scores.shape[1] + matches[:, 1]
        np.add.at(scores.reshape(-1), places, (matches[:, 2] * is_kept / POINT).astype(np.float32))

    def _learn_transitions(self, scores: np.ndarray, batch: Batch, intents: np.ndarray, pace: float) -> np.ndarray:
        """Step the transitions, and give the gradient of `scores`."""
        allowed = self._lesson.allowed[intents][batch.owners]
        chances = np.exp(scores.clip(-_MAX_SCORE, _MAX_SCORE)) * allowed
        chances /= chances.max(axis=1, keepdims=True)
        moves = self._transition_odds()
        used = np.zeros_like(moves)
        arguments = (len(intents), batch.lengths, intents, self._tag_starts, self._tag_lists, len(moves))
        run("marginals", *arguments, chances, moves, used)

        tags = self._lesson.tags[batch.words]
        chances[np.arange(len(tags)), tags] -= 1
        chances[:, OUTSIDE] = 0
        chances[np.abs(chances) < 1e-6] = 0  # products of smaller ones would be subnormal, which is slow
        before = np.where(batch.places == 0, OUTSIDE, np.roll(tags, 1))
        lasts = tags[batch.firsts + batch.lengths - 1]
        np.subtract.at(used.reshape(-1), np.append(before * len(moves) + tags, lasts * len(moves)), np.float32(1))

        gradient = np.empty_like(self.transitions.value)
        closings = used[1:, OUTSIDE] + used[1:, 1::2].sum(axis=1)
        gradient[:, AFTER_OUTSIDE] = used[OUTSIDE, 1::2]
        gradient[:, AFTER_SLOT] = used[1:, 1::2].sum(axis=0)
        gradient[:, SECOND_WORD] = used[1::2, 2::2].diagonal()
        gradient[:, LATER_WORD] = used[2::2, 2::2].diagonal()
        gradient[:, CLOSE_SHORT] = closings[0::2]
        gradient[:, CLOSE_LONG] = closings[1::2]
        self.transitions.step(gradient, pace * self._settings.score_rate)
        return chances

    def _transition_odds(self) -> np.ndarray:
        """[tag before, tag after]. Only a slot's own tags may come before its continuing one."""
        odds = np.exp(self.transitions.value)
        closing = odds[:, [CLOSE_SHORT, CLOSE_LONG]].reshape(-1)
        opens = np.arange(1, 2 * len(odds), 2)
        moves = np.zeros((1 + len(closing), 1 + len(closing)), np.float32)
        moves[OUTSIDE, OUTSIDE] = 1
        moves[OUTSIDE, 1::2] = odds[:, AFTER_OUTSIDE]
        moves[1:, OUTSIDE] = closing
        moves[1:, 1::2] = np.outer(closing, odds[:, AFTER_SLOT])
        moves[opens, opens + 1] = odds[:, SECOND_WORD]
        moves[opens + 1, opens + 1] = odds[:, LATER_WORD]
        return moves
