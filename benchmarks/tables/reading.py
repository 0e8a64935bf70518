"""What reading data costs: `check` beside Python's `csv`, and training from Home Assistant's templates."""

import csv
import time
import timeit
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import bitintent
from bitintent.benchmarks.datasets import load_dataset
from bitintent.benchmarks.reproducing import NOT_RUN, Request, Table
from bitintent.data.examples import Example

_ROWS = 200_000


def make_table(request: Request) -> Table:
    (parts,) = request.pick(["check", "templates"])
    runs = request.runs or 3
    checking = _checking(load_dataset("clinc150", "train", request.data), runs) if "check" in parts else NOT_RUN
    training = _training(runs) if "templates" in parts else NOT_RUN
    rows = [["check", f"{_ROWS:,} rows of CSV", checking], ["train", "Home Assistant's English templates", training]]
    return Table(f"Processor time, the best of {runs} runs.", ["job", "data", "measured"], rows)


def _checking(examples: list[Example], runs: int) -> str:
    """The examples are repeated with a number after each, so that they differ."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "large.csv")
        with path.open("w", newline="", encoding="utf-8") as file:
            numbered = enumerate(islice(cycle(examples), _ROWS))
            rows = ((f"{text} {number}", intent) for number, (text, intent) in numbered)
            csv.writer(file).writerows([("text", "label"), *rows])

        def parse() -> list[list[str]]:
            with path.open(newline="", encoding="utf-8") as file:
                return list(csv.reader(file))

        parsing = _least_seconds(parse, runs)
        checking = _least_seconds(lambda: bitintent.check(path), runs)
    return f"{checking:.2f} s, {checking / parsing:.1f} times csv's"


def _training(runs: int) -> str:
    package = find_spec("home_assistant_intents")
    if not package or not package.origin:
        return f"{NOT_RUN}: pip install home-assistant-intents"
    path = Path(package.origin).parent / "data/en.json"
    sizes = []
    with warnings.catch_warnings(action="ignore"):  # of the stand-ins for a home's own names
        seconds = _least_seconds(lambda: sizes.append(len(bitintent.train(path).to_bytes())), runs)
    return f"{seconds:.1f} s, {sizes[0] / 1e6:.2f} MB"


def _least_seconds(job: Callable[[], object], runs: int) -> float:
    return min(timeit.repeat(job, "gc.enable()", time.process_time, runs, number=1))
