"""Which feature has which row, and rows as bits: the kernel's view of them, in NumPy."""

import numpy as np

from bitintent.models.hd.spec import MAX_WEIGHT, TAG_BITS, WAYS, WEIGHT_BITS
from bitintent.models.head import BLOCK


def locate(keys: np.ndarray, buckets: int) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's bucket, and its entry there with a weight of 0."""
    tags = keys % (1 << TAG_BITS)
    return keys.astype(np.int64) % buckets, (tags << WEIGHT_BITS).astype(np.uint16)


def best_first(worth: np.ndarray) -> np.ndarray:
    """The order of falling `worth`, which is never negative. Ties keep their order."""
    # Floats that are not negative sort as their bits do.
    return _stable_order(np.int32(0x7FFFFFFF) - worth.astype(np.float32).view(np.int32))


def _stable_order(values: np.ndarray) -> np.ndarray:
    """A stable `argsort` of numbers below 2**31. Sorting them with their places attached is several times quicker."""
    return np.sort(values.astype(np.int64) << 32 | np.arange(len(values))) & 0xFFFFFFFF


def assign(bucket: np.ndarray, tag: np.ndarray, worth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of the features that get an entry, rising, and of their entries.

    `bucket` and `tag` are as `locate` gives them.
    Each bucket keeps the features of most `worth`, best first, and of those that share a tag only the best.
    """
    order = best_first(worth)
    bucket = bucket[order]
    addresses = bucket << 16 | tag[order]
    by_address = _stable_order(addresses)
    distinct = np.sort(by_address[np.diff(addresses[by_address], prepend=-1) != 0])
    by_bucket = distinct[_stable_order(bucket[distinct])]
    bucket = bucket[by_bucket]
    ways = np.arange(len(bucket)) - np.searchsorted(bucket, bucket)
    fits = ways < WAYS
    chosen = order[by_bucket[fits]]
    rising = _stable_order(chosen)
    return chosen[rising], (bucket * WAYS + ways)[fits][rising]


def find(entries: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The number of each feature's entry, which is also that of its row, and its weight: 0 if it has none."""
    bucket, tag = locate(keys, len(entries))
    matches = (entries[bucket] ^ tag[:, None]) <= MAX_WEIGHT
    places = bucket * WAYS + matches.argmax(axis=1)
    return places, np.where(matches.any(axis=1), entries.ravel()[places] & MAX_WEIGHT, 0).astype(np.uint16)


def pack_rows(values: np.ndarray) -> np.ndarray:
    """The signs of `values` as bits. Bit j of byte i of a block is its dimension 16 j + i, and is set for +1."""
    count, dim = values.shape
    planes = np.ascontiguousarray(values >= 0).view(np.uint64).reshape(count, dim // BLOCK, 8, BLOCK // 64)
    packed = planes[:, :, 0].copy()
    for bit in range(1, 8):  # eight bytes at a time, each of which is 0 or 1
        packed |= planes[:, :, bit] << np.uint64(bit)
    return packed.view(np.uint8).reshape(count, dim // 8)


def unpack_rows(rows: np.ndarray) -> np.ndarray:
    """Packed rows as float32 values of +1 and -1."""
    count = len(rows)
    dim = 8 * rows.shape[1]
    blocks = np.ascontiguousarray(rows).view(np.uint64).reshape(count, dim // BLOCK, 1, BLOCK // 64)
    planes = blocks >> np.arange(8, dtype=np.uint64)[:, None] & np.uint64(0x0101010101010101)
    return (2 * planes.view(np.int8) - 1).reshape(count, dim).astype(np.float32)
