"""Entries as the verifier's hash table, and back."""

import numpy as np

from bitintent.core.modelfile import Tensor
from bitintent.models.verifier import codes
from bitintent.models.verifier.tables import EMPTY, MIN_BUCKETS, WAYS
from bitintent.training.verifier.evidence import Entries

_LOAD = 0.7  # entries for each place in the table. Those that overflow a bucket are its least needed
_BUCKET_BYTES = 4 * WAYS


def _need(code: int) -> int:
    """How much an entry with this code is missed if it is dropped."""
    if code == codes.END or codes.role_of(code):
        return 9
    if code < codes.NO_VERDICT:
        return 8
    if code < codes.INFLECTION:
        return 7 if (code - codes.SEEN) % codes.GRADES else 5
    if code > codes.END:
        return 4 if codes.spread_of(code) else 0
    if code >= codes.WARNED:
        return 6
    grade = (code - codes.INFLECTION) % codes.GRADES
    if code >= codes.OPPOSITE and grade:
        return 6
    return 3 if grade else 1


_NEEDS = np.array([_need(code) for code in range(codes.CODES)])


def pack_entries(entries: Entries, most_bytes: int, fills: bool = False) -> Tensor:
    """A table of at most `most_bytes`, unless that is too few. Few entries take less, unless it `fills`."""
    keys = np.fromiter(entries, np.int64, len(entries))
    values = np.fromiter(entries.values(), np.int64, len(entries))
    count = most_bytes // _BUCKET_BYTES
    if not fills:
        count = min(count, int(len(keys) / (_LOAD * WAYS)))
    count = max(count, MIN_BUCKETS)
    buckets = keys % count
    order = np.argsort(buckets << 36 | (15 - _NEEDS[values]) << 32 | keys)
    buckets = buckets[order]
    ways = np.arange(len(order)) - np.searchsorted(buckets, buckets)
    fits = ways < WAYS
    table = np.full((count, WAYS), EMPTY, np.int32)
    table[buckets[fits], ways[fits]] = (keys + values)[order[fits]]
    return Tensor.of(table)


def unpack_entries(table: Tensor) -> Entries:
    stored = table.array()
    buckets, ways = np.nonzero(stored >= 0)
    entries = stored[buckets, ways]
    values = (entries - buckets) % len(stored)
    is_code = values < codes.CODES
    return dict(zip((entries - values)[is_code].tolist(), values[is_code].tolist(), strict=True))
