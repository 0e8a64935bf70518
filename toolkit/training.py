"""Trains a model from a user's examples."""

from importlib import import_module
from typing import Any

from bitintent.examples import Data
from bitintent.model import Model
from bitintent.options import Options
from bitintent.task import read_task

_LENET = ("bitintent.lenet.trainer", "train_net")
_TRAINERS = {
    "hd": ("bitintent.hd.trainer", "train_hd"),
    "text-lenet": _LENET,
    "binary-lenet": _LENET,
    "binary-mlp": _LENET,
}


def train(data: Data, **options: Any) -> Model:
    """Train on a data file or on (text, intent) pairs. The same data and seed give the same model.

    `options` are the fields of `bitintent.options.Options`.
    """
    chosen = Options(**options)
    task = read_task(data, chosen.max_bytes)
    module, trainer = _TRAINERS[chosen.model]
    return getattr(import_module(module), trainer)(task, chosen)  # imports TensorFlow, so bad data is refused first
