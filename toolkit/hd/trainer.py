"""From a task to an `hd` model: the base table's rows, tuned to the task, pruned to its budget and binarized."""

from threading import Lock

import numpy as np

from bitintent.extras import require
from bitintent.hd.budget import plan
from bitintent.hd.draft import Draft
from bitintent.hd.features import hash_features
from bitintent.hd.table import Table
from bitintent.model import Model
from bitintent.options import Options
from bitintent.progress import Tick
from bitintent.task import Task, check_learnable
from bitintent.teacher import consult, short_name
from bitintent.twin import train_with_twin


def train_hd(task: Task, options: Options) -> Model:
    require("train", "training")
    check_learnable(task, hash_features(task.texts, plan(task, options).fold).sizes())  # before the teacher's long pass
    base, (task, taught) = Table.load(options.base), consult(task, options)
    budget = plan(task, options)
    hashes = hash_features(task.texts, budget.fold)
    from bitintent.hd.tuning import choose_schedule, tune  # imports TensorFlow, so all that may fail comes first

    schedule, drafting = choose_schedule(task), Lock()

    def fit(sentences: np.ndarray, tick: Tick) -> Model:
        with drafting:  # a draft's start takes the most memory, so the model and its twin take turns
            vectors = None if taught is None else taught[sentences]
            draft = Draft(base, budget, hashes.subset(sentences), task.labels[sentences], options.seed, vectors)
            del vectors
        tune(draft, schedule, options.seed, tick)
        notes = {"teacher": short_name(options.teacher or ""), "teacher_share": round(draft.trust, 2)}
        return draft.as_model(task.intents, {} if taught is None else notes)

    return train_with_twin(task, fit, schedule.steps, options)
