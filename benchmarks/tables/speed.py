"""The time of every command and public function, for every kind of model, on a small task and a large one."""

import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bitintent.benchmarks.datasets import load_dataset
from bitintent.benchmarks.fresh import in_fresh_process
from bitintent.benchmarks.reproducing import Request, Table
from bitintent.benchmarks.tables.jobs import JOBS, Job
from bitintent.benchmarks.tables.workload import Workload
from bitintent.core.progress import bar

# Speed was tuned on Banking77, so it is timed on others. Each has a number of sentences to answer.
_TASKS = {"small": ("askubuntu", 109), "large": ("hwu64", 200_000)}
_ENOUGH = 0.5  # seconds of runs
_LONG = 5  # seconds, past which one run stands, with whatever it imports


def make_table(request: Request) -> Table:
    all_kinds = list(dict.fromkeys(kind for _, kinds in JOBS.values() for kind in kinds if kind))
    sizes, names, kinds = request.pick(list(_TASKS), list(JOBS), all_kinds)
    chosen = [(name, kind) for name in names for kind in JOBS[name][1] if kind in kinds or not kind]
    rows = []
    with TemporaryDirectory() as folder, bar("timing", len(sizes) * len(chosen), request.grid.progress) as shown:
        for size in sizes:
            dataset, traffic = _TASKS[size]
            train, test = (load_dataset(dataset, part, request.data) for part in ("train", "test"))
            (work := Workload(Path(folder, size), train, test, traffic)).folder.mkdir()
            for name, kind in chosen:
                rows.append([name, kind, size, *in_fresh_process(_time_job, name, kind, work)])
                shown.update()
    title = "The best of repeated runs. predict, predict-many, scores and vectorize give the time for one sentence."
    return Table(title, ["job", "model", "task", "function", "command", "peer", "its function", "its command"], rows)


def _time_job(name: str, kind: str, work: Workload) -> list[str]:
    job = JOBS[name][0](work, kind)
    peer_name, peer = job.peer or ("-", Job())
    return [*_time_both_ways(job, job.sentences), peer_name, *_time_both_ways(peer, job.sentences)]


def _time_both_ways(job: Job, count: int) -> list[str]:
    words = list(map(str, job.command))
    command = partial(subprocess.run, words, input=job.given, capture_output=True, check=True) if words else None
    return [_show(_least_time(way) / count) if way else "-" for way in (job.function, command)]


def _least_time(run: Callable[[], object]) -> float:
    times: list[float] = []
    while not times or (times[0] < _LONG and sum(times[1:]) < _ENOUGH):
        began = time.perf_counter()
        run()
        times.append(time.perf_counter() - began)
    return min(times)


def _show(seconds: float) -> str:
    scale, unit = next((pair for pair in ((1, "s"), (1e-3, "ms")) if seconds >= pair[0]), (1e-6, "µs"))
    return f"{float(f'{seconds / scale:.3g}'):g} {unit}"
