"""Runs many independent experiments, and keeps each result as it comes, so that a killed run resumes.

A kept result is used only with the code, libraries and inputs that made it.
"""

import hashlib
import inspect
import json
import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.core.files import StrPath, write_file
from bitintent.core.progress import bar

K = TypeVar("K", bound=Hashable)

_PACKAGES = ("bitintent", "bitintent.export", "bitintent.devices", "bitintent.benchmarks")  # a clone keeps them apart
_LIBRARIES = ("numpy", "numba", "scikit-learn", "tensorflow", "larq", "onnxruntime", "torch", "transformers")


@dataclass(frozen=True)
class Grid:
    folder: StrPath  # of results, one JSON file for each experiment
    jobs: int = -1  # -1 is one for each core
    dask: str | None = None  # a scheduler's address
    progress: bool = False

    def run(self, cells: Mapping[K, partial[Any]]) -> dict[K, Any]:
        """Each cell's result, which must fit JSON."""
        require("peers", "reproducing", only="joblib")
        import joblib

        Path(self.folder).mkdir(parents=True, exist_ok=True)
        software = _software_digest()
        paths = {key: Path(self.folder, f"{_fingerprint(cell, software)}.json") for key, cell in cells.items()}
        waiting = [joblib.delayed(_tagged)(paths[key], cell) for key, cell in cells.items() if not paths[key].exists()]
        with self._backend(joblib), bar("experiments", len(waiting), self.progress) as shown:
            for path, result in joblib.Parallel(self.jobs, return_as="generator_unordered", batch_size=1)(waiting):
                write_file(path, json.dumps(result).encode())
                shown.update()
        return {key: json.loads(path.read_bytes()) for key, path in paths.items()}

    @contextmanager
    def _backend(self, joblib: Any) -> Iterator[None]:
        if not self.dask:
            yield
            return
        require("peers", "a Dask cluster", only="distributed")
        from distributed import Client

        try:
            client = Client(self.dask, timeout=5)
        except (OSError, ValueError) as error:
            raise BitintentError(f"cannot reach a Dask scheduler at {self.dask}: {error}") from error
        with client, joblib.parallel_config("dask"):
            yield


def _tagged(path: Path, cell: Callable[[], Any]) -> tuple[Path, Any]:
    return path, cell()


def _fingerprint(cell: partial[Any], software: str) -> str:
    """Changes with `software`, the cell's function and arguments, and the files that the arguments name."""
    function = [cell.func.__qualname__, _digest(Path(inspect.getfile(cell.func)))]
    inputs = [_digest(path) for path in _named_paths([*cell.args, *cell.keywords.values()])]
    parts = [software, function, cell.args, cell.keywords, inputs]
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=os.fspath).encode()).hexdigest()[:24]


def _named_paths(arguments: Iterable[Any]) -> Iterator[Path]:
    """The arguments, and the values in those that are dicts of options, that name a file or folder."""
    for value in arguments:
        if isinstance(value, dict):
            yield from _named_paths(value.values())
        elif isinstance(value, str | os.PathLike) and os.path.exists(value):  # noqa: PTH110  # Path("") would exist
            yield Path(value)


def _software_digest() -> str:
    """Changes with any file of this package, such as the base table, and with the libraries that do arithmetic."""
    parts = [_digest(Path(str(files(package)))) for package in _PACKAGES]
    parts += [each.version for name in _LIBRARIES for each in metadata.distributions(name=name)]
    return " ".join(parts)


def _digest(path: Path) -> str:
    """A hash of a file's bytes, or of the names and bytes of a folder's files."""
    if path.is_dir():
        inside = [(each.name, _digest(each)) for each in sorted(path.iterdir()) if each.name != "__pycache__"]
        return hashlib.sha256(json.dumps(inside).encode()).hexdigest()
    if not path.is_file():  # such as the source of a function typed at the prompt
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
