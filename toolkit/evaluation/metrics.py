"""Scores a model on labelled sentences. Accuracy and F1 count the top intent, before rejection."""

import operator
from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import numpy as np

from bitintent.core.files import StrPath
from bitintent.core.predictor import Prediction, Predictor, Text
from bitintent.data.examples import Data, Sentences, read_columns, read_sentences
from bitintent.evaluation.intervals import wilson_interval
from bitintent.evaluation.rejection import Rejection, calibration_error
from bitintent.loading.opening import load


@dataclass(frozen=True)
class IntentScore:
    intent: str
    precision: float
    recall: float
    f1: float
    examples: int


@dataclass(frozen=True)
class Confusion:
    intent: str
    predicted: str | None  # None for text with no words
    count: int


@dataclass(frozen=True)
class Scores:
    examples: int
    accuracy: float
    accuracy_interval: tuple[float, float]  # Wilson's, at 95%
    macro_f1: float  # over the intents that were either labelled or predicted
    micro_f1: float
    per_intent: list[IntentScore]
    confusions: list[Confusion]  # the commonest first

    @classmethod
    def of(cls, labels: Sequence[str], answers: Sequence[str | None]) -> Self:
        pairs = Counter(zip(labels, answers, strict=True))
        labelled = Counter(labels)
        predicted = Counter(answer for answer in answers if answer is not None)
        per_intent = [
            IntentScore(
                intent,
                precision=pairs[intent, intent] / max(predicted[intent], 1),
                recall=pairs[intent, intent] / max(labelled[intent], 1),
                f1=2 * pairs[intent, intent] / (predicted[intent] + labelled[intent]),
                examples=labelled[intent],
            )
            for intent in sorted(labelled | predicted)
        ]
        right = sum(pairs[intent, intent] for intent in labelled)
        return cls(
            examples=len(labels),
            accuracy=right / len(labels),
            accuracy_interval=wilson_interval(right, len(labels)),
            macro_f1=fmean(score.f1 for score in per_intent),
            micro_f1=2 * right / (len(labels) + predicted.total()),
            per_intent=per_intent,
            confusions=[Confusion(*pair, count) for pair, count in pairs.most_common() if pair[0] != pair[1]],
        )


@dataclass(frozen=True)
class Evaluation(Scores):
    unknown_labels: list[str]  # labels that the model never saw; their sentences count as wrong
    calibration_error: float
    rejection: Rejection


def evaluate(model: Predictor | StrPath, data: Data, *, out_of_scope: Sentences | None = None) -> Evaluation:
    """Score a model, or a model's file, on a data file or on (text, intent) pairs.

    `out_of_scope` is sentences that should get no intent.
    """
    predictor = model if isinstance(model, Predictor) else load(model)
    texts, labels = read_columns(data)
    strays = read_sentences(out_of_scope) if out_of_scope is not None else []
    top = _before_rejection(predictor, [*texts, *strays])
    answers = [each.intent for each in top[: len(texts)]]
    inside, outside = np.split(np.array([each.confidence for each in top]), [len(texts)])
    right = np.array(list(map(operator.eq, answers, labels)))
    return Evaluation(
        **vars(Scores.of(labels, answers)),
        unknown_labels=sorted(set(labels) - set(predictor.intents)),
        calibration_error=calibration_error(inside, right),
        rejection=Rejection.of(inside, right, outside, predictor.threshold),
    )


def top_intents(model: Predictor, texts: Sequence[Text]) -> list[str | None]:
    """Each sentence's best intent, whatever its confidence. Text with no words has none."""
    return [each.intent for each in _before_rejection(model, texts)]


def _before_rejection(model: Predictor, texts: Sequence[Text]) -> list[Prediction]:
    (lenient := copy(model)).threshold = 0
    return lenient.predict_many(texts)
