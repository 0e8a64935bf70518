"""What a timed job is, and the command lines that jobs run."""

import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from bitintent.benchmarks.peers import fasttext_peer


class Job(NamedTuple):
    """One piece of work, as a function to call, a command to run, or both."""

    function: Callable[[], object] | None = None
    command: Sequence[object] = ()
    stdin: bytes = b""
    sentences: int = 1  # that one run answers, where the figure is for one sentence
    peer: "tuple[str, Job] | None" = None  # another program's name, and the same work done by it


def our_command(*arguments: object) -> list[object]:
    return [sys.executable, "-m", "bitintent", *arguments]


def fasttext_command(*arguments: object) -> list[object]:
    return [sys.executable, "-P", fasttext_peer.__file__, *arguments]


def as_lines(texts: Sequence[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()
