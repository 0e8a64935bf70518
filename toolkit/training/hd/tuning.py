"""Tunes a float model's rows and prototypes to its task."""

from dataclasses import replace

import numpy as np

from bitintent.core.progress import Tick
from bitintent.training.hd.float_model import FloatModel
from bitintent.training.network import Network, Samples, Schedule
from bitintent.training.softmax import Softmax
from bitintent.training.task import Task

_NEW_RATE = 4.0  # a row that the base table lacks has everything to learn
_FOREIGN_RATE, _FOREIGN_DROPOUT = 0.003, 0.1  # in another language the rows go further, and lose more features
_EPOCHS = 10
_LEAST_STEPS = 300
_MOST_STEPS = 3000  # past this, batches grow: a step's work on the prototypes is the same for any batch
_PRUNE_AT, _BINARIZE_AT = 0.33, 0.9  # shares of the steps
_SHARPNESS, _LEAST_SHARPNESS = 3.5, 6.0  # the first is multiplied by the logarithm of the number of intents
_IMITATION = 3.0  # the weight of a sentence's cosine to the teacher's vector
_OWN_IMITATION = 0.9  # with no teacher the targets are the base table's own vectors, which only hold it steady


def choose_schedule(task: Task) -> Schedule:
    """The more examples an intent has, the further the rows may move, and the less they are held back."""
    count = len(task.texts)
    batch = max(min(128, max(32, count // 8)), _EPOCHS * count // _MOST_STEPS)
    plenty = _plenty(task)
    return Schedule(
        steps=max(_LEAST_STEPS, _EPOCHS * count // batch),
        batch=batch,
        row_rate=float(np.interp(plenty, [1, 2], [0.001, 0.002])),
        dropout=float(np.interp(plenty, [1, 2], [0.5, 0.4])),
        damping=float(np.interp(plenty, [1, 2], [1.0, 0.3])),
    )


def choose_short_schedule(task: Task) -> Schedule:
    """For `tune_prototypes`."""
    rate = float(np.interp(_plenty(task), [1, 2], [0.002, 0.005]))
    return replace(choose_schedule(task), steps=200, dropout=0.2, prototype_rate=rate)


def _plenty(task: Task) -> float:
    """The logarithm of the sentences that an intent has: 1 for ten, and 2 for a hundred."""
    return float(np.log10(len(task.texts) / len(task.intents)))


def tune(model: FloatModel, schedule: Schedule, seed: int, tick: Tick) -> None:
    """Train with every feature, then with those that the budget keeps, and last only the prototypes, on binary rows."""
    foreign = model.foreign
    schedule = replace(
        schedule,
        row_rate=schedule.row_rate + foreign * (_FOREIGN_RATE - schedule.row_rate),
        dropout=schedule.dropout + foreign * _FOREIGN_DROPOUT,
    )
    pulls = model.trust * _IMITATION + (1 - model.trust) * (1 - foreign) * _OWN_IMITATION
    model.targets *= pulls[:, None]
    network = _network(model, schedule, seed)
    network.rates[model.is_new] = _NEW_RATE

    def fit(start: float, end: float, moves_rows: bool = True) -> None:
        steps = range(int(start * schedule.steps), int(end * schedule.steps))
        network.fit(Samples(model.bags, model.targets, model.labels, model.epoch), steps, tick, moves_rows=moves_rows)

    fit(0, _PRUNE_AT)
    model.prune()
    fit(_PRUNE_AT, _BINARIZE_AT)
    model.binarize()
    fit(_BINARIZE_AT, 1, moves_rows=False)


def tune_prototypes(model: FloatModel, schedule: Schedule, seed: int, tick: Tick) -> None:
    """Train the prototypes alone, and leave the rows as the base table has them."""
    model.prune()
    model.binarize()
    samples = Samples(model.bags, model.targets, model.labels, model.epoch)
    _network(model, schedule, seed).fit(samples, range(schedule.steps), tick, moves_rows=False)


def _network(model: FloatModel, schedule: Schedule, seed: int) -> Network:
    """A network that trains the model's rows and prototypes in place."""
    softmax = Softmax(model.prototypes, sharpness=max(_LEAST_SHARPNESS, _SHARPNESS * np.log(len(model.prototypes))))
    model.prototypes = softmax.prototypes
    return Network(model.rows, softmax, schedule, seed)
