"""A model as a kernel reads it: one block of memory, which opens with a 32-bit word for each field."""

import struct

_CACHE_LINE = 64


def build_image(*fields: int | float | bytes) -> bytes:
    """Lay out `fields` for a kernel.

    The word of an int or a float holds its value. A field of bytes, which may be an image itself, is stored after the
    words, at the start of a cache line, and its word holds that offset.
    """
    image = bytearray(4 * len(fields))
    for index, field in enumerate(fields):
        if isinstance(field, bytes):
            image += bytes(-len(image) % _CACHE_LINE)
            struct.pack_into("i", image, 4 * index, len(image))
            image += field
        else:
            struct.pack_into("f" if isinstance(field, float) else "I", image, 4 * index, field)
    return bytes(image)
