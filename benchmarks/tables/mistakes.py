"""How well `cross-validate` finds mislabelled rows and foretells test accuracy, and what it costs."""

import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import Any

import bitintent
from bitintent.benchmarks.datasets import load_dataset
from bitintent.benchmarks.reproducing import NOT_RUN, Request, Table
from bitintent.data.examples import Example, Row
from bitintent.evaluation.cross_validation import cross_validate

_SWAPPED_SHARE = 0.03
_TEN_SHOT = ("banking77", "clinc150", "hwu64")
_TIMINGS = 3


def make_table(request: Request) -> Table:
    whole = ["sofmattress", "hwu64"] if request.data else ["hwu64"]  # SOFMattress is read from a folder only
    (parts,) = request.pick(["suspects", "estimate", "time"])
    seeds = range(request.runs or 3)

    def load(name: str, part: str) -> list[Example]:
        return load_dataset(name, part, request.data)

    def mean_over_seeds(function: Callable[..., list[float]], *data: list[Example]) -> list[float]:
        done = request.grid.run({seed: partial(function, *data, seed) for seed in seeds})
        return [fmean(figures) for figures in zip(*done.values(), strict=True)]

    rows = []
    for name in whole:
        result = NOT_RUN
        if "suspects" in parts:
            (found,) = mean_over_seeds(found_swaps, load(name, "train"))
            result = f"{found:.0%}"
        rows.append(["swapped labels among twice as many suspects", name, result])
    for name in _TEN_SHOT:
        result = NOT_RUN
        if "estimate" in parts:
            estimated, tested = mean_over_seeds(both_accuracies, load(name, "train_10"), load(name, "test"))
            result = f"{estimated:.1%} against {tested:.1%}: {100 * (estimated - tested):+.1f} points"
        rows.append(["cross-validated against test accuracy", f"{name}-10", result])
    for name in whole:
        result = NOT_RUN
        if "time" in parts:
            examples = load(name, "train")
            validating = _least_seconds(partial(cross_validate, examples))
            training = _least_seconds(partial(bitintent.train, examples))
            result = f"{validating:.2f} s against {training:.2f} s: {validating / training:.1f}×"
        rows.append(["cross_validate against one train", name, result])
    title = f"Cross-validation in five folds: means of {len(seeds)} seeds, and the least of {_TIMINGS} times."
    return Table(title, ["measured", "data set", "result"], rows)


def found_swaps(examples: Sequence[Example], seed: int) -> list[float]:
    """Give some rows another intent at random: the share of them that is among twice as many suspects."""
    chance = random.Random(seed)
    intents = sorted({intent for _, intent in examples})
    rows = [Row(str(number), text, intent) for number, (text, intent) in enumerate(examples)]
    swapped = chance.sample(range(len(rows)), round(_SWAPPED_SHARE * len(rows)))
    for number in swapped:
        others = [intent for intent in intents if intent != rows[number].label]
        rows[number] = rows[number]._replace(label=chance.choice(others))
    suspects = cross_validate(rows, seed=seed).suspects[: 2 * len(swapped)]
    return [len({int(suspect.place) for suspect in suspects} & set(swapped)) / len(swapped)]


def both_accuracies(train: Sequence[Example], test: Sequence[Example], seed: int) -> list[float]:
    """The cross-validated accuracy, and that on `test` of a model of all of `train`."""
    model = bitintent.train(train, seed=seed)
    return [cross_validate(train, seed=seed).accuracy, bitintent.evaluate(model, test).accuracy]


def _least_seconds(job: Callable[[], Any]) -> float:
    times = []
    for _ in range(_TIMINGS):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)
