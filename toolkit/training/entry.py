"""Trains a model from a user's examples."""

import re
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from importlib import import_module
from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath
from bitintent.core.predictor import Predictor
from bitintent.core.sizes import parse_size
from bitintent.data.examples import Data, name_of, read_dataset
from bitintent.loading.kinds import KINDS
from bitintent.loading.opening import load
from bitintent.models.model import Model
from bitintent.training.options import Options
from bitintent.training.tagger.trainer import DEFAULT_SIZE, has_slots, size_of, train_tagger
from bitintent.training.task import Task, read_task

_FIRST_LESSON_OPTIONS = frozenset({"max_size", "dim", "max_bytes", "base", "seed"})
_MANY_INTENTS = 150  # more than these need all of a model's default size, so a tagger comes on top of it


def train(data: Data, **options: Any) -> Model:
    """Train a model. It learns slots too if the examples mark any. The same data and seed give the same model.

    Args:
        data: A data file, (text, intent) pairs or a `Dataset`.
        options: The fields of `bitintent.training.options.Options`.

    Example:
        >>> model = train([("dim the [hall](room)", "dim"), ("lock the door", "lock")])
    """
    return _make_model(data, Options(**options), _train_kind)


def teach(data: Data, start: Predictor | StrPath | None = None, **options: Any) -> Model:
    """Make a model from prototypes, or add to one, in a second or two.

    Args:
        data: A data file, (text, intent) pairs or a `Dataset`.
        start: A model or its file, of which a copy learns `data`. Without one, the model comes from the base table.
        options: Only without `start`: `train`'s `max_size`, `dim`, `max_bytes`, `base` and `seed`.

    Example:
        >>> model = teach([("order a pizza", "food")], start="home.bit")
    """
    from bitintent.training.hd.teaching import first_model

    if unknown := sorted(options.keys() - (frozenset() if start else _FIRST_LESSON_OPTIONS)):
        activity = "teaching a model that exists" if start else "teaching"
        raise BitintentError(f"--{unknown[0].replace('_', '-')} is not for {activity}")
    if start is None:
        return _make_model(data, Options(**options), first_model)
    model = start if isinstance(start, Predictor) else load(start)
    if not isinstance(model, Model):
        raise BitintentError("an export cannot be taught: teach the .bit model, and export it again")
    return copy(model).teach(data)


def _train_kind(task: Task, options: Options) -> Model:
    """A trainer may import TensorFlow, so it is imported only once the data has proved sound."""
    trainer = import_module(f"bitintent.training.{KINDS[options.model].family}.trainer")
    return trainer.train(task, options)


def _make_model(data: Data, options: Options, make: Callable[[Task, Options], Model]) -> Model:
    """The model that `make` gives, with a tagger if the data has slots. That takes about half of the size."""
    dataset = read_dataset(data)
    task = read_task(dataset, options, name=name_of(data))
    if not has_slots(dataset):
        return make(task, options)
    total = 2 * DEFAULT_SIZE if options.max_size is None else parse_size(options.max_size)
    tagger = train_tagger(dataset, task.max_bytes, size=total // 2, seed=options.seed, progress=options.progress)
    if tagger is None or "max_size" not in KINDS[options.model].options:
        return make(task, options).with_tagger(tagger)
    taken = size_of(tagger)
    if options.max_size is None:
        rest = None if len(task.intents) > _MANY_INTENTS else max(total - taken, DEFAULT_SIZE)
        return make(task, replace(options, max_size=rest)).with_tagger(tagger)
    try:
        return make(task, replace(options, max_size=max(total - taken, 1))).with_tagger(tagger)
    except BitintentError as error:
        if not (rest_needed := re.search(r"the smallest is (\d+)KB$", str(error))):
            raise
        least = int(rest_needed[1]) + taken // 1000 + 1
        raise BitintentError(f"no model with these slots fits in {total} bytes: the smallest is {least}KB") from error
