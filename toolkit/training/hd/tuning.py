"""Tunes a draft's rows and prototypes to its task."""

from dataclasses import replace

import numpy as np

from bitintent.core.progress import Tick
from bitintent.training.features import Bags
from bitintent.training.hd.float_model import FloatModel
from bitintent.training.network import Lesson, Network, Schedule
from bitintent.training.task import Task

_NEW_RATE = 4.0  # a row that the base table lacks has everything to learn
_FOREIGN_RATE, _FOREIGN_DROPOUT = 0.003, 0.1  # in another language the rows go further, and lose more features
_EPOCHS = 10
_MOST_STEPS = 3000  # past this, batches grow: a step's work on the prototypes is the same for any batch
_PRUNE_AT, _BINARIZE_AT = 0.33, 0.9
_OWN_IMITATION = 0.3  # with no teacher the targets are the base table's own vectors, which only hold it steady


def choose_schedule(task: Task) -> Schedule:
    count, intents = len(task.texts), len(task.intents)
    batch = max(min(128, max(32, count // 8)), _EPOCHS * count // _MOST_STEPS)
    plenty = np.log10(count / intents)
    return Schedule(
        steps=max(300, _EPOCHS * count // batch),
        batch=batch,
        row_rate=float(np.interp(plenty, [1, 2], [0.001, 0.002])),
        dropout=float(np.interp(plenty, [1, 2], [0.5, 0.4])),
        damping=float(np.interp(plenty, [1, 2], [1.0, 0.3])),
        imitation=3.0,
        cosine_scale=max(6.0, 3.5 * float(np.log(intents))),
    )


def tune(draft: FloatModel, schedule: Schedule, seed: int, tick: Tick) -> None:
    """Three stretches: with every feature, with those that the budget has rows for, and with binary rows."""
    foreign = draft.foreign
    schedule = replace(
        schedule,
        row_rate=schedule.row_rate + foreign * (_FOREIGN_RATE - schedule.row_rate),
        dropout=schedule.dropout + foreign * _FOREIGN_DROPOUT,
    )
    targets = draft.targets * (draft.trust + (1 - draft.trust) * (1 - foreign) * _OWN_IMITATION)[:, None]
    # The network holds only the rows that the task's sentences touch.
    keys = np.intersect1d(draft.table.keys, draft.hashes.values)
    places = np.searchsorted(draft.table.keys, keys)
    network = Network(draft.table.rows[places], draft.prototypes, schedule, seed)
    bags = draft.hashes.among(keys)
    network.rates.assign(np.where(draft.is_new[places], _NEW_RATE, 1).astype(np.float32))

    def stretch(start: float, end: float, binary: bool = False) -> None:
        _, there, here = np.intersect1d(draft.table.keys, keys, assume_unique=True, return_indices=True)
        if start:
            network.write(here, draft.table.rows[there])
        kept = bags.among(here)
        lesson = Lesson(Bags(here[kept.values], kept.starts), targets, draft.labels)
        network.fit(lesson, range(int(start * schedule.steps), int(end * schedule.steps)), tick, binary)
        draft.table.rows[there], draft.prototypes = network.read(here), np.asarray(network.prototypes)

    stretch(0, _PRUNE_AT)
    draft.prune()
    stretch(_PRUNE_AT, _BINARIZE_AT)
    draft.binarize()
    stretch(_BINARIZE_AT, 1, binary=True)
