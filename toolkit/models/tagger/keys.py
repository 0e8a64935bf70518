"""Tables that give a hash its value: sorted keys, with an index by their top bits."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence

from bitintent.jit.image import build_image
from bitintent.models.tagger.layout import KEY_WINDOW

_KEY_BITS = 31
_KEYS_A_BUCKET = 4


def key_table(keys: Sequence[int], values: bytes = b"") -> bytes:
    """The image of `keys`, which are rising, and of whatever `values` go with them. Keys may repeat."""
    bits = (len(keys) // _KEYS_A_BUCKET).bit_length()
    shift = _KEY_BITS - bits
    starts = [bisect_left(keys, bucket << shift) for bucket in range((1 << bits) + 1)]
    # A search may read past the last key, and no hash equals these.
    return build_image(shift, ints(starts), ints([*keys, *[-1] * KEY_WINDOW]), values)


def ints(values: Sequence[int]) -> bytes:
    return array("i", values).tobytes()
