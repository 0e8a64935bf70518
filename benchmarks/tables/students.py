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

_SETS = [f"{name}{shots}" for shots in ("-10", "") for name in ("banking77", "clinc150", "hwu64")]


def make_table(request: Request) -> Table:
    names, (chosen,), cells = [TEACHER, *request.encoders], request.pick(_SETS), {}
    for name, key in product(names, chosen):
        cells[name, key] = partial(score, *train_and_test(request, key), model="encoder", encoder=name)
    done = request.grid.run(cells)
    texts = [text for text, _ in load_dataset("banking77", "test", request.data)[::10]]
    rows = [
        [
            short_name(name),
            *figures,
            *(f"{done[name, key]['accuracy']:.1%}" if key in chosen else NOT_RUN for key in _SETS),
        ]
        for name, figures in zip(names, _time(names, texts), strict=True)
    ]
    title = "Accuracy on each test set. Latency is the median on one core."
    return Table(title, ["encoder", "size", "latency µs", *_SETS], rows)


def _time(names: Sequence[str], texts: Sequence[str]) -> list[tuple[str, str]]:
    encoders = [find_encoder(name, "name another") for name in names]
    times = [list[float]() for _ in names]
    for _, (encoder, taken), text in product(range(3), zip(encoders, times, strict=True), texts):
        began = time.perf_counter()
        encoder.embed([text])
        taken.append(time.perf_counter() - began)
    return [
        (show_size(len(each.network)), f"{1e6 * median(taken):.0f}")
        for each, taken in zip(encoders, times, strict=True)
    ]
