"""From a task to an `hd` model: the base table's rows, tuned to the task, pruned to its budget and binarized."""

from pathlib import Path

import numpy as np

from bitintent.extras import require
from bitintent.hd.budget import plan
from bitintent.hd.draft import Draft, check_learnable
from bitintent.hd.features import hash_features
from bitintent.hd.table import Table
from bitintent.model import Model
from bitintent.options import Options
from bitintent.progress import Tick
from bitintent.task import Task
from bitintent.teacher import Teacher
from bitintent.twin import train_with_twin


def train_hd(task: Task, options: Options) -> Model:
    require("train", "training")
    budget, base = plan(task, options), Table.load(options.base)
    hashes = hash_features(task.texts, budget.fold)
    check_learnable(task, hashes)
    teacher = None if options.teacher in (None, "none") else Teacher(options.teacher or "")
    taught = teacher.embed(task.texts, options.progress) if teacher else None
    from bitintent.hd.tuning import choose_schedule, tune  # imports TensorFlow, so all that may fail comes first

    schedule = choose_schedule(task)

    def fit(sentences: np.ndarray, tick: Tick) -> Model:
        vectors = None if taught is None else taught[sentences]
        draft = Draft(base, budget, hashes.subset(sentences), task.labels[sentences], options.seed, vectors)
        tune(draft, schedule, options.seed, tick)
        notes = (
            {"teacher": Path(teacher.name).resolve().name[:60], "teacher_share": round(draft.trust, 2)}
            if teacher
            else {}
        )
        return draft.as_model(task.intents, dict(notes))

    return train_with_twin(task, fit, schedule.steps, options)
