"""Trains a model on everything, beside a copy that holds some sentences back to measure and calibrate it."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from bitintent.core.progress import Tick, run_together
from bitintent.models.judge import Calibration
from bitintent.models.model import Model
from bitintent.training.calibration import even_sample, fit_calibration, fit_leniency
from bitintent.training.options import Options
from bitintent.training.task import OUTSIDE, Task
from bitintent.training.verifier.making import VerifierMaker, with_head
from bitintent.training.verifier.room import verifier_room

_SHORT = 64  # characters that every model reads to their end

Fit = Callable[[np.ndarray, Tick], Model]  # from the numbers of the task's sentences to learn


def train_with_holdout(task: Task, fit: Fit, steps: int, options: Options) -> Model:
    """The model that `fit` makes in `steps` ticks, with its verifier, its calibration and its record of training."""
    everything = np.arange(len(task.texts))
    kept, held = task.hold_back(options.seed)
    jobs = [partial(fit, everything)]
    if (task.labels[held] != OUTSIDE).any() and not options.calibration:
        jobs.append(partial(fit, kept))
    # On several threads, BLAS would fight the other job for the cores, and add in an order that depends on them.
    with threadpool_limits(1, "blas"):
        model, *holdouts = run_together(jobs, "training", len(jobs) * steps, options.progress)

    # A model that learned from cut sentences is meant to judge long texts by their start.
    is_cut = model.words(task.longest(_SHORT)).too_long.any()
    model = with_head(model, threshold=float(options.threshold), refuses_long=not is_cut)
    model.thresholds = options.thresholds or {}
    room = verifier_room(task, options)
    maker = VerifierMaker(task, model, room) if room else None
    if maker:
        model = with_head(model, verifier=maker.make(model, everything))

    record = {"examples": int(task.is_given().sum()), "held_back": 0, "seed": options.seed}
    if task.traffic:
        record["unlabelled"] = task.traffic
    calibration = (options.calibration or model).head.calibration
    for holdout in holdouts:
        holdout = with_head(holdout, verifier=maker.make(holdout, kept) if maker else None)
        calibration = _calibrate(holdout, task, held)
        limits = {"threshold": model.threshold, "thresholds": dict(model.thresholds)}
        record |= _measure(with_head(holdout, calibration=calibration, **limits), task, held)

    model = with_head(model, calibration=calibration)
    if maker:
        model = with_head(model, verifier=maker.give_verdicts(model))
        warn_of_lost_intents(model, task)
    model.training = model.training | record
    return model


def _calibrate(holdout: Model, task: Task, held: np.ndarray) -> Calibration:
    texts = [task.texts[index] for index in held]
    labels = task.labels[held]
    scores = holdout.scores(texts)
    calibration = fit_calibration(scores, labels, holdout.head.calibration)
    if not holdout.head.verifier:
        return calibration
    answers = with_head(holdout, calibration=calibration).predict_many(texts)
    confidences = np.array([answer.confidence for answer in answers])
    counted = (scores.argmax(axis=1) == labels) & even_sample(labels)
    examples = float(np.median(np.bincount(task.labels[task.labels != OUTSIDE])))
    return calibration._replace(leniency=fit_leniency(scores[counted], confidences[counted], calibration, examples))


def _measure(holdout: Model, task: Task, held: np.ndarray) -> dict[str, Any]:
    """The figures on held-back sentences, for the record of training."""
    texts = [task.texts[index] for index in held]
    labels = task.labels[held]
    tops = holdout.scores(texts).argmax(axis=1)
    is_refused = np.array([answer.intent is None for answer in holdout.predict_many(texts)])
    is_right = tops == labels
    given = task.is_given()[held]
    shares = {}
    if given.any():
        shares["held_back_accuracy"] = is_right[given].mean()
        shares["right"] = (is_right & ~is_refused)[given].mean()
        shares["refused"] = is_refused[given].mean()
        shares["wrong"] = (~is_right & ~is_refused)[given].mean()
    if task.answers is not None:
        shares["agreement"] = (tops == task.answers[held])[labels != OUTSIDE].mean()
    return {"held_back": int(given.sum())} | {name: round(float(share), 4) for name, share in shares.items()}


def warn_of_lost_intents(model: Model, task: Task) -> None:
    """Warn of each intent that the model does not give for most of its own examples."""
    given = np.flatnonzero(task.is_given())
    labels = task.labels[given]
    answers = model.predict_many([task.texts[index] for index in given])
    is_right = [answer.intent == task.intents[label] for answer, label in zip(answers, labels.tolist(), strict=True)]
    lost = np.flatnonzero(2 * np.bincount(labels, is_right) < np.bincount(labels))
    if len(lost):
        names = ", ".join(task.intents[number] for number in lost[:10])
        more = f" and {len(lost) - 10} more" if len(lost) > 10 else ""
        warnings.warn(
            f"most of the examples of {names}{more} are refused or given another intent. Lower the threshold, "
            "or run check to find sentences that stand under two intents",
            stacklevel=2,
        )
