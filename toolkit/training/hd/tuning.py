"""Tunes a float model's rows and prototypes to its task."""

from typing import NamedTuple

import numpy as np

from bitintent.core.progress import Tick
from bitintent.training.hd.float_model import FloatModel
from bitintent.training.network import Network, Samples, Schedule
from bitintent.training.softmax import Softmax
from bitintent.training.task import OUTSIDE, Task

_EPOCHS = (7, 4)  # for a task of up to 30,000 sentences, and for one of 100,000 or more
_LEAST_STEPS = (300, 600)  # for a small task, and for one of 1,500 sentences or more
_MOST_STEPS = 2000  # past this, batches grow: a step's work on the prototypes is the same for any batch
_PRUNE_AT, _BINARIZE_AT = 0.33, 0.9  # shares of the steps
_SHARPNESS, _LEAST_SHARPNESS = 3.5, 6.0  # the first is multiplied by the logarithm of the number of intents
_IMITATION = 3.0  # the weight of a sentence's cosine to the teacher's vector


class _Settings(NamedTuple):
    """The settings that depend on the task. `Schedule` defines the first four."""

    row_rate: float
    prototype_rate: float
    dropout: float
    damping: float
    new_rate: float  # how much faster a row that the base table lacks learns
    steadying: float  # the weight of a sentence's cosine to the vector that the base table gave it

    def towards(self, other: "_Settings", share: float) -> "_Settings":
        return _Settings(*(own + share * (theirs - own) for own, theirs in zip(self, other, strict=True)))


# The more examples there are, and the less of their language the base table knows, the further the rows may move.
_TEN_EXAMPLES = _Settings(0.0008, 0.001, 0.55, 1.0, 1.5, 1.5)
_HUNDRED_EXAMPLES = _Settings(0.0025, 0.0025, 0.4, 0.3, 4.0, 0.9)
_TEN_FOREIGN = _Settings(0.003, 0.002, 0.6, 1.0, 4.0, 0.0)
_HUNDRED_FOREIGN = _Settings(0.0037, 0.0025, 0.5, 0.3, 4.0, 0.0)
SHORT_STEPS = 200  # of `tune_prototypes`
_SHORT_DROPOUT = 0.2


def count_steps(task: Task) -> int:
    """How many steps `tune` takes."""
    count = len(task.texts)
    least = np.interp(count, [500, 1500], _LEAST_STEPS)
    return int(np.clip(_draws(count) // _batch(count), least, _MOST_STEPS))


def _draws(sentences: int) -> int:
    """How many sentences all the steps should see together."""
    return int(sentences * np.interp(sentences, [30_000, 100_000], _EPOCHS))


def _batch(sentences: int) -> int:
    return max(int(np.clip(sentences // 8, 32, 128)), _draws(sentences) // _MOST_STEPS)


def _settings(model: FloatModel) -> _Settings:
    examples = len(model.labels) / len(model.prototypes)
    plenty = float(np.clip(np.log10(examples) - 1, 0, 1))
    native = _TEN_EXAMPLES.towards(_HUNDRED_EXAMPLES, plenty)
    return native.towards(_TEN_FOREIGN.towards(_HUNDRED_FOREIGN, plenty), model.foreign)


def tune(model: FloatModel, steps: int, seed: int, tick: Tick) -> None:
    """Train with every feature, then with those that the budget keeps, and last only the prototypes, on binary rows."""
    settings = _settings(model)
    schedule = Schedule(
        steps, _batch(len(model.labels)), settings.row_rate, settings.dropout, settings.prototype_rate, settings.damping
    )
    model.targets *= (model.trust * _IMITATION + (1 - model.trust) * settings.steadying)[:, None]
    model.targets[model.labels == OUTSIDE] = 0
    network = _network(model, schedule, seed)
    network.rates[model.is_new] = settings.new_rate

    def fit(start: float, end: float, moves_rows: bool = True) -> None:
        steps = range(int(start * schedule.steps), int(end * schedule.steps))
        network.fit(Samples(model.bags, model.targets, model.labels, model.epoch), steps, tick, moves_rows=moves_rows)

    fit(0, _PRUNE_AT)
    model.prune()
    fit(_PRUNE_AT, _BINARIZE_AT)
    model.binarize()
    fit(_BINARIZE_AT, 1, moves_rows=False)


def tune_prototypes(model: FloatModel, seed: int, tick: Tick) -> None:
    """Train the prototypes alone, and leave the rows as the base table has them."""
    model.prune()
    model.binarize()
    rate = 2 * _settings(model).prototype_rate
    schedule = Schedule(SHORT_STEPS, _batch(len(model.labels)), 0.0, _SHORT_DROPOUT, rate)
    samples = Samples(model.bags, model.targets, model.labels, model.epoch)
    _network(model, schedule, seed).fit(samples, range(schedule.steps), tick, moves_rows=False)


def _network(model: FloatModel, schedule: Schedule, seed: int) -> Network:
    """A network that trains the model's rows and prototypes in place."""
    softmax = Softmax(model.prototypes, sharpness=max(_LEAST_SHARPNESS, _SHARPNESS * np.log(len(model.prototypes))))
    model.prototypes = softmax.prototypes
    return Network(model.rows, softmax, schedule, seed)
