"""From a task to an `hd` model: its size, its schedule, and its figures on held-back sentences."""

import numpy as np

from bitintent.errors import BitintentError
from bitintent.fold.building import build_fold_table
from bitintent.fold.table import FoldTable
from bitintent.hd import spec
from bitintent.hd.encoder import HdEncoder
from bitintent.hd.features import Bags, hash_features
from bitintent.hd.model import HdModel
from bitintent.hd.network import Network, Schedule
from bitintent.head import BLOCK, MAX_DIM, Calibration, Head
from bitintent.model import Model
from bitintent.options import Options
from bitintent.progress import Tick
from bitintent.scoring import unit
from bitintent.task import Task
from bitintent.twin import train_with_twin

MAX_SIZE = 1_000_000
_PRIOR = Calibration(top=4.0, margin=16.0, bias=-2.5)
_MIN_ROWS = 1023


def train_hd(task: Task, options: Options) -> Model:
    dim = options.dim or 256
    if dim % BLOCK or dim > MAX_DIM:
        raise BitintentError(f"an hd model's dim must be a multiple of {BLOCK} up to {MAX_DIM}, not {dim}")
    fold = build_fold_table(task.texts, task.max_bytes)
    hashes = hash_features(task.texts, fold)
    _check_learnable(task, hashes)
    rows = _count_rows(task, hashes, fold, dim)
    bags, schedule = hashes.modulo(rows), _schedule(task)

    def fit(sentences: np.ndarray, tick: Tick) -> HdModel:
        network = Network(rows, dim, len(task.intents), schedule, options.seed)
        network.fit(bags, task.labels, sentences, tick)
        return HdModel(
            HdEncoder(fold, *network.tables()), Head.of(task.intents, unit(network.prototypes()), _PRIOR), {}
        )

    return train_with_twin(task, fit, schedule.steps, options)


def _check_learnable(task: Task, hashes: Bags) -> None:
    features = np.bincount(task.labels, np.diff(hashes.starts))
    if not features.all():
        raise BitintentError(f"no example of the intent {task.intents[features.argmin()]!r} has a word or an emoji")


def _count_rows(task: Task, hashes: Bags, fold: FoldTable, dim: int) -> int:
    """Two rows for each distinct feature, or as many as fit. The count is odd, so that every bit of a hash counts."""
    fixed = fold.size_bytes + 1024
    fixed += sum(dim + len(intent.encode()) * 2 + 6 for intent in task.intents)
    wanted = max(2 * len(np.unique(hashes.values)), _MIN_ROWS)
    # With thousands of intents the prototypes alone pass the budget. The rows keep a third of it.
    affordable = max(MAX_SIZE - fixed, MAX_SIZE // 3) // (dim // 8 + 1)
    return min(wanted, affordable, spec.MAX_ROWS) - 1 | 1


def _schedule(task: Task) -> Schedule:
    count = len(task.texts)
    batch = min(128, max(16, count // 8))
    dropout = np.interp(np.log10(count / len(task.intents)), [1, 2], [0.6, 0.4])
    return Schedule(steps=max(400, 10 * count // batch), batch=batch, dropout=float(dropout))
