"""Scores a model on labelled sentences."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Self

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath
from bitintent.core.predictor import Predictor, Text, check_threshold
from bitintent.data.examples import Data, Dataset, Sentences, name_of, read_dataset
from bitintent.data.prepared import is_prepared
from bitintent.evaluation.answers import Answer, answer_rows, before_rejection
from bitintent.evaluation.intervals import wilson_interval
from bitintent.evaluation.rejection import Rejection, accepted, calibration_error
from bitintent.evaluation.spans import SlotScores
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
    """Figures of the top intent, before rejection."""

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
class Mistake:
    """A sentence whose answer at the threshold is not its label."""

    text: str
    label: str | None  # None for a negative
    predicted: str | None  # None if it was refused
    confidence: float
    top_intent: str | None  # before rejection
    place: str


@dataclass(frozen=True)
class Evaluation(Scores):
    """What `evaluate` finds. `examples` counts the sentences that have an intent, and `negatives` the others."""

    model: str
    data: str
    threshold: float
    thresholds: dict[str, float]  # of the intents that have their own
    right: float  # these three are shares of `examples` at the threshold, and add up to 1
    refused: float
    wrong: float
    independent: int  # the sample size behind the intervals: `examples`, less copies in a cross-validation
    intervals: dict[str, tuple[float, float]]  # of right, refused and wrong
    negatives: int
    slot_f1: float | None  # None unless both the data and the model have slots
    exact_match: float | None
    unknown_labels: list[str]  # labels that the model never saw, whose sentences cannot be right
    calibration_error: float
    rejection: Rejection
    mistakes: list[Mistake]  # the most confident first


def evaluate(
    model: Predictor | StrPath,
    data: Data,
    *,
    out_of_scope: Sentences | None = None,
    threshold: float | None = None,
    max_wrong: float | None = None,
) -> Evaluation:
    """Score a model on sentences that it was not trained on.

    Args:
        model: A model, or any file that `load` opens. It is left as it is.
        data: A data file, or (text, intent) pairs. A sentence with an empty label should get no intent. For a network
            that takes no text, an `.npz` of its inputs.
        out_of_scope: More sentences that should get no intent.
        threshold: Takes the place of the model's general threshold.
        max_wrong: A share of all sentences, such as 0.02. `rejection.advised` is then the lowest threshold at which
            no more than that get an intent that is not theirs.

    Returns:
        The shares that are right, refused and wrong at the threshold, accuracy and F1 before rejection, and every
        mistake.

    Example:
        >>> result = evaluate("home.bit", "test.csv", max_wrong=0.02)
        >>> result.right, result.mistakes[0].text, result.rejection.advised.threshold
    """
    check_max_wrong(max_wrong)
    model_name = "the model" if isinstance(model, Predictor) else os.fspath(model)
    data_name = name_of(data)
    if is_prepared(data):
        from bitintent.loading.replay import replay_prepared

        model, data = replay_prepared(model, data_name)
    predictor = model if isinstance(model, Predictor) else load(model)
    threshold = predictor.threshold if threshold is None else check_threshold(threshold)
    dataset = with_negatives(read_dataset(data, test=True), out_of_scope, test=True)
    if not dataset.rows:
        raise BitintentError(f"no sentence in {data_name} has a label, and evaluating needs some that do")
    return judge(
        answer_rows(predictor, dataset.rows + dataset.negatives, any(row.spans for row in dataset.rows)),
        predictor,
        model_name=model_name,
        data_name=data_name,
        threshold=threshold,
        max_wrong=max_wrong,
    )


def judge(
    answers: Sequence[Answer],
    model: Predictor,
    *,
    model_name: str,
    data_name: str,
    threshold: float,
    max_wrong: float | None,
    independent: int | None = None,
) -> Evaluation:
    """All figures, from the answers of `model` or of models like it. At least one sentence must have a label."""
    inside = [answer for answer in answers if answer.row.label]
    outside = [answer for answer in answers if not answer.row.label]
    labels = [answer.row.label for answer in inside]
    confidences = np.array([answer.confidence for answer in inside + outside])
    own = np.array([answer.own_threshold for answer in inside + outside])
    is_right = np.array([answer.is_right for answer in inside])
    of_inside, of_outside = np.split(confidences, [len(inside)])

    rejection = Rejection.of(of_inside, is_right, of_outside, threshold, own, max_wrong)
    right = rejection.in_scope_accuracy
    refused = rejection.in_scope_rejected
    wrong = rejection.in_scope_wrong
    sample = independent or len(inside)
    scores = Scores.of(labels, [answer.top_intent for answer in inside])
    slots = _slot_scores(inside)
    return Evaluation(
        **vars(replace(scores, accuracy_interval=wilson_interval(scores.accuracy * sample, sample))),
        model=model_name,
        data=data_name,
        threshold=threshold,
        thresholds=dict(model.thresholds),
        right=right,
        refused=refused,
        wrong=wrong,
        independent=sample,
        intervals={
            name: wilson_interval(share * sample, sample)
            for name, share in {"right": right, "refused": refused, "wrong": wrong}.items()
        },
        negatives=len(outside),
        slot_f1=slots.slot_f1 if slots else None,
        exact_match=slots.exact_match if slots else None,
        unknown_labels=sorted(set(labels) - set(model.intents)),
        calibration_error=calibration_error(of_inside, is_right),
        rejection=rejection,
        mistakes=_mistakes(inside + outside, accepted(confidences, threshold, own)),
    )


def top_intents(model: Predictor, texts: Sequence[Text]) -> list[str | None]:
    """Each sentence's best intent, whatever its confidence. Text with no words has none."""
    return [each.intent for each in before_rejection(model, texts)]


def with_negatives(dataset: Dataset, out_of_scope: Sentences | None, *, test: bool) -> Dataset:
    """`dataset` with the sentences of `out_of_scope` among its negatives."""
    if out_of_scope is None:
        return dataset
    return replace(dataset, negatives=dataset.negatives + read_dataset(out_of_scope, test=test, labelled=False).rows)


def check_max_wrong(share: float | None) -> None:
    if share is not None and not 0 <= share < 1:
        raise BitintentError(f"the share of wrong actions must be from 0 to under 1, such as 0.02 or 2%, not {share:g}")


def _mistakes(answers: Sequence[Answer], is_accepted: np.ndarray) -> list[Mistake]:
    mistakes = []
    for answer, has_intent in zip(answers, is_accepted.tolist(), strict=True):
        row = answer.row
        label = row.label or None
        predicted = answer.top_intent if has_intent else None
        if predicted != label:
            mistakes.append(Mistake(row.text, label, predicted, answer.confidence, answer.top_intent, row.place))
    return sorted(mistakes, key=lambda mistake: -mistake.confidence)


def _slot_scores(answers: Sequence[Answer]) -> SlotScores | None:
    if all(answer.slots is None for answer in answers):
        return None
    return SlotScores.of(
        labels=[answer.row.label for answer in answers],
        marked=[[(span.name, span.start, span.end) for span in answer.row.spans] for answer in answers],
        answers=[answer.top_intent for answer in answers],
        found=[answer.slots or [] for answer in answers],
    )
