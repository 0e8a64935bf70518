"""The time of every command and public function, for every kind of model, on a small task and a large one."""

import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bitintent.benchmarks.datasets import load_dataset
from bitintent.benchmarks.fresh import in_fresh_process
from bitintent.benchmarks.reproducing import Request, Table
from bitintent.benchmarks.tables.jobs import JOBS, NO_MODEL
from bitintent.benchmarks.tables.jobs.job import Job
from bitintent.benchmarks.tables.jobs.workload import WITH_SLOTS, Workload
from bitintent.core.progress import bar


class _Task(NamedTuple):
    dataset: str
    traffic: int  # sentences to answer


# Speed was tuned on Banking77, so it is timed on others.
_TASKS = {"small": _Task("askubuntu", 109), "large": _Task("hwu64", 200_000)}
_ENOUGH = 0.5  # seconds of repeated runs, after a first one
_LONG = 5  # seconds, past which one run stands, with whatever it imports

# `--only summary`: the jobs and kinds that docs/speed.md shows, on the large task.
SUMMARY = [
    ("load", "hd"),
    ("predict", "hd"),
    ("predict", "hd.tflite"),
    ("predict-many", "hd"),
    ("rank", "hd"),
    ("explain", "hd"),
    ("parse", WITH_SLOTS),
    ("check", NO_MODEL),
    ("train", "hd"),
    ("teach-from", "hd"),
    ("forget", "hd"),
    ("evaluate", "hd"),
    ("cross-validate", "hd"),
    ("export", "hd.tflite"),
    ("export", "hd.linux-aarch64"),
]


def make_table(request: Request) -> Table:
    sizes, chosen = _choose(request)
    rows = []
    with TemporaryDirectory() as folder, bar("timing", len(sizes) * len(chosen), request.grid.progress) as shown:
        for size in sizes:
            task = _TASKS[size]
            train = load_dataset(task.dataset, "train", request.data)
            test = load_dataset(task.dataset, "test", request.data)
            work = Workload(Path(folder, size), train, test, task.traffic)
            work.folder.mkdir()
            for name, kind in chosen:
                rows.append([name, kind, size, *in_fresh_process(_time_job, name, kind, work)])
                shown.update()
    title = "The best of repeated runs. A job that answers sentences gives the time for one."
    return Table(title, ["job", "model", "task", "function", "command", "peer", "its function", "its command"], rows)


def _choose(request: Request) -> tuple[list[str], list[tuple[str, str]]]:
    """The tasks that `--only` asks for, and each job with its kind of model."""
    every_row = [(name, kind) for name, job in JOBS.items() for kind in job.kinds]
    every_kind = list(dict.fromkeys(kind for _, kind in every_row if kind != NO_MODEL))
    sizes, names, kinds, _ = request.pick(list(_TASKS), list(JOBS), every_kind, ["summary"])
    is_summary = "summary" in request.only
    if is_summary and len(sizes) == len(_TASKS):
        sizes = ["large"]
    rows = SUMMARY if is_summary else every_row
    return sizes, [(name, kind) for name, kind in rows if name in names and kind in (*kinds, NO_MODEL)]


def _time_job(name: str, kind: str, work: Workload) -> list[str]:
    job = JOBS[name].prepare(work, kind)
    peer_name, peer = job.peer or ("-", Job())
    return [*_time_both_ways(job, job.sentences), peer_name, *_time_both_ways(peer, job.sentences)]


def _time_both_ways(job: Job, sentences: int) -> list[str]:
    """The cells for a job as a function and as a command."""
    words = list(map(str, job.command))
    command = partial(subprocess.run, words, input=job.stdin, capture_output=True, check=True) if words else None
    return [_show(_least_time(way) / sentences) if way else "-" for way in (job.function, command)]


def _least_time(run: Callable[[], object]) -> float:
    first = _time_once(run)
    repeats: list[float] = []
    while first < _LONG and sum(repeats) < _ENOUGH:
        repeats.append(_time_once(run))
    return min([first, *repeats])


def _time_once(run: Callable[[], object]) -> float:
    began = time.perf_counter()
    run()
    return time.perf_counter() - began


def _show(seconds: float) -> str:
    """A time to three significant digits."""
    seconds = float(f"{seconds:.3g}")
    if seconds >= 1:
        return f"{seconds:g} s"
    if seconds >= 1e-3:
        return f"{seconds * 1e3:g} ms"
    return f"{seconds * 1e6:g} µs"
