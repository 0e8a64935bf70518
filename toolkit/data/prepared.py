"""Prepared inputs: arrays that a user's own network takes as they are, with their labels, in an `.npz` file.

    np.savez("test.npz", inputs=vectors, labels=classes)

`labels` (or `y`) has one entry an example: a class number, a one-hot row or an intent's name. `intents`, if present,
names the network's outputs in order. Every other array is an input, whose first axis counts the examples.
"""

import io
import math
import os
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath, read_file
from bitintent.core.predictor import is_intent_name

MAX_PREPARED_BYTES = 1000 * 10**6  # of the file, and of its arrays once decompressed
MAX_ARRAYS = 32
_LABEL_KEYS = ("labels", "y")


@dataclass(frozen=True)
class Prepared:
    """The contents of an `.npz` file of prepared inputs."""

    name: str  # the file's path, for messages
    inputs: dict[str, np.ndarray]  # by their names in the file, in its order
    labels: list[str]  # one an example, or none if the file has none. A class with no name is its number as text.
    intents: tuple[str, ...] = ()  # the names of the network's outputs, where the file gives them
    has_names: bool = False  # whether `labels` are names, and not class numbers

    def __len__(self) -> int:
        return len(next(iter(self.inputs.values())))

    def in_order(self, names: Sequence[str]) -> list[np.ndarray]:
        """The arrays for a network whose inputs have these names. A single input takes an array of any name."""
        if len(names) == 1 and len(self.inputs) == 1:
            return list(self.inputs.values())
        if sorted(names) != sorted(self.inputs):
            raise BitintentError(
                f"the model takes {', '.join(names)}, but {self.name} holds {', '.join(self.inputs)}: "
                "save one array for each input, under its name"
            )
        return [self.inputs[name] for name in names]


def is_prepared(data: object) -> bool:
    """Whether `data` is the path of an `.npz` file, and not sentences."""
    return isinstance(data, str | os.PathLike) and os.fspath(data).lower().endswith(".npz")


def read_prepared(path: StrPath) -> Prepared:
    """Read an `.npz` file of at most 1 GB and 32 arrays. Pickled objects are refused, never loaded.

    Args:
        path: A file written by `np.savez` or `np.savez_compressed`.

    Returns:
        Its inputs by name, and its labels as text.

    Example:
        >>> read_prepared("test.npz").inputs["inputs"].shape
        (500, 512)
    """
    name = str(path)
    arrays = _read_arrays(read_file(path, MAX_PREPARED_BYTES), name)
    intents = _read_intents(arrays.pop("intents"), name) if "intents" in arrays else ()
    label_key = next((key for key in _LABEL_KEYS if key in arrays), None)
    has_names = bool(intents) or (label_key is not None and arrays[label_key].dtype.kind in "US")
    labels = _read_labels(arrays.pop(label_key), intents, name) if label_key else []
    if not arrays:
        raise BitintentError(f"{name} holds no inputs: write it with np.savez(path, inputs=..., labels=...)")
    for key, array in arrays.items():
        _check_input(array, f"{key!r} in {name}")
    counts = {key: len(array) for key, array in arrays.items()}
    if label_key:
        counts[label_key] = len(labels)
    if len(set(counts.values())) > 1:
        listed = ", ".join(f"{key!r} has {count}" for key, count in counts.items())
        raise BitintentError(f"the arrays in {name} must have one row an example, but {listed}")
    return Prepared(name, arrays, labels, intents, has_names)


def _read_arrays(data: bytes, name: str) -> dict[str, np.ndarray]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = archive.infolist()
            if len(entries) > MAX_ARRAYS:
                raise BitintentError(f"{name} has {len(entries)} arrays, and the limit is {MAX_ARRAYS}")
            if sum(entry.file_size for entry in entries) > MAX_PREPARED_BYTES:
                raise BitintentError(f"{name} unpacks to more than the limit of {MAX_PREPARED_BYTES // 10**6} MB")
            return {entry.filename.removesuffix(".npy"): _read_array(archive, entry, name) for entry in entries}
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, RuntimeError, OSError) as error:
        raise BitintentError(f"{name} is damaged, or is not an .npz file: write it with np.savez") from error


def _read_array(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> np.ndarray:
    npy = np.lib.format
    with archive.open(entry) as file:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
        if dtype.hasobject:
            raise BitintentError(
                f"{entry.filename.removesuffix('.npy')!r} in {name} holds pickled objects, which could run code: "
                "save it as numbers, or as text with .astype(str)"
            )
        # NumPy sets aside the memory that the header asks for before it reads anything.
        if math.prod(shape) * max(dtype.itemsize, 1) > entry.file_size:
            raise ValueError("the array is cut short")
        file.seek(0)
        return npy.read_array(file, allow_pickle=False)


def _check_input(array: np.ndarray, place: str) -> None:
    if array.dtype.kind not in "biuf":
        raise BitintentError(f"{place} must hold numbers, not {array.dtype}")
    if array.ndim == 0 or array.size == 0:
        raise BitintentError(f"{place} holds no examples")
    if not np.isfinite(array).all():
        raise BitintentError(f"{place} holds NaN or infinity")


def _read_intents(array: np.ndarray, name: str) -> tuple[str, ...]:
    intents = _as_names(array) if array.ndim == 1 and array.dtype.kind in "US" else []
    if not intents or len(set(intents)) < len(intents) or not all(map(is_intent_name, intents)):
        raise BitintentError(f"'intents' in {name} must be a list of different names, one for each of the outputs")
    return tuple(intents)


def _read_labels(array: np.ndarray, intents: Sequence[str], name: str) -> list[str]:
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim == 1 and array.dtype.kind in "US":
        labels = _as_names(array)
        if intents and (unknown := sorted(set(labels) - set(intents))):
            raise BitintentError(f"{name} has the label {unknown[0]!r}, which its 'intents' do not list")
        return labels
    if array.dtype.kind in "biuf" and _is_one_hot(array):
        array = array.argmax(axis=1)
    if array.dtype.kind not in "biuf" or array.ndim != 1 or not _are_class_numbers(array):
        raise BitintentError(f"the labels in {name} must be class numbers from 0, one-hot rows or names")
    numbers = [int(number) for number in array]
    if not intents:
        return [str(number) for number in numbers]
    if max(numbers, default=0) >= len(intents):
        raise BitintentError(f"{name} has the label {max(numbers)}, but only {len(intents)} intents, counted from 0")
    return [intents[number] for number in numbers]


def _as_names(array: np.ndarray) -> list[str]:
    return [each.decode(errors="replace") if isinstance(each, bytes) else each for each in array.tolist()]


def _is_one_hot(array: np.ndarray) -> bool:
    return array.ndim == 2 and array.size > 0 and bool(np.isin(array, (0, 1)).all() and (array.sum(axis=1) == 1).all())


def _are_class_numbers(array: np.ndarray) -> bool:
    return bool(np.isfinite(array).all() and (array >= 0).all() and (array == np.round(array.astype(float))).all())
