"""Which feature has which row, and rows as bits: the kernel's view of them, in NumPy."""

import numpy as np

from bitintent.models.hd.spec import MAX_WEIGHT, TAG_BITS, WAYS, WEIGHT_BITS
from bitintent.models.head import BLOCK


def locate(keys: np.ndarray, buckets: int) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's bucket, and its slot there but for the weight."""
    return keys.astype(np.int64) % buckets, (keys % (1 << TAG_BITS) << WEIGHT_BITS).astype(np.uint16)


def assign(keys: np.ndarray, worth: np.ndarray, buckets: int) -> tuple[np.ndarray, np.ndarray]:
    """The features that get a row, in rising order, and their rows. Each bucket keeps those of most `worth`."""
    order = np.argsort(-worth, kind="stable")
    bucket, tag = locate(keys[order], buckets)
    firsts = np.sort(np.unique(bucket << 16 | tag, return_index=True)[1])  # a bucket holds a tag once
    firsts = firsts[np.argsort(bucket[firsts], kind="stable")]
    ways = np.arange(len(firsts)) - np.searchsorted(bucket[firsts], bucket[firsts])
    chosen, rows = order[firsts[ways < WAYS]], (bucket[firsts] * WAYS + ways)[ways < WAYS]
    rising = np.argsort(chosen)
    return chosen[rising], rows[rising]


def find(slots: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's row and weight. The weight is 0 where it has none."""
    bucket, tag = locate(keys, len(slots))
    matches = slots[bucket] ^ tag[:, None] <= MAX_WEIGHT
    rows = bucket * WAYS + matches.argmax(axis=1)
    return rows, (slots.ravel()[rows] & MAX_WEIGHT) * matches.any(axis=1)


def pack_rows(values: np.ndarray) -> np.ndarray:
    """Bit j of byte i of a block is its dimension 16 j + i, and is set for +1."""
    planes = (values >= 0).reshape(len(values), values.shape[1] // BLOCK, 8, BLOCK // 8)
    return np.packbits(planes, axis=2, bitorder="little").reshape(len(values), values.shape[1] // 8)


def unpack_rows(rows: np.ndarray) -> np.ndarray:
    blocks = rows.reshape(len(rows), 8 * rows.shape[1] // BLOCK, 1, BLOCK // 8)
    return np.unpackbits(blocks, axis=2, bitorder="little").reshape(len(rows), 8 * rows.shape[1]) * np.float32(2) - 1
