"""Sentences as bags of hashed features, which the `hd` kernel itself extracts."""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from bitintent.core.predictor import to_utf8
from bitintent.jit.loader import entry_points
from bitintent.models.hd.model import HdModel
from bitintent.text.fold.table import FoldTable
from bitintent.training.calling import empty_matrix, run

_LANES = 64  # the kernel takes rows whose width is a multiple of this
_Features = ctypes.CFUNCTYPE(ctypes.c_ssize_t, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_ssize_t, ctypes.c_void_p)


@dataclass(frozen=True)
class Bags:
    """Sentence i has the features `values[starts[i] : starts[i + 1]]`. They are hashes, or numbers of rows."""

    values: np.ndarray
    starts: np.ndarray

    def __post_init__(self) -> None:
        for name in ("values", "starts"):  # as the kernel reads them
            object.__setattr__(self, name, np.ascontiguousarray(getattr(self, name), np.int32))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def sizes(self) -> np.ndarray:
        """How many features each sentence has."""
        return np.diff(self.starts)

    def subset(self, sentences: np.ndarray) -> Self:
        """The bags of the sentences with these numbers, in that order."""
        sizes = self.sizes()[sentences]
        kept = type(self)(np.empty(sizes.sum(), np.int32), np.empty(len(sizes) + 1, np.int32))
        batch = np.ascontiguousarray(sentences, np.int32)
        dropouts = np.zeros(len(self), np.float32)
        run("drop_features", self.values, self.starts, batch, len(batch), dropouts, 0, kept.values, kept.starts)
        return kept

    def where(self, is_kept: np.ndarray) -> Self:
        """Without the features for which `is_kept`, which has a flag for each of `values`, is false."""
        dropped_before = np.searchsorted(np.flatnonzero(~is_kept), self.starts)
        return type(self)(self.values[is_kept], self.starts - dropped_before)

    def among(self, keys: np.ndarray) -> Self:
        """Each feature as its place in the sorted `keys`. Those that are not there are left out."""
        places = find_places(self.values, keys)
        return type(self)(places, self.starts).where(places >= 0)

    def transposed(self) -> tuple[np.ndarray, Self]:
        """The distinct features, rising, and for each a bag of the numbers of the sentences that have it."""
        owners = np.repeat(np.arange(len(self)), self.sizes())
        pairs = np.sort(self.values.astype(np.int64) << 32 | owners)
        features, starts = np.unique(pairs >> 32, return_index=True)
        return features, type(self)(pairs & 0xFFFFFFFF, np.append(starts, len(pairs)))

    def sums(self, rows: np.ndarray) -> np.ndarray:
        """For each sentence, the sum of the `rows` that its features number."""
        dim = rows.shape[1]
        if dim % _LANES:
            return self.sums(np.pad(rows, ((0, 0), (0, -dim % _LANES))))[:, :dim]
        sums = empty_matrix(len(self), dim)
        run("sum_rows", self.values, self.starts, len(self), np.ascontiguousarray(rows, np.float32), dim, sums)
        return sums


def find_places(values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The place of each of `values` in the sorted `keys`, or -1. Both are from 0 to 2**31 - 1.

    Hashes are spread evenly, so an index of their top bits is several times quicker than a binary search.
    """
    values = np.ascontiguousarray(values, np.int32)
    keys = np.ascontiguousarray(keys, np.int32)
    bits = len(keys).bit_length()
    shift = 31 - bits
    firsts = np.append(0, np.bincount(keys >> shift, minlength=1 << bits).cumsum()).astype(np.int32)
    places = np.empty_like(values)
    run("find_places", values, len(values), keys, firsts, shift, places)
    return places


def hash_features(texts: Sequence[str], fold: FoldTable) -> Bags:
    """The hashes of each text's letter trigrams, words and word pairs."""
    image = fold.image()
    features = _Features(entry_points(HdModel.kernel)["features"])
    encoded = list(map(to_utf8, texts))
    # A byte gives at most a trigram, a word and a pair. The kernel may write 32 more past a text's last.
    values = np.empty(sum(3 * min(len(data), fold.max_bytes) + 3 for data in encoded) + 32, np.int32)
    address = values.ctypes.data
    starts = [0]
    for data in encoded:
        starts.append(starts[-1] + features(image, data, len(data), address + values.itemsize * starts[-1]))
    return Bags(values[: starts[-1]], np.array(starts))
