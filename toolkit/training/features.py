"""Sentences as bags of hashed features, which the kernel itself extracts."""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from bitintent.core.predictor import to_utf8
from bitintent.jit.loader import entry_points
from bitintent.models.hd.model import HdModel
from bitintent.text.fold.table import FoldTable

_Features = ctypes.CFUNCTYPE(ctypes.c_ssize_t, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_ssize_t, ctypes.c_void_p)
_SumRows = ctypes.CFUNCTYPE(None, *[ctypes.c_ssize_t] * 6)


@dataclass(frozen=True)
class Bags:
    """Sentence i has the features `values[starts[i] : starts[i + 1]]`."""

    values: np.ndarray
    starts: np.ndarray

    def __len__(self) -> int:
        return len(self.starts) - 1

    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    def subset(self, sentences: np.ndarray) -> Self:
        sizes = self.sizes()[sentences]
        return type(self)(self.gather(sentences)[0], np.append(0, np.cumsum(sizes)))

    def among(self, keys: np.ndarray) -> Self:
        """Each feature as its place in the sorted `keys`. Those that are not there are left out."""
        places = np.searchsorted(keys, self.values).clip(max=len(keys) - 1).astype(np.int32)
        known = keys[places] == self.values
        return type(self)(places[known], np.append(0, np.cumsum(known))[self.starts])

    def sums(self, rows: np.ndarray) -> np.ndarray:
        """For each sentence, the sum of the `rows` that its features number."""
        values, starts = np.ascontiguousarray(self.values, np.int32), np.ascontiguousarray(self.starts, np.intp)
        rows, sums = np.ascontiguousarray(rows, np.float32), np.zeros((len(self), rows.shape[1]), np.float32)
        arguments = (values.ctypes.data, starts.ctypes.data, len(self), rows.ctypes.data, rows.shape[1])
        _SumRows(entry_points(HdModel.kernel)["sum_rows"])(*arguments, sums.ctypes.data)
        return sums

    def gather(self, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The features of `sentences`, end to end, and for each its sentence's place in `sentences`."""
        sizes = self.starts[sentences + 1] - self.starts[sentences]
        owners = np.repeat(np.arange(len(sentences), dtype=np.int32), sizes)
        shifts = self.starts[sentences] - (np.cumsum(sizes) - sizes)
        return self.values[np.arange(len(owners)) + shifts[owners]], owners


def hash_features(texts: Sequence[str], fold: FoldTable) -> Bags:
    image, features = fold.image(), _Features(entry_points(HdModel.kernel)["features"])
    room = np.empty(3 * fold.max_bytes + 32, np.int32)  # a byte gives at most a trigram, a word and a bigram
    address = room.ctypes.data
    bags = [room[: features(image, data, len(data), address)].copy() for data in map(to_utf8, texts)]
    return Bags(np.concatenate(bags), np.cumsum([0, *map(len, bags)]))
