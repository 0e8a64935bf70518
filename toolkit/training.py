"""Trains a model from a user's examples."""

from bitintent.errors import BitintentError
from bitintent.examples import Data
from bitintent.model import Model
from bitintent.task import read_task


def train(
    data: Data,
    *,
    model: str = "hd",
    dim: int | None = None,
    max_bytes: int | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Model:
    """Train on a CSV file or on (text, intent) pairs. The same data and seed give the same model.

    `dim` is the bits in a row. `max_bytes` is how much of a sentence the model reads: by default half as
    much again as the longest example. `progress` shows a bar on standard error.
    """
    if model != "hd":
        raise BitintentError(f"there is no model {model!r}: choose hd")
    if seed < 0:
        raise BitintentError(f"the seed must not be negative, and is {seed}")
    task = read_task(data, max_bytes)
    from bitintent.hd.trainer import train_hd  # imports TensorFlow, so bad data is refused first

    return train_hd(task, dim, seed, progress)
