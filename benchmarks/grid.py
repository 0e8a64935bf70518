"""Runs many independent experiments, and keeps each result as it comes, so that a killed run resumes."""

import hashlib
import json
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from bitintent import __version__
from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.core.files import StrPath, write_file
from bitintent.core.progress import bar

K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True)
class Grid:
    folder: StrPath  # of results, one JSON file for each function and arguments
    jobs: int = -1  # -1 is one for each core
    dask: str | None = None  # a scheduler's address
    progress: bool = False

    def run(self, cells: Mapping[K, partial[Any]]) -> dict[K, Any]:
        """Each cell's result, which must fit JSON."""
        require("peers", "reproducing", only="joblib")
        import joblib

        Path(self.folder).mkdir(parents=True, exist_ok=True)
        paths = {key: Path(self.folder, f"{_fingerprint(cell)}.json") for key, cell in cells.items()}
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


def _fingerprint(cell: partial[Any]) -> str:
    paths = [Path(value) for value in (*cell.args, *cell.keywords.values()) if isinstance(value, str)]
    changed = [path.stat().st_mtime_ns for path in paths if path.suffix == ".onnx" and path.exists()]
    parts = [__version__, cell.func.__qualname__, cell.args, cell.keywords, *changed]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]
