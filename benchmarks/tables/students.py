"""Encoders as `encoder` models, beside int8 MiniLM: size, latency and accuracy."""

import time
from collections.abc import Sequence
from functools import partial
from itertools import product
from statistics import median

from bitintent.benchmarks.datasets import load_dataset
from bitintent.benchmarks.reproducing import NOT_RUN, Request, Table
from bitintent.benchmarks.tables.hd import score, train_and_test
from bitintent.core.hub import short_name
from bitintent.core.sizes import show_size
from bitintent.training.encoder.finding import find_encoder
from bitintent.training.options import TEACHER

_ROUNDS = 3
_SETS = [f"{name}{shots}" for shots in ("-10", "") for name in ("banking77", "clinc150", "hwu64")]


def make_table(request: Request) -> Table:
    names = [TEACHER, *request.encoders]
    (chosen,) = request.pick(_SETS)
    cells = {
        (name, dataset): partial(score, *train_and_test(request, dataset), model="encoder", encoder=name)
        for name, dataset in product(names, chosen)
    }
    done = request.grid.run(cells)

    texts = [text for text, _ in load_dataset("banking77", "test", request.data)[::10]]
    rows = []
    for name, (size, latency) in zip(names, _sizes_and_latencies(names, texts), strict=True):
        accuracies = [f"{done[name, dataset]['accuracy']:.1%}" if dataset in chosen else NOT_RUN for dataset in _SETS]
        rows.append([short_name(name), size, latency, *accuracies])
    title = "Accuracy on each test set. Latency is the median on one core."
    return Table(title, ["encoder", "size", "latency µs", *_SETS], rows)


def _sizes_and_latencies(names: Sequence[str], texts: Sequence[str]) -> list[tuple[str, str]]:
    """The encoders take turns, so that a drift in the machine's speed falls on all alike."""
    encoders = [find_encoder(name, "name another") for name in names]
    times: list[list[float]] = [[] for _ in names]
    for _ in range(_ROUNDS):
        for encoder, taken in zip(encoders, times, strict=True):
            for text in texts:
                began = time.perf_counter()
                encoder.embed([text])
                taken.append(time.perf_counter() - began)
    return [
        (show_size(len(encoder.network)), f"{1e6 * median(taken):.0f}")
        for encoder, taken in zip(encoders, times, strict=True)
    ]
