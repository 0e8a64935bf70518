"""Reads the tables that `keys` writes."""

from numba.types import int32, intp

from bitintent.jit.intrinsics import Pointer, compiled, field, table
from bitintent.models.tagger.layout import KEY_WINDOW, KeyField


@compiled
def find_key(image: Pointer, key: int) -> int:
    """The first place of `key`, which is from 0 to 2**31 - 1, or -1 if it is not in the table."""
    starts = table(image, KeyField.STARTS, int32)
    keys = table(image, KeyField.KEYS, int32)
    bucket = intp(key) >> field(image, KeyField.SHIFT)
    first = intp(starts[bucket])
    # Comparing a fixed count of keys needs no branch, which would often be mispredicted.
    lowest = int32(KEY_WINDOW)
    for offset in range(KEY_WINDOW):
        lowest = min(lowest, int32(offset if keys[first + offset] == int32(key) else KEY_WINDOW))
    if lowest < KEY_WINDOW:
        return first + lowest
    for place in range(first + KEY_WINDOW, starts[bucket + 1]):
        if keys[place] == key:
            return intp(place)
    return -1
