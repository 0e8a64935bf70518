"""Adds intents or examples to a model that exists, without the sentences that it was trained on."""

from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.data.examples import Data
from bitintent.models.encoder.model import EncoderModel
from bitintent.models.hd.model import HdModel
from bitintent.models.head import Head
from bitintent.models.model import Model
from bitintent.models.scoring import unit
from bitintent.training.hd.teaching import add_lesson
from bitintent.training.options import Options
from bitintent.training.prototypes import extend_head
from bitintent.training.task import check_learnable, read_task


def learn_lesson(model: Model, data: Data) -> tuple[Any, Head, int]:
    """The encoder and head that `model` has once it has learned `data`, and the count of sentences learned."""
    task = read_task(data, Options(max_bytes=model.max_bytes), least_intents=1)
    encoder: Any = model.encoder
    if isinstance(model, HdModel):
        encoder, head = add_lesson(encoder, model.head, task)
    elif isinstance(model, EncoderModel):
        vectors = unit(encoder.embed(task.texts))
        check_learnable(task, vectors.any(axis=1))
        head = extend_head(model.head, task.intents, vectors, task.labels)
    else:
        raise BitintentError(f"a {model.kind} model cannot be taught: train it again, or use an hd model")
    return encoder, head, task.examples
