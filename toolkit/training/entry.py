"""Trains a model from a user's examples."""

from copy import copy
from importlib import import_module
from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath
from bitintent.core.predictor import Predictor
from bitintent.data.examples import Data
from bitintent.loading.kinds import KINDS
from bitintent.loading.opening import load
from bitintent.models.model import Model
from bitintent.training.options import Options
from bitintent.training.task import read_task


def train(data: Data, **options: Any) -> Model:
    """Train on a data file or on (text, intent) pairs. The same data and seed give the same model.

    `options` are the fields of `bitintent.options.Options`.
    """
    chosen = Options(**options)
    task = read_task(data, chosen)
    # A trainer may import TensorFlow, so bad data is refused first.
    trainer = import_module(f"bitintent.training.{KINDS[chosen.model].family}.trainer")
    return trainer.train(task, chosen)


def teach(data: Data, start: Predictor | StrPath | None = None, **options: Any) -> Model:
    """A model made from prototypes, in a second or two, with no TensorFlow and no download.

    With `start`, a model or its file, it is a copy of that which has learned `data` too. Without, it comes from
    the base table, and `options` may be `train`'s `max_size`, `dim`, `max_bytes`, `base` and `seed`.
    """
    from bitintent.training.hd.teaching import first_model

    if unknown := sorted(options.keys() - (set() if start else {"max_size", "dim", "max_bytes", "base", "seed"})):
        raise BitintentError(
            f"--{unknown[0].replace('_', '-')} is not for teaching" + " a model that exists" * bool(start)
        )
    if start is None:
        chosen = Options(**options)
        return first_model(read_task(data, chosen), chosen)
    model = start if isinstance(start, Predictor) else load(start)
    if not isinstance(model, Model):
        raise BitintentError("an export cannot be taught: teach the .bit model, and export it again")
    return copy(model).teach(data)
