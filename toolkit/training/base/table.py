"""The base table: a row of 256 two-bit values for each of many common features, and how common each is."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath, read_file
from bitintent.core.modelfile import MAX_MODEL_BYTES, Tensor, expect, pack, reporting_damage, unpack
from bitintent.training.calling import empty_matrix
from bitintent.training.features import find_places

BASE_DIM = 256
BASE_PATH = Path(__file__).with_name("base.table")
# A value is stored in two bits, as one of these levels times its row's root mean square.
_LEVELS = np.array([-1.5, -0.5, 0.5, 1.5], np.float32)
_SHIFTS = np.arange(0, 8, 2, dtype=np.uint8)
_BYTE_LEVELS = _LEVELS[np.arange(256)[:, None] >> _SHIFTS & 3]
_CHUNK = 512  # rows that stay in the cache while they are unpacked and used


@dataclass(frozen=True)
class Table:
    """The sum of a sentence's rows has a length of about 1. Rows are unpacked only when they are asked for."""

    keys: np.ndarray  # int32 hashes, rising
    codes: np.ndarray  # uint8 [feature, BASE_DIM / 4]: four levels a byte
    scales: np.ndarray  # float32: each row's root mean square
    frequencies: np.ndarray  # how often a sentence has each feature

    @classmethod
    def of(cls, keys: np.ndarray, rows: np.ndarray, frequencies: np.ndarray) -> Self:
        """A table whose rows are the float `rows`, rounded to two bits a value."""
        scales = np.sqrt(np.mean(rows**2, axis=1))
        levels = np.digitize(rows / np.maximum(scales, 1e-9)[:, None], [-1, 0, 1]).astype(np.uint8)
        codes = np.bitwise_or.reduce(levels.reshape(len(levels), -1, 4) << _SHIFTS, axis=2)
        return cls(keys, codes, scales, frequencies)

    @cached_property
    def rows(self) -> np.ndarray:
        """Every row, as float32 [feature, BASE_DIM]."""
        return self.rows_at(np.arange(len(self.keys)))

    def rows_for(self, keys: np.ndarray) -> np.ndarray:
        """The float row of each of the hashes `keys`. It is all zeros where the table has none."""
        return self.rows_at(find_places(keys, self.keys))

    def rows_at(self, places: np.ndarray) -> np.ndarray:
        """The float rows with these numbers. That of -1 is all zeros."""
        rows = empty_matrix(len(places), BASE_DIM)
        scales = np.where(places >= 0, self.scales[places], np.float32(0))
        for start in range(0, len(places), _CHUNK):
            part = slice(start, start + _CHUNK)
            np.multiply(self._levels(places[part]), scales[part, None], out=rows[part])
        return rows

    def project(self, places: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> None:
        """Write `rows_at(places) @ matrix` to `out`, without unpacking all those rows at once."""
        for start in range(0, len(places), _CHUNK):
            part = slice(start, start + _CHUNK)
            np.matmul(self._levels(places[part]), matrix, out=out[part])
            out[part] *= self.scales[places[part], None]

    def _levels(self, places: np.ndarray) -> np.ndarray:
        return _BYTE_LEVELS.take(self.codes[places], axis=0, mode="wrap").reshape(len(places), BASE_DIM)

    def to_bytes(self, notes: dict[str, object]) -> bytes:
        arrays = {
            "keys": self.keys,
            "codes": self.codes,
            "scales": self.scales.astype("f2"),
            "rarities": (-np.log(self.frequencies)).astype("f2"),
        }
        return pack({"model": "base", **notes}, {name: Tensor.of(array) for name, array in arrays.items()})

    @classmethod
    def load(cls, path: StrPath | None = None) -> Self:
        """The table in a file from `build_base`, or by default the package's own."""
        name = str(path or BASE_PATH)
        with reporting_damage(name):
            settings, tensors = unpack(read_file(name, MAX_MODEL_BYTES), name)
            if settings["model"] != "base":
                raise BitintentError(f"{name} is a model, not a base table")
            keys, codes, scales, rarities = (tensors[key].array() for key in ("keys", "codes", "scales", "rarities"))
            expect(
                tensors["keys"].fits("int32", None) and bool(np.all(np.diff(keys, prepend=0) > 0)),
                "its keys are out of order",
            )
            expect(tensors["codes"].fits("uint8", len(keys), BASE_DIM // 4), "its rows are misshapen")
            expect(
                scales.shape == rarities.shape == keys.shape and bool(np.isfinite([scales, rarities]).all()),
                "its scales are misshapen",
            )
        return cls(keys, codes, scales.astype(np.float32), np.exp(-rarities.astype(np.float64)))
