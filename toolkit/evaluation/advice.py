"""What to mend in the data, told from answers that models gave to sentences they had not seen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bitintent.core.predictor import Predictor
from bitintent.data.dataset import Row
from bitintent.evaluation.answers import Answer
from bitintent.evaluation.metrics import Evaluation

_SHARPNESS = np.geomspace(4, 64, 13, dtype=np.float32)  # of the softmax that turns scores into chances
_SLIP_RATES = np.geomspace(0.01, 0.2, 10)  # of labels that were given at random
_CHUNK = 1024  # sentences whose scores are held at once
_LEAST_OVERLAP = 2  # mistakes between two intents: one alone may be a slip


@dataclass(frozen=True)
class Suspect:
    """A row whose label is not the top intent of a model that never saw it."""

    text: str
    label: str
    predicted: str  # that top intent
    confidence: float
    suspicion: float  # the estimated chance that the label is a slip
    place: str


@dataclass(frozen=True)
class Overlap:
    """Two intents that are taken for each other."""

    intents: tuple[str, str]
    count: int  # in both directions
    share: float  # of the two intents' sentences


@dataclass(frozen=True)
class Need:
    """An intent that more examples would help."""

    intent: str
    examples: int
    right: float | None  # at the threshold, or None if it has too few different sentences to hold one out


def label_chances(model: Predictor, rows: Sequence[Row]) -> np.ndarray:
    """[row, sharpness]: the chance that a softmax of the model's scores gives to each row's label."""
    columns = {intent: column for column, intent in enumerate(model.intents)}
    chances = np.empty((len(rows), len(_SHARPNESS)))
    for start in range(0, len(rows), _CHUNK):
        chunk = rows[start : start + _CHUNK]
        scores = model.scores([row.text for row in chunk])
        gaps = scores - scores.max(axis=1, keepdims=True)
        at_labels = np.arange(len(chunk)), [columns[row.label] for row in chunk]
        for number, sharpness in enumerate(_SHARPNESS):
            weights = np.exp(sharpness * gaps, dtype=np.float64)
            chances[start : start + _CHUNK, number] = weights[at_labels] / weights.sum(axis=1)
    return chances


def find_suspects(answers: Sequence[Answer], chances: np.ndarray, intents: int) -> list[Suspect]:
    """The likeliest mislabelled first. `chances` is what `label_chances` gives for the answers' rows.

    A label is taken to follow the softmax or, at some rate, to be a slip that falls on any intent alike. The
    sharpness and the rate are those that make the labels likeliest, and Bayes' rule then gives each row's suspicion.
    """
    likelihoods = [np.log((1 - rate) * chances + rate / intents).sum(axis=0) for rate in _SLIP_RATES]
    best_rate, best_sharpness = np.unravel_index(np.argmax(likelihoods), np.shape(likelihoods))
    rate = _SLIP_RATES[best_rate]
    by_model = (1 - rate) * chances[:, best_sharpness]
    suspicions = (rate / intents) / (rate / intents + by_model)
    suspects = []
    for number in np.argsort(by_model, kind="stable"):
        row, top_intent, confidence, *_ = answers[number]
        if top_intent is not None and top_intent != row.label:
            suspects.append(Suspect(row.text, row.label, top_intent, confidence, float(suspicions[number]), row.place))
    return suspects


def find_overlaps(result: Evaluation) -> list[Overlap]:
    """The pairs that are confused most often, for their size, first."""
    sizes = {score.intent: score.examples for score in result.per_intent}
    counts = Counter[tuple[str, str]]()
    for confusion in result.confusions:
        if confusion.predicted is not None:
            first, second = sorted((confusion.intent, confusion.predicted))
            counts[first, second] += confusion.count
    overlaps = [
        Overlap(pair, count, count / (sizes[pair[0]] + sizes[pair[1]]))
        for pair, count in counts.items()
        if count >= _LEAST_OVERLAP
    ]
    return sorted(overlaps, key=lambda overlap: (-overlap.share, overlap.intents))


def find_needs(result: Evaluation, rows: Sequence[Row]) -> list[Need]:
    """The intents that one more example would help most, first. Those with no mistakes are left out.

    Errors fall as a power of the number of examples, so the gain from one more is the error rate over that number.
    """
    sizes = Counter(row.label for row in rows)
    tested = {score.intent: score.examples for score in result.per_intent if score.examples}
    missed = Counter(mistake.label for mistake in result.mistakes)
    untested = [Need(intent, sizes[intent], None) for intent in sorted(sizes) if intent not in tested]
    weak = [intent for intent in tested if missed[intent]]
    weak.sort(key=lambda intent: -missed[intent] / tested[intent] / sizes[intent])
    return untested + [Need(intent, sizes[intent], 1 - missed[intent] / tested[intent]) for intent in weak]
