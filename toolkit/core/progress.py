"""Work on several threads, with a progress bar, which stops if the user interrupts."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import Event, Lock
from typing import TypeVar

from tqdm import tqdm

from bitintent.core.cores import usable_cores

T = TypeVar("T")
Tick = Callable[[], object]


def bar(label: str, total: int, show: bool) -> tqdm:
    """A progress bar of `total` steps on standard error, which is drawn only if `show`."""
    return tqdm(desc=label, total=total, disable=not show, leave=False, mininterval=0.5, unit="step")


def on_all_cores(job: Callable[[T], object], parts: Sequence[T], label: str, show: bool) -> None:
    """Call `job` on each of `parts`, with a thread for each core."""
    if len(parts) == 1:
        job(parts[0])
        return
    pool = ThreadPoolExecutor(usable_cores())
    try:
        with bar(label, len(parts), show) as shown:
            for _ in pool.map(job, parts):
                shown.update()
    finally:
        pool.shutdown(cancel_futures=True)


def run_together(jobs: Sequence[Callable[[Tick], T]], label: str, total: int, show: bool) -> list[T]:
    """Run each job in a thread. A job calls its argument after each of its steps, `total` in all."""
    stopped = Event()
    lock = Lock()
    with bar(label, total, show) as progress, ThreadPoolExecutor(len(jobs)) as pool:

        def tick() -> None:
            if stopped.is_set():
                raise CancelledError
            with lock:
                progress.update()

        try:
            return list(pool.map(lambda job: job(tick), jobs))
        finally:
            stopped.set()
