"""Work on several threads, with a progress bar, which stops if the user interrupts."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event, Lock
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from bitintent.core.cores import usable_cores

if TYPE_CHECKING:
    from tqdm import tqdm

T = TypeVar("T")
Tick = Callable[[], object]

_PATIENCE = 1.0  # seconds. Work that ends sooner needs no bar, and is spared the time to import one


def bar(label: str, total: int, show: bool, done: int = 0) -> "tqdm":
    """A progress bar of `total` steps on standard error, which is drawn only if `show`."""
    from tqdm import tqdm

    return tqdm(desc=label, total=total, initial=done, disable=not show, leave=False, mininterval=0.5, unit="step")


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
    shown_from = monotonic() + _PATIENCE
    done = 0
    progress = None
    with ExitStack() as stack, ThreadPoolExecutor(len(jobs)) as pool:

        def tick() -> None:
            nonlocal done, progress
            if stopped.is_set():
                raise CancelledError
            with lock:
                done += 1
                if progress is not None:
                    progress.update()
                elif show and monotonic() > shown_from:
                    progress = stack.enter_context(bar(label, total, show, done))

        try:
            return list(pool.map(lambda job: job(tick), jobs))
        finally:
            stopped.set()
