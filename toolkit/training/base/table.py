"""Features with float rows, from which a model's are chosen and binarized. The base table is one, in a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath, read_file
from bitintent.core.modelfile import MAX_MODEL_BYTES, Tensor, expect, pack, reporting_damage, unpack
from bitintent.training.features import Bags

BASE_DIM = 256
BASE_PATH = Path(__file__).with_name("base.table")
_MAX_NEW = 200_000
_BASE_SHARE = 0.3  # of the base's frequencies, added to a task's own to guess what its model will hear
_NEW_SPREAD = 0.002
# A value is stored in two bits, as one of these levels times its row's root mean square.
_LEVELS = np.array([-1.5, -0.5, 0.5, 1.5], np.float32)
_SHIFTS = np.arange(0, 8, 2, dtype=np.uint8)


@dataclass(frozen=True)
class Table:
    keys: np.ndarray  # int32 hashes, rising
    rows: np.ndarray  # float32 [feature, dim]; a sentence's sum has a length of about 1
    frequencies: np.ndarray  # how often a sentence has each

    def worth(self) -> np.ndarray:
        """How much each feature adds to the square of an average sentence's length."""
        return self.frequencies * np.einsum("ij,ij->i", self.rows, self.rows)

    def for_task(self, hashes: Bags, seed: int) -> tuple[Self, np.ndarray]:
        """A table that has the task's features too, with small random rows, and which of its features are new."""
        own, counts = np.unique(hashes.values, return_counts=True)
        lacking = np.flatnonzero(~np.isin(own, self.keys))
        new = own[lacking[np.argsort(-counts[lacking], kind="stable")[:_MAX_NEW]]]
        keys = np.union1d(self.keys, new)
        is_new = np.isin(keys, new)
        rows, frequencies = np.empty((len(keys), BASE_DIM), np.float32), np.zeros(len(keys))
        rows[~is_new], frequencies[~is_new] = self.rows, _BASE_SHARE * self.frequencies
        rows[is_new] = _NEW_SPREAD * np.random.default_rng(seed).standard_normal((len(new), BASE_DIM), np.float32)
        frequencies[np.isin(keys, own)] += counts[np.isin(own, keys)] / len(hashes)
        return type(self)(keys, rows, frequencies), is_new

    def to_bytes(self, notes: dict[str, object]) -> bytes:
        scales = np.sqrt(np.mean(self.rows**2, axis=1))
        codes = np.digitize(self.rows / np.maximum(scales, 1e-9)[:, None], [-1, 0, 1]).astype(np.uint8)
        packed = np.bitwise_or.reduce(codes.reshape(len(codes), -1, 4) << _SHIFTS, axis=2)
        arrays = {
            "keys": self.keys,
            "codes": packed,
            "scales": scales.astype("f2"),
            "rarities": (-np.log(self.frequencies)).astype("f2"),
        }
        return pack({"model": "base", **notes}, {name: Tensor.of(array) for name, array in arrays.items()})

    @classmethod
    def load(cls, path: StrPath | None = None) -> Self:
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
        rows = _LEVELS[np.arange(256)[:, None] >> _SHIFTS & 3].take(codes, axis=0).reshape(len(keys), -1)
        rows *= scales.astype(np.float32)[:, None]
        return cls(keys, rows, np.exp(-rarities.astype(np.float64)))
