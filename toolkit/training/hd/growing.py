"""Gives rows to the features of a lesson that an `hd` model lacks, and makes room for them."""

from dataclasses import replace

import numpy as np

from bitintent.core.modelfile import Tensor
from bitintent.models.hd import buckets
from bitintent.models.hd.encoder import HdEncoder
from bitintent.models.hd.spec import MAX_BUCKETS, MAX_WEIGHT, TAG_BITS, WAYS, WEIGHT_BITS
from bitintent.training.base.table import BASE_DIM, Table
from bitintent.training.features import find_places
from bitintent.training.hd.binarizing import Binarizer

_LARGE_LESSON = 5000  # features that the model lacks. A smaller lesson leaves the table its size
_REPLACED_SHARE, _REPLACED_SHARE_IF_LARGE = 0.05, 0.4  # of a model's entries, the most that one lesson may take
_PROTECTED_WAYS = 3  # a bucket's first entries hold the features that the model needs most
_RANDOM_WEIGHT = 2  # of the row of a feature that the base table lacks too
_PAIRS = 3000  # of rows, from which a model's projection is recovered


def add_features(
    encoder: HdEncoder, hashes: np.ndarray, base: Table, binarizer: Binarizer, room: int
) -> tuple[HdEncoder, np.ndarray]:
    """An encoder that has the commonest of `hashes` too, and the rising hashes that it gained.

    Their rows are the base table's, or else random. The tables grow for a large lesson, to at most `room` bytes.
    """
    keys, counts = np.unique(hashes, return_counts=True)
    is_lacking = buckets.find(encoder.entries.array(), keys)[1] == 0
    lacking = keys[is_lacking][buckets.best_first(counts[is_lacking])]
    is_large = len(lacking) >= _LARGE_LESSON
    while is_large and _empty_entries(encoder) < len(lacking) and _can_double(encoder, room):
        encoder = _doubled(encoder)
    share = _REPLACED_SHARE_IF_LARGE if is_large else _REPLACED_SHARE
    new = lacking[: _empty_entries(encoder) + int(share * encoder.rows.shape[0])]
    if len(new) == 0:
        return encoder, new

    random = np.random.default_rng(new[:4].tolist())
    bits = random.integers(256, size=(len(new), encoder.dim // 8), dtype=np.uint8)
    weights = np.full(len(new), _RANDOM_WEIGHT, np.uint16)
    base_places = find_places(new, base.keys)
    in_base = base_places >= 0
    if in_base.any():
        rows = base.rows_at(base_places[in_base]) @ _recover_projection(encoder, base)
        bits[in_base], weights[in_base] = binarizer.binarize(rows, np.arange(len(rows)))
    return _insert(encoder, new, weights, bits), np.sort(new)


def _empty_entries(encoder: HdEncoder) -> int:
    return int(np.count_nonzero(encoder.entries.array() & MAX_WEIGHT == 0))


def _can_double(encoder: HdEncoder, room: int) -> bool:
    count = encoder.entries.shape[0]
    size = len(encoder.entries.data) + len(encoder.rows.data)
    # Each doubling uses up a bit of the tags, which lets twice as many unknown features pass for known ones.
    return 2 * size <= room and 2 * count <= MAX_BUCKETS and count % (1 << TAG_BITS // 3) != 0


def _doubled(encoder: HdEncoder) -> HdEncoder:
    """The same features in twice as many buckets.

    A model keeps no hashes. But a hash's bucket and its lowest bits, which are its tag, give it modulo twice the count.
    """
    entries = encoder.entries.array()
    count = len(entries)
    lowest_bit = count & -count
    # The hash is its bucket plus a multiple of the count. An odd multiple flips this bit, and an even one does not.
    moves_up = ((entries >> WEIGHT_BITS) ^ np.arange(count)[:, None]) & lowest_bit != 0
    halves = np.concatenate([np.where(moves_up, 0, entries), np.where(moves_up, entries, 0)]).astype(np.uint16)
    rows = np.tile(encoder.rows.array().reshape(count, WAYS, -1), (2, 1, 1))
    filled_first = np.argsort(halves == 0, axis=1, kind="stable")
    halves = np.take_along_axis(halves, filled_first, axis=1)
    rows = np.take_along_axis(rows, filled_first[:, :, None], axis=1)
    rows[halves == 0] = 0
    return replace(encoder, entries=Tensor.of(halves), rows=Tensor.of(rows.reshape(halves.size, -1)))


def _recover_projection(encoder: HdEncoder, base: Table) -> np.ndarray:
    """The matrix that took the base table's rows to the model's, by least squares over the features of both."""
    spread = np.arange(0, len(base.keys), max(1, len(base.keys) * 2 // max(encoder.rows.shape[0], 1) // 8))
    places, weights = buckets.find(encoder.entries.array(), base.keys[spread])
    shared = np.flatnonzero(weights)
    shared = shared[:: 1 + len(shared) // (2 * _PAIRS)]
    inputs = base.rows_at(spread[shared])
    outputs = buckets.unpack_rows(encoder.rows.array()[places[shared]]) * weights[shared, None]
    gram = inputs.T @ inputs
    ridge = np.eye(BASE_DIM) * (gram.trace() / max(len(shared), 1) + 1e-9)
    return np.linalg.solve(gram + ridge, inputs.T @ outputs).astype(np.float32)


def _insert(encoder: HdEncoder, keys: np.ndarray, weights: np.ndarray, bits: np.ndarray) -> HdEncoder:
    """Put `keys`, the most useful first, after their buckets' protected entries. The last entries drop out."""
    count = encoder.entries.shape[0]
    old_entries = encoder.entries.array().ravel()
    filled = np.flatnonzero(old_entries & MAX_WEIGHT)
    new_buckets, new_tags = buckets.locate(keys, count)
    entries = np.append(old_entries[filled], new_tags | weights)
    worth = np.append(WAYS - filled % WAYS, np.full(len(keys), WAYS - _PROTECTED_WAYS + 0.5))
    kept, places = buckets.assign(np.append(filled // WAYS, new_buckets), entries & ~np.uint16(MAX_WEIGHT), worth)
    table = np.zeros_like(old_entries)
    table[places] = entries[kept]
    rows = np.zeros_like(encoder.rows.array())
    rows[places] = np.concatenate([encoder.rows.array()[filled], bits])[kept]
    return replace(encoder, entries=Tensor.of(table.reshape(count, WAYS)), rows=Tensor.of(rows))
