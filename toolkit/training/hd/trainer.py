"""From a task to an `hd` model: the base table's rows, tuned to the task, pruned to its budget and binarized."""

from threading import Lock

import numpy as np

from bitintent.core.extras import require
from bitintent.core.hub import short_name
from bitintent.core.progress import Tick
from bitintent.models.model import Model
from bitintent.training.base.table import Table
from bitintent.training.hd.float_model import FloatModel, survey
from bitintent.training.hd.teacher import consult
from bitintent.training.holdout import train_with_holdout
from bitintent.training.options import Options
from bitintent.training.task import Task


def train(task: Task, options: Options) -> Model:
    require("train", "training")
    base, (budget, hashes) = Table.load(options.base), survey(task, options)  # before the teacher's long pass
    task, taught = consult(task, options)
    if task.traffic:
        budget, hashes = survey(task, options)
    from bitintent.training.hd.tuning import (  # imports TensorFlow, so all that may fail comes first
        choose_schedule,
        tune,
    )

    schedule, drafting = choose_schedule(task), Lock()

    def fit(sentences: np.ndarray, tick: Tick) -> Model:
        with drafting:  # a draft's start takes the most memory, so the model and its twin take turns
            own = taught and taught.among(sentences)
            draft = FloatModel(base, budget, hashes.subset(sentences), task.labels[sentences], options.seed, own)
        tune(draft, schedule, options.seed, tick)
        notes = {"teacher": short_name(options.teacher or ""), "teacher_share": round(float(draft.trust.max()), 2)}
        return draft.as_model(task.intents, {} if taught is None else notes)

    return train_with_holdout(task, fit, schedule.steps, options)
