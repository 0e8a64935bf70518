"""Adds intents or examples to a model that exists, without the sentences that it was trained on."""

from dataclasses import replace
from typing import Any

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.modelfile import Tensor
from bitintent.data.examples import Data
from bitintent.models.encoder.model import EncoderModel
from bitintent.models.hd.model import HdModel
from bitintent.models.head import Head
from bitintent.models.model import Model
from bitintent.models.scoring import unit
from bitintent.training.hd.teaching import add_lesson
from bitintent.training.holdout import warn_of_lost_intents
from bitintent.training.options import Options
from bitintent.training.prototypes import extend_head
from bitintent.training.task import Task, check_learnable, read_task
from bitintent.training.verifier.making import VerifierMaker, lexicon_of, with_head
from bitintent.training.verifier.room import room_for_lesson


def learn_lesson(model: Model, data: Data) -> tuple[Any, Head, int]:
    """The encoder and head that `model` has once it has learned `data`, and the count of sentences learned."""
    task = read_task(data, Options(max_bytes=model.max_bytes), least_intents=0)
    if not task.intents and not model.head.verifier:
        raise BitintentError("this model has no verifier, so it cannot learn from negatives alone: train it again")
    encoder, head = _learn_scores(model, replace(model.head, verifier=None, decoys=None), task)
    taught = type(model)(encoder, head, {})
    taught = with_head(taught, decoys=_decoys_left(taught, model.head.decoys, task))
    if verifier := model.head.verifier:
        maker = VerifierMaker(task, taught, room_for_lesson(taught), lexicon_of(taught, verifier))
        taught = with_head(taught, verifier=maker.extend(taught, model.head))
        taught = with_head(taught, verifier=maker.give_verdicts(taught, corrects=True))
    warn_of_lost_intents(taught, task)
    return encoder, taught.head, task.examples


def _learn_scores(model: Model, head: Head, task: Task) -> tuple[Any, Head]:
    """The encoder and head that give the lesson's examples their top intents. Its negatives are the verifier's."""
    task = task.without_negatives()
    if not task.intents and isinstance(model, HdModel | EncoderModel):
        return model.encoder, head
    if isinstance(model, HdModel):
        return add_lesson(model.encoder, head, task)
    if isinstance(model, EncoderModel):
        vectors = unit(model.encoder.embed(task.texts))
        check_learnable(task, vectors.any(axis=1))
        return model.encoder, extend_head(head, task.intents, vectors, task.labels)
    raise BitintentError(f"a {model.kind} model cannot be taught: train it again, or use an hd model")


def _decoys_left(model: Model, decoys: Tensor | None, task: Task) -> Tensor | None:
    """Those that take none of the lesson's examples. The others stand for a forgotten intent that is taught again."""
    if not decoys:
        return None
    texts = [task.texts[index] for index in np.flatnonzero(task.is_given())]
    rows = np.concatenate([model.head.prototypes.array(), decoys.array()])
    names = tuple(map(str, range(len(rows))))
    rivals = with_head(model, intents=names, prototypes=Tensor.of(rows), centres=None, thresholds={})
    winners = rivals.scores(texts).argmax(axis=1) - len(model.intents)
    left = np.delete(decoys.array(), winners[winners >= 0], axis=0)
    return Tensor.of(left) if len(left) else None
