"""Teaches an `hd` model from prototypes alone, with NumPy and nothing more."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bitintent.core.modelfile import Tensor
from bitintent.core.progress import Tick
from bitintent.models.hd import buckets
from bitintent.models.hd.encoder import HdEncoder
from bitintent.models.hd.spec import MAX_WEIGHT, WAYS
from bitintent.models.head import Head
from bitintent.models.model import Model
from bitintent.models.scoring import unit
from bitintent.text.fold.building import build_fold_table
from bitintent.training.base.table import Table
from bitintent.training.features import Bags, hash_features
from bitintent.training.hd.float_model import FloatModel, survey
from bitintent.training.holdout import train_with_holdout
from bitintent.training.options import Options
from bitintent.training.prototypes import extend_head
from bitintent.training.task import Task, check_learnable

_NEW_WEIGHT = 2
_NEW_SHARE = 0.05  # of a model's rows, the most that one lesson may give to features that it lacks


def first_model(task: Task, options: Options) -> Model:
    """A model whose rows are the base table's."""
    base = Table.load(options.base)
    budget, hashes = survey(task, options)

    def fit(sentences: np.ndarray, _: Tick) -> Model:
        floats = FloatModel(base, budget, hashes.subset(sentences), task.labels[sentences], options.seed)
        floats.prune()
        floats.binarize()
        model = floats.as_model(task.intents, {})
        return type(model)(model.encoder, extend_head(model.head, task.intents, floats.vectors(), floats.labels), {})

    return train_with_holdout(task, fit, 0, options)


def add_lesson(encoder: HdEncoder, head: Head, task: Task) -> tuple[HdEncoder, Head]:
    if not all(map(str.isascii, task.texts)):
        encoder = replace(
            encoder, fold=build_fold_table(task.texts, encoder.fold.max_bytes, compact=True, start=encoder.fold)
        )
    hashes = hash_features(task.texts, encoder.fold)
    check_learnable(task, hashes.sizes())
    keys = np.unique(hashes.values)
    is_new, bags = buckets.find(encoder.slots.array(), keys)[1] == 0, hashes.among(keys)
    encoder = _add_features(encoder, hashes, head.intents)
    places, weights = buckets.find(encoder.slots.array(), keys)
    signs = buckets.unpack_rows(encoder.rows.array()[places])
    head = extend_head(head, task.intents, unit(bags.sums(signs * weights[:, None])), task.labels)

    # Where prototypes alone leave an example wrong, its new features turn to its intent and grow until it is right.
    prototypes, is_free = head.prototypes.array().astype(np.float32), is_new & (weights > 0)
    wanted = np.array(list(map(head.intents.index, task.intents)))[task.labels[: task.examples]]
    for _ in range(MAX_WEIGHT):
        answers = (bags.sums(signs * weights[:, None]) @ prototypes.T).argmax(axis=1)[: task.examples]
        if np.all(answers == wanted):
            break
        for sentence in np.flatnonzero(answers != wanted):
            features = bags.values[bags.starts[sentence] : bags.starts[sentence + 1]]
            free = features[is_free[features]]
            signs[free] = np.where(2 * prototypes[wanted[sentence]] >= prototypes[answers[sentence]], 1, -1)
            weights[free] = np.minimum(weights[free] + 1, MAX_WEIGHT)
    entries, rows = encoder.slots.array().copy(), encoder.rows.array().copy()
    entries.ravel()[places[is_free]] = buckets.locate(keys[is_free], len(entries))[1] | weights[is_free]
    rows[places[is_free]] = buckets.pack_rows(signs[is_free])
    return replace(encoder, slots=Tensor.of(entries), rows=Tensor.of(rows)), head


def _add_features(encoder: HdEncoder, hashes: Bags, intents: Sequence[str]) -> HdEncoder:
    """Give random rows to the commonest features that have none, each in place of its bucket's least useful."""
    entries = encoder.slots.array().copy()
    rows = encoder.rows.array().reshape(len(entries), WAYS, -1).copy()
    keys, counts = np.unique(hashes.values, return_counts=True)
    lacking = buckets.find(entries, keys)[1] == 0
    new = keys[lacking][np.argsort(-counts[lacking], kind="stable")[: int(_NEW_SHARE * entries.size)]]
    random = np.random.default_rng([len(intents), *new[:4].tolist()])
    for bucket, tag in zip(*buckets.locate(new, len(entries)), strict=True):
        entries[bucket, 1:], rows[bucket, 1:] = entries[bucket, :-1], rows[bucket, :-1]
        entries[bucket, 0] = tag | _NEW_WEIGHT
        rows[bucket, 0] = np.frombuffer(random.bytes(rows.shape[2]), np.uint8)
    return replace(encoder, slots=Tensor.of(entries), rows=Tensor.of(rows.reshape(entries.size, -1)))
