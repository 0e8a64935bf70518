"""From a task to an `hd` model: the base table's rows, tuned to the task, pruned to its budget and binarized."""

import os

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.progress import Tick
from bitintent.models.model import Model
from bitintent.training.base.table import Table
from bitintent.training.hd.float_model import FloatModel, survey
from bitintent.training.hd.tuning import count_steps, tune
from bitintent.training.holdout import train_with_holdout
from bitintent.training.options import Options
from bitintent.training.task import Task


def train(task: Task, options: Options) -> Model:
    base = Table.load(options.base)
    budget, hashes = survey(task, options)  # may refuse the task, so it comes before the teacher's long pass
    teacher = os.fspath(options.teacher or "none")
    taught = None
    if teacher != "none":
        from bitintent.training.hd.teacher import consult

        task, taught = consult(task, options)
        if task.traffic:
            budget, hashes = survey(task, options)
    elif options.unlabelled is not None:
        raise BitintentError("--unlabelled needs a --teacher that is a fine-tuned classifier, to label it")
    steps = count_steps(task)

    def fit(sentences: np.ndarray, tick: Tick) -> Model:
        own = taught.among(sentences) if taught else None
        model = FloatModel(base, budget, hashes.subset(sentences), task.labels[sentences], options.seed, own)
        tune(model, steps, options.seed, tick)
        notes = {"teacher": own.teacher, "teacher_share": round(float(model.trust.max()), 2)} if own else {}
        return model.as_model(task.intents, notes)

    return train_with_holdout(task, fit, steps, options)
