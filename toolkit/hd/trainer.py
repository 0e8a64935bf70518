"""From a task to an `hd` model: its size, its schedule, and its figures on held-back sentences."""

from dataclasses import replace
from functools import partial

import numpy as np

from bitintent.calibration import fit_calibration
from bitintent.errors import BitintentError
from bitintent.hd import spec
from bitintent.hd.encoder import Encoder
from bitintent.hd.features import Bags, hash_features
from bitintent.hd.folding import build_fold_table
from bitintent.hd.model import HdModel
from bitintent.hd.network import Network, Schedule
from bitintent.head import Calibration, Head
from bitintent.modelfile import Tensor
from bitintent.progress import Tick, run_together
from bitintent.task import Task

MAX_SIZE = 1_000_000
_PRIOR = Calibration(top=4.0, margin=16.0, bias=-2.5)
_MIN_ROWS = 1023


def train_hd(task: Task, dim: int | None, seed: int, progress: bool) -> HdModel:
    """Two networks train side by side: the model, on everything, and a twin that measures and calibrates it."""
    dim = dim or 256
    if dim % spec.BLOCK_BITS or not 0 < dim <= spec.MAX_DIM:
        raise BitintentError(
            f"an hd model's dim must be a multiple of {spec.BLOCK_BITS} up to {spec.MAX_DIM}, not {dim}"
        )
    fold_table = build_fold_table(task.texts)
    hashes = hash_features(task.texts, fold_table, task.max_bytes)
    _check_learnable(task, hashes)
    rows = _count_rows(task, hashes, fold_table, dim)
    bags, schedule = hashes.modulo(rows), _schedule(task)

    def fit(sentences: np.ndarray, tick: Tick) -> tuple[Encoder, Head]:
        network = Network(rows, dim, len(task.intents), schedule, seed)
        network.fit(bags, task.labels, sentences, tick)
        encoder = Encoder(*fold_table, *network.tables(), task.max_bytes)
        return encoder, Head.of(task.intents, network.prototypes(), _PRIOR)

    to_fit, held = task.hold_back(seed)
    jobs = [partial(fit, np.arange(len(bags)))] + [partial(fit, to_fit)] * bool(len(held))
    (encoder, head), *twins = run_together(jobs, "training", len(jobs) * schedule.steps, progress)
    training: dict[str, object] = {
        "examples": len(bags),
        "seed": seed,
        "held_back": len(held),
        "held_back_accuracy": None,
    }
    if twins:
        scores = HdModel(*twins[0], {}).scores([task.texts[index] for index in held])
        head = replace(head, calibration=fit_calibration(scores, task.labels[held], _PRIOR))
        training["held_back_accuracy"] = round(float(np.mean(scores.argmax(axis=1) == task.labels[held])), 4)
    return HdModel(encoder, head, training)


def _check_learnable(task: Task, hashes: Bags) -> None:
    features = np.bincount(task.labels, np.diff(hashes.starts))
    if not features.all():
        raise BitintentError(f"no example of the intent {task.intents[features.argmin()]!r} has a word or an emoji")


def _count_rows(task: Task, hashes: Bags, fold_table: tuple[Tensor, Tensor], dim: int) -> int:
    """Two rows for each distinct feature, or as many as fit. The count is odd, so that every bit of a hash counts."""
    fixed = sum(len(table.data) for table in fold_table) + 1024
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
