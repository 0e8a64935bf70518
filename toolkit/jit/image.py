"""A model as a kernel reads it: one block of memory, which opens with a 32-bit word for each field."""

import struct

_LINE = 64


def build_image(*fields: int | float | bytes) -> bytes:
    """A field of bytes goes on a cache line further on, and its word says where. It may be an image itself."""
    image = bytearray(4 * len(fields))
    for index, field in enumerate(fields):
        if isinstance(field, bytes):
            image += bytes(-len(image) % _LINE)
            struct.pack_into("i", image, 4 * index, len(image))
            image += field
        else:
            struct.pack_into("f" if isinstance(field, float) else "I", image, 4 * index, field)
    return bytes(image)
