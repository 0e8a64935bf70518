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
from bitintent.training.task import OUTSIDE, OUTSIDE_COSINE, Task, check_learnable, endless_batches

_BATCH, _RATE, _COSINE_SCALE = 256, 0.003, 22.0
_EDGE_SHARE = 0.55  # of the examples' mean best score, since scores' range depends on the encoder and the head


def train(task: Task, options: Options) -> Model:
    encoder = find_encoder(options.encoder, "name another --encoder")
    vectors = unit(encoder.embed(task.texts, options.progress))
    check_learnable(task, vectors.any(axis=1))
    steps, (to_fit, held) = max(100, 12 * len(vectors) // _BATCH), task.hold_back(options.seed)

    def make_head(kind: str, sentences: np.ndarray, tick: Tick) -> Head:
        own, labels = vectors[sentences], task.labels[sentences]
        means = class_means(own[labels != OUTSIDE], labels[labels != OUTSIDE])
        directions = unit(means) if kind == "prototypes" else _fit(unit(means), own, labels, steps, options.seed, tick)
        typical = float(np.mean(np.sum(unit(means) * directions, axis=1) * np.linalg.norm(means, axis=1)))
        prior = Calibration(*(round(value, 3) for value in (24 / typical, _EDGE_SHARE * typical, 20 / typical, -0.3)))
        return replace(Head.of(task.intents, directions, prior), centres=as_centres(means))

    def is_right(kind: str) -> np.ndarray:
        return cosines(make_head(kind, to_fit, lambda: None), vectors[held]).argmax(axis=1) == task.labels[held]

    # A fitted head is nearly always the better, so prototypes must win by twice what chance would give them.
    gains = is_right("prototypes").astype(int) - is_right("fitted") if len(held) else None
    kind = "prototypes" if gains is None or gains.sum() > 2 * np.linalg.norm(gains) else "fitted"
    notes = {"encoder": short_name(options.encoder), "head": kind}
    return train_with_holdout(task, lambda *job: EncoderModel(encoder, make_head(kind, *job), notes), steps, options)


def _fit(
    prototypes: np.ndarray, vectors: np.ndarray, labels: np.ndarray, steps: int, seed: int, tick: Tick
) -> np.ndarray:
    """Softmax regression on cosines, from the prototypes, with a share of each vector's dimensions left out."""
    random, velocity = np.random.default_rng(seed), np.zeros_like(prototypes)
    for step, batch in enumerate(islice(endless_batches(np.arange(len(labels)), _BATCH, random), steps)):
        drawn = unit(vectors[batch] * (random.random((len(batch), vectors.shape[1]), np.float32) > 0.1))
        floors = np.where(labels[batch] == OUTSIDE, OUTSIDE_COSINE, -1).astype(np.float32)[:, None]
        chances = np.exp(_COSINE_SCALE * np.hstack([floors, drawn @ prototypes.T]))
        chances /= chances.sum(axis=1, keepdims=True)
        chances[np.arange(len(batch)), labels[batch] - OUTSIDE] -= 1
        velocity = 0.8 * velocity + chances[:, 1:].T @ drawn
        prototypes = unit(prototypes - velocity * np.float32(_RATE * (1 - step / steps) / (velocity.std() + 1e-2)))
        tick()
    return prototypes
