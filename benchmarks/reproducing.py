"""What `reproduce` takes and gives, and which function makes each table."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from bitintent.benchmarks.grid import Grid
from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath

NOT_RUN = "not run"
TABLES = {
    **dict.fromkeys(("9", "10", "11", "12"), "papers.classifier_tables"),
    **dict.fromkeys(("accuracy", "rejection", "sizes", "teaching"), "tables.hd"),
    **dict.fromkeys(("1", "3", "5", "tsne"), "papers.episode_tables"),
    "speed": "tables.speed",
    "native": "tables.native",
    "scale": "tables.scale",
    "slots": "tables.slots",
    "mistakes": "tables.mistakes",
    "near-misses": "tables.near_misses",
    "reading": "tables.reading",
    "students": "tables.students",
    "lenet": "papers.lenet_table",
    "encoding": "tables.encoding",
}


@dataclass(frozen=True)
class Table:
    title: str
    headers: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Request:
    table: str
    grid: Grid
    data: StrPath | None = None  # a folder as `download` writes it, in place of the public addresses
    dim: int | None = None
    runs: int | None = None
    encoders: Sequence[str] = ()  # to run beside a table's own: names, folders or files
    meta_encoder: str = "FacebookAI/roberta-base"  # what the meta-learners start from
    episodes: int = 10_000  # for which they train
    paraphraser: str = "google/flan-t5-base"  # for the sets that have no ready paraphrases
    picture: StrPath | None = None  # for the tables that draw one
    only: Sequence[str] = ()  # rows and columns to run; the rest are marked as not run

    def pick(self, *axes: Sequence[str]) -> list[list[str]]:
        """The names to run along each axis: those in `only`, or all if it has none of them."""
        known = [name for axis in axes for name in axis]
        if unknown := [name for name in self.only if name not in known]:
            raise BitintentError(f"table {self.table} has no {unknown[0]!r}: choose among {', '.join(known)}")
        return [[name for name in axis if name in self.only] or list(axis) for axis in axes]


def reproduce(
    table: str | int,
    *,
    results: StrPath = "bitintent-results",
    jobs: int = -1,
    dask: str | None = None,
    progress: bool = False,
    **options: Any,
) -> Table:
    """Run the experiments of one of our tables, or of a paper's.

    Args:
        table: One of `TABLES`.
        results: A folder that keeps each experiment's result. One is used again only with the same code and inputs.
        jobs: How many experiments run at once, or -1 for one a core.
        dask: The address of a Dask scheduler to run them on.
        progress: Whether to show a progress bar.
        options: Fields of `Request`, such as `only` and `runs`.

    Returns:
        The table's title, headers and rows, as text.

    Example:
        >>> table = reproduce(9, only=["svc", "semhash"], runs=1)
        >>> table.headers[:3]
        ['classifier', 'word', 'semhash']
    """
    if str(table) not in TABLES:
        raise BitintentError(f"there is no table {table!r}: choose one of {', '.join(TABLES)}")
    request = Request(str(table), Grid(results, jobs, dask, progress), **options)
    return import_module(f"bitintent.benchmarks.{TABLES[request.table]}").make_table(request)
