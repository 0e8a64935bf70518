"""The `.bit` container: safetensors with a version, settings and a checksum. See docs/format.md.

Nothing here imports NumPy until asked for an array, since that import outlasts the rest of a start.
"""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import safetensors

from bitintent.core.errors import BitintentError

if TYPE_CHECKING:
    import numpy as np

FORMAT_VERSION = 2
MAX_MODEL_BYTES = 1000 * 10**6
_KEY = "bitintent"
_DTYPES = {"U8": "uint8", "I8": "int8", "U16": "uint16", "I32": "int32", "F16": "float16", "F32": "float32"}


class Tensor(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    data: bytes

    @classmethod
    def of(cls, array: "np.ndarray") -> Self:
        return cls(array.dtype.name, array.shape, array.tobytes())

    def fits(self, dtype: str, *shape: int | None) -> bool:
        """Whether it has this type and shape, where None is any size but 0."""
        sizes = zip(self.shape, shape, strict=False)
        return (self.dtype, len(self.shape)) == (dtype, len(shape)) and all(0 < a == (b or a) for a, b in sizes)

    def array(self) -> "np.ndarray":
        import numpy as np

        return np.frombuffer(self.data, self.dtype).reshape(self.shape)


def expect(condition: bool, problem: str) -> None:
    """State what a model's parts must satisfy. `load` reports a failure as a damaged file."""
    if not condition:
        raise ValueError(problem)


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    """Turns what goes wrong in reading a file's parts into one line."""
    try:
        yield
    except KeyError as error:
        raise BitintentError(f"{name} is damaged: it lacks {error}") from error
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError, RecursionError) as error:
        raise BitintentError(f"{name} is damaged: {error}") from error


def check_version(version: int, name: str) -> None:
    expect(isinstance(version, int) and version > 0, "its format version is not a positive number")
    if version > FORMAT_VERSION:
        raise BitintentError(
            f"{name} has format version {version}, and this bitintent reads up to {FORMAT_VERSION}: "
            "upgrade to a newer bitintent"
        )


def pack(settings: dict[str, Any], tensors: dict[str, Tensor]) -> bytes:
    from safetensors.numpy import save

    settings = {**settings, "format": FORMAT_VERSION}
    settings["crc32"] = _checksum(settings, tensors)
    # One key, because safetensors writes several in an order that differs from run to run.
    metadata = {_KEY: json.dumps(settings, sort_keys=True, ensure_ascii=False, separators=(",", ":"))}
    return save({name: tensor.array() for name, tensor in tensors.items()}, metadata)


def unpack(data: bytes, name: str) -> tuple[dict[str, Any], dict[str, Tensor]]:
    header_end = 8 + int.from_bytes(data[:8], "little")
    expect(header_end <= len(data), "it is cut short")
    header = json.loads(data[8:header_end])
    if _KEY not in header.get("__metadata__", ()):
        raise BitintentError(f"{name} is a safetensors file, but not a bitintent model")
    settings = json.loads(header.pop("__metadata__")[_KEY])
    check_version(settings["format"], name)
    size = header_end + max(entry["data_offsets"][1] for entry in header.values())
    expect(size <= len(data), f"it is cut short, at {len(data)} of {size} bytes")
    try:
        entries = safetensors.deserialize(data)
    except safetensors.SafetensorError as error:
        raise ValueError(error) from error
    tensors = {
        key: Tensor(_DTYPES[entry["dtype"]], tuple(entry["shape"]), bytes(entry["data"])) for key, entry in entries
    }
    expect(settings.pop("crc32") == _checksum(settings, tensors), "its checksum is wrong")
    return settings, tensors


def _checksum(settings: dict[str, Any], tensors: dict[str, Tensor]) -> int:
    layout = {name: [tensor.dtype, tensor.shape] for name, tensor in tensors.items()}
    checksum = zlib.crc32(json.dumps([settings, layout], sort_keys=True).encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].data, checksum)
    return checksum
