"""From a task to an `encoder` model, with a fitted head, or with prototypes where they validate clearly better."""

from dataclasses import replace
from itertools import islice

import numpy as np

from bitintent.core.hub import short_name
from bitintent.core.progress import Tick
from bitintent.models.encoder.model import EncoderModel
from bitintent.models.head import Calibration, Head
from bitintent.models.model import Model
from bitintent.models.scoring import cosines, unit
from bitintent.training.encoder.finding import find_encoder
from bitintent.training.holdout import train_with_holdout
from bitintent.training.options import Options
from bitintent.training.prototypes import as_centres, class_means
from bitintent.training.softmax import Softmax
from bitintent.training.task import OUTSIDE, Task, check_learnable, endless_batches

_BATCH = 256
_EPOCHS, _LEAST_STEPS = 12, 100
_RATE = 0.003
_SHARPNESS = 22.0
_DROPOUT = 0.1  # the share of a vector's dimensions left out of each step
_EDGE_SHARE = 0.55  # of the examples' mean best score, since scores' range depends on the encoder and the head


def train(task: Task, options: Options) -> Model:
    encoder = find_encoder(options.encoder, "name another --encoder")
    vectors = unit(encoder.embed(task.texts, options.progress))
    check_learnable(task, vectors.any(axis=1))
    steps = max(_LEAST_STEPS, _EPOCHS * len(vectors) // _BATCH)
    to_fit, held = task.hold_back(options.seed)

    def make_head(kind: str, sentences: np.ndarray, tick: Tick) -> Head:
        own = vectors[sentences]
        labels = task.labels[sentences]
        means = class_means(own[labels != OUTSIDE], labels[labels != OUTSIDE])
        directions = unit(means) if kind == "prototypes" else _fit(unit(means), own, labels, steps, options.seed, tick)
        typical = float(np.mean(np.sum(means * directions, axis=1)))  # an example's score for its own intent
        prior = Calibration(*(round(value, 3) for value in (24 / typical, _EDGE_SHARE * typical, 20 / typical, -0.3)))
        return replace(Head.of(task.intents, directions, prior), centres=as_centres(means))

    def is_right(kind: str) -> np.ndarray:
        return cosines(make_head(kind, to_fit, lambda: None), vectors[held]).argmax(axis=1) == task.labels[held]

    # A fitted head is nearly always the better, so prototypes must win by twice what chance would give them.
    gains = is_right("prototypes").astype(int) - is_right("fitted") if len(held) else None
    kind = "prototypes" if gains is None or gains.sum() > 2 * np.linalg.norm(gains) else "fitted"
    notes = {"encoder": short_name(options.encoder), "head": kind}

    def fit(sentences: np.ndarray, tick: Tick) -> Model:
        return EncoderModel(encoder, make_head(kind, sentences, tick), notes)

    return train_with_holdout(task, fit, steps, options)


def _fit(
    prototypes: np.ndarray, vectors: np.ndarray, labels: np.ndarray, steps: int, seed: int, tick: Tick
) -> np.ndarray:
    """The prototypes after softmax regression."""
    random = np.random.default_rng(seed)
    softmax = Softmax(prototypes, _SHARPNESS)
    for step, batch in enumerate(islice(endless_batches(np.arange(len(labels)), _BATCH, random), steps)):
        is_kept = random.random((len(batch), vectors.shape[1]), np.float32) > _DROPOUT
        softmax.step(unit(vectors[batch] * is_kept), labels[batch], _RATE * (1 - step / steps))
        tick()
    return softmax.prototypes
