"""Trains a model on everything, beside a twin that holds some sentences back to measure and calibrate it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from bitintent.core.progress import Tick, run_together
from bitintent.models.model import Model
from bitintent.training.calibration import fit_calibration
from bitintent.training.options import Options
from bitintent.training.task import OUTSIDE, Task

Fit = Callable[[np.ndarray, Tick], Model]  # from the numbers of the task's sentences to learn


def train_with_holdout(task: Task, fit: Fit, steps: int, options: Options) -> Model:
    to_fit, held = task.hold_back(options.seed)
    labels = task.labels[held]
    inside = labels != OUTSIDE
    jobs = [partial(fit, np.arange(len(task.texts)))] + [partial(fit, to_fit)] * bool(
        inside.any() and not options.calibration
    )
    # On several threads, BLAS would fight the other job for the cores, and add in an order that depends on them.
    with threadpool_limits(1, "blas"):
        model, *twins = run_together(jobs, "training", len(jobs) * steps, options.progress)
    is_given = (task.labels != OUTSIDE) & (np.arange(len(task.texts)) < task.examples - task.traffic)
    counts = {"examples": int(is_given.sum()), "held_back": int(is_given[held].sum()), "seed": options.seed}
    head, training = replace(model.head, threshold=float(options.threshold)), model.training | counts
    if options.calibration:
        head = replace(head, calibration=options.calibration.head.calibration)
        training["held_back"] = 0
    if twins:
        scores = twins[0].scores([task.texts[index] for index in held])
        head = replace(head, calibration=fit_calibration(scores, labels, head.calibration))
        answers = scores.argmax(axis=1)
        if counts["held_back"]:
            training["held_back_accuracy"] = round(float(np.mean((answers == labels)[is_given[held]])), 4)
        if task.answers is not None:
            training["agreement"] = round(float(np.mean((answers == task.answers[held])[inside])), 4)
    return type(model)(model.encoder, head, training | ({"unlabelled": task.traffic} if task.traffic else {}))
