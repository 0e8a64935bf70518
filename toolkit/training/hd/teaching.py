"""Makes a first `hd` model from the base table alone, and adds lessons to one that exists."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

from bitintent.core.modelfile import Tensor
from bitintent.core.progress import Tick
from bitintent.models.hd import buckets
from bitintent.models.hd.encoder import HdEncoder
from bitintent.models.head import Head
from bitintent.models.model import Model
from bitintent.models.scoring import unit
from bitintent.text.fold.building import build_fold_table, drops_accents
from bitintent.text.fold.spelling import Spelling, telling_marks
from bitintent.text.fold.table import FoldTable
from bitintent.training.base.table import Table
from bitintent.training.features import Bags, find_places, hash_features
from bitintent.training.hd.binarizing import Binarizer
from bitintent.training.hd.correcting import correct, doubted, shortfalls
from bitintent.training.hd.float_model import FloatModel, survey
from bitintent.training.hd.growing import add_features
from bitintent.training.hd.tuning import SHORT_STEPS, tune_prototypes
from bitintent.training.holdout import train_with_holdout
from bitintent.training.options import Options
from bitintent.training.prototypes import add_intents, join_intents, prototypes_of
from bitintent.training.task import Task, check_learnable

_GROWN_SIZE = 790_000  # bytes of tables and prototypes, which leaves the verifier room within 1 MB
# Guesses at how often the task's sentences have a feature: one that the model lacked, and one that it had.
_ADDED_FREQUENCY = 1e-4
_OWN_FREQUENCY = 3e-2


def first_model(task: Task, options: Options) -> Model:
    """A model whose rows are the base table's."""
    base = Table.load(options.base)
    budget, hashes = survey(task, options)

    def fit(sentences: np.ndarray, tick: Tick) -> Model:
        model = FloatModel(base, budget, hashes.subset(sentences), task.labels[sentences], options.seed)
        tune_prototypes(model, options.seed, tick)
        return model.as_model(task.intents, {})

    return train_with_holdout(task, fit, SHORT_STEPS, options)


@threadpool_limits.wrap(limits=1, user_api="blas")  # so that the order of additions does not depend on the cores
def add_lesson(encoder: HdEncoder, head: Head, task: Task) -> tuple[HdEncoder, Head]:
    """The encoder and head of a model that has learned `task` too. A lesson that it knows already changes nothing.

    New intents get prototypes. Then the rows of rare features move until every sentence has its intent.
    """
    encoder = replace(encoder, fold=_extend_fold(encoder.fold, task))
    hashes = hash_features(task.texts, encoder.fold)
    check_learnable(task, hashes.sizes())
    intents = join_intents(head, task.intents)
    labels = np.array(list(map(intents.index, task.intents)))[task.labels]
    is_new = labels >= len(head.intents)
    is_example = np.arange(len(labels)) < task.examples
    is_unsure = is_example & ~is_new
    _, of_lead, of_cosine = shortfalls(
        _cosines(encoder, head, hashes.subset(np.flatnonzero(is_unsure))), labels[is_unsure]
    )
    is_unsure[is_unsure] = of_lead + of_cosine > 0
    if not (is_new.any() or is_unsure.any()):
        return encoder, head

    base = Table.load()
    room = _GROWN_SIZE - encoder.fold.size_bytes - len(intents) * (2 * head.dim + 30)
    to_learn = hashes.subset(np.flatnonzero(is_new | is_unsure)).values
    encoder, added = add_features(encoder, to_learn, base, Binarizer(prototypes_of(head)), room)
    used = _UsedRows.of(encoder, hashes)
    head = add_intents(head, intents, unit(used.bags.sums(used.rows())), labels)

    prototypes = prototypes_of(head)
    freedom = _freedom(used, added, base)
    known = np.flatnonzero(is_example & ~is_new)
    is_example[known[doubted(used.rows(), freedom, used.bags.subset(known), labels[known], prototypes)]] = False
    examples = np.flatnonzero(is_example)
    bags = used.bags.subset(examples)
    correct(used.bits, used.weights, freedom, bags, labels[examples], prototypes, Binarizer(prototypes))
    return used.written_to(encoder), head


class _UsedRows(NamedTuple):
    """A copy of the rows that some sentences use."""

    keys: np.ndarray  # the hash of each
    places: np.ndarray  # its entry in the encoder
    bits: np.ndarray
    weights: np.ndarray
    bags: Bags  # the sentences, as numbers of these rows

    @classmethod
    def of(cls, encoder: HdEncoder, hashes: Bags) -> Self:
        keys = np.unique(hashes.values)
        places, weights = buckets.find(encoder.entries.array(), keys)
        known = np.flatnonzero(weights)
        # Two hashes may share an entry.
        places, firsts, numbers = np.unique(places[known], return_index=True, return_inverse=True)
        bags = hashes.among(keys[known])
        distinct = known[firsts]
        bits = encoder.rows.array()[places]
        return cls(keys[distinct], places, bits, weights[distinct], Bags(numbers[bags.values], bags.starts))

    def rows(self) -> np.ndarray:
        return buckets.unpack_rows(self.bits) * self.weights[:, None]

    def written_to(self, encoder: HdEncoder) -> HdEncoder:
        entries = encoder.entries.array().copy()
        entries.ravel()[self.places] = buckets.locate(self.keys, len(entries))[1] | self.weights
        rows = encoder.rows.array().copy()
        rows[self.places] = self.bits
        return replace(encoder, entries=Tensor.of(entries), rows=Tensor.of(rows))


def _extend_fold(fold: FoldTable, task: Task) -> FoldTable:
    """With the lesson's scripts, and the marks that tell its intents apart."""
    symbols = telling_marks(task.texts[: task.examples], task.labels[: task.examples].tolist())
    if not symbols and all(map(str.isascii, task.texts)):
        return fold
    spelling = Spelling(drops_accents(fold), symbols)
    return build_fold_table(task.texts, fold.max_bytes, compact=True, spelling=spelling, start=fold)


def _cosines(encoder: HdEncoder, head: Head, hashes: Bags) -> np.ndarray:
    """The sentences' scores, in which features without a row count as they do in the kernel."""
    used = _UsedRows.of(encoder, hashes)
    sums = used.bags.sums(used.rows())
    unknown = (hashes.sizes() - used.bags.sizes()) * encoder.unknown
    lengths = np.hypot(np.linalg.norm(sums, axis=1), unknown) + 1e-6
    return sums @ prototypes_of(head).T / lengths[:, None]


def _freedom(used: _UsedRows, added: np.ndarray, base: Table) -> np.ndarray:
    """How freely each row may move: the inverse of a guess at how many other sentences have its feature."""
    base_places = find_places(used.keys, base.keys)
    frequencies = np.where(base_places >= 0, base.frequencies[base_places], 0)
    frequencies += np.where(find_places(used.keys, added) >= 0, _ADDED_FREQUENCY, _OWN_FREQUENCY)
    return (_ADDED_FREQUENCY / frequencies).astype(np.float32)
