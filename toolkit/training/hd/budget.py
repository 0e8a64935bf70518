"""Chooses the shape of an `hd` model from its task and the size that its file may have."""

import json
import math
from typing import NamedTuple

from bitintent.core.errors import BitintentError
from bitintent.core.sizes import parse_size
from bitintent.models.hd.spec import MAX_BUCKETS, WAYS
from bitintent.models.head import BLOCK, MAX_DIM
from bitintent.text.fold.building import build_fold_table
from bitintent.text.fold.spelling import choose_spelling
from bitintent.text.fold.table import FoldTable
from bitintent.training.options import DEFAULT_SIZE, Options
from bitintent.training.task import Task
from bitintent.training.verifier.room import verifier_room

_SETTINGS = 1000  # bytes of a file's header, besides the intents' names
_MIN_BUCKETS = 16
# Rows of 128 bits are quicker, and twice as many fit. They lose only with many intents and room to spare.
_WIDE_INTENTS, _WIDE_BUCKETS = 100, 1500
_ENOUGH_BUCKETS, _ENOUGH_PER_INTENT = 1500, 100  # a task with few intents gains nothing from more
_LEAST_DEFAULT_BUCKETS = 2500
_CENTRES_FROM = 3000  # bytes of the file for each intent
_SMALL = 50_000  # bytes besides the verifier, under which the fold table is compact


class Budget(NamedTuple):
    """The shape of a model that fits its size."""

    fold: FoldTable
    dim: int
    buckets: int  # the most that it may have
    keeps_centres: bool  # they make `teach` better, but in a tight budget rows matter more


def plan(task: Task, options: Options) -> Budget:
    """The shape that makes the most of `options.max_size`, or by default of what the task can use."""
    if options.dim and (options.dim % BLOCK or options.dim > MAX_DIM):
        raise BitintentError(f"an hd model's dim must be a multiple of {BLOCK} up to {MAX_DIM}, not {options.dim}")
    size = DEFAULT_SIZE if options.max_size is None else parse_size(options.max_size)
    spelling = choose_spelling(task.texts[: task.examples], task.labels[: task.examples].tolist())
    if options.base:  # a table for another language knows its words by their accents
        spelling = spelling._replace(drops_accents=False)
    verifier = verifier_room(task, options)
    verifier_size = verifier.size if verifier else 0
    fold = build_fold_table(task.texts, task.max_bytes, compact=size - verifier_size < _SMALL, spelling=spelling)
    keeps_centres = size >= _CENTRES_FROM * len(task.intents)
    names = json.dumps(json.dumps(task.intents, ensure_ascii=False), ensure_ascii=False)  # as the header holds them

    def cost(dim: int, buckets: int) -> int:
        head = len(names.encode()) + len(task.intents) * (2 * dim if keeps_centres else dim)
        return _SETTINGS + fold.size_bytes + verifier_size + head + buckets * WAYS * (dim // 8 + 2)

    def affordable(dim: int) -> int:
        return (size - cost(dim, 0)) // (cost(dim, 1) - cost(dim, 0))

    is_wide = len(task.intents) > _WIDE_INTENTS and (options.max_size is None or affordable(256) >= _WIDE_BUCKETS)
    dim = options.dim or (256 if is_wide else 128)
    if options.max_size is None:
        enough = _ENOUGH_BUCKETS + max(_ENOUGH_PER_INTENT * len(task.intents), len(task.texts))
        # With thousands of intents the prototypes alone pass the default size, and some rows are still needed.
        least = _LEAST_DEFAULT_BUCKETS * 128 // dim
        return Budget(fold, dim, min(enough, max(affordable(dim), least)), keeps_centres)
    if affordable(dim) < _MIN_BUCKETS:
        least = math.ceil(cost(dim, _MIN_BUCKETS) / 1000)
        raise BitintentError(
            f"no model of these {len(task.intents)} intents fits in {size} bytes: the smallest is {least}KB"
        )
    return Budget(fold, dim, min(affordable(dim), MAX_BUCKETS), keeps_centres)
