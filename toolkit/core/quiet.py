"""Silences native libraries, where that can cost no other thread its output."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_DESCRIPTORS = (1, 2)  # standard output and error


@contextmanager
def muted() -> Iterator[None]:
    """Discard what is written to standard output and error, as by native code that no logging level reaches.

    All threads share those two descriptors. So in a program that has another thread this does nothing, and the
    library's notices show.
    """
    if _has_other_threads():
        yield
        return
    _flush()
    saved = {descriptor: os.dup(descriptor) for descriptor in _DESCRIPTORS}
    try:
        with open(os.devnull, "wb") as sink:  # noqa: PTH123
            for descriptor in saved:
                os.dup2(sink.fileno(), descriptor)
        yield
    finally:
        _flush()
        for descriptor, copy in saved.items():
            os.dup2(copy, descriptor)
            os.close(copy)


def _has_other_threads() -> bool:
    # tqdm starts a thread with the first progress bar and keeps it. It only redraws bars.
    redrawing = {thread.ident for thread in threading.enumerate() if type(thread).__module__ == "tqdm._monitor"}
    # Unlike `threading`, this also knows the threads that other libraries started.
    running = set(sys._current_frames())
    return bool(running - redrawing - {threading.get_ident()})


def _flush() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
