"""Trains a model on everything, beside a twin that holds some sentences back to measure and calibrate it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from bitintent.calibration import fit_calibration
from bitintent.model import Model
from bitintent.options import Options
from bitintent.progress import Tick, run_together
from bitintent.task import Task

Fit = Callable[[np.ndarray, Tick], Model]  # from the numbers of the task's sentences to learn


def train_with_twin(task: Task, fit: Fit, steps: int, options: Options) -> Model:
    seed, progress = options.seed, options.progress
    to_fit, held = task.hold_back(seed)
    jobs = [partial(fit, np.arange(len(task.texts)))] + [partial(fit, to_fit)] * bool(len(held))
    model, *twins = run_together(jobs, "training", len(jobs) * steps, progress)
    head, training = model.head, model.training | {"examples": len(task.texts), "seed": seed, "held_back": len(held)}
    if twins:
        scores = twins[0].scores([task.texts[index] for index in held])
        head = replace(head, calibration=fit_calibration(scores, task.labels[held], head.calibration))
        training["held_back_accuracy"] = round(float(np.mean(scores.argmax(axis=1) == task.labels[held])), 4)
    return type(model)(model.encoder, head, training)
