"""Silences native libraries."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

_lock = RLock()  # two threads that overlapped would restore each other's silence


@contextmanager
def muted() -> Iterator[None]:
    """Discard what native code writes to standard output and error, which no logging level reaches."""
    with _lock:
        _flush()
        saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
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


def _flush() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
