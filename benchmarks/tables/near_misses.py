"""What the default model does at its default threshold with requests that it should refuse."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import bitintent
from bitintent.benchmarks.datasets import load_dataset
from bitintent.benchmarks.reproducing import Request, Table
from bitintent.benchmarks.verifier import products
from bitintent.data.examples import read_examples
from bitintent.training.verifier_network.products import PLAIN, Case, Product

_KINDS = ("negated", "opposite", "question", "other_object", "chatter", "fragment")
_ALL = "all"
_FROM_FOLDER = ("banking50", "clinc_banking")
_OTHER_LANGUAGE = "_de"  # ends the name of a product that is not in English


def make_table(request: Request) -> Table:
    """With `--data`, the folder `near_miss` beside it may hold more products, each a train.csv and a test.csv."""
    groups = {"held-out": products(held_out=True)}
    for path in sorted(Path(request.data).parent.glob("near_miss/*/test.csv")) if request.data else ():
        name = path.parent.name
        groups.setdefault(name if name.endswith(_OTHER_LANGUAGE) else "outside", []).append(_read_product(path))
    public = [*(_FROM_FOLDER if request.data else ()), "clinc150"]
    names, ways = request.pick([*groups, *public], ["verifier", "no-verifier"])
    groups |= {name: [_public_product(name, request)] for name in public if name in names}

    cells = {
        (name, way, product.name, seed): partial(judge, *product[1:], seed=seed, verifier=way == "verifier")
        for name in names
        for way in ways
        for product in groups[name]
        for seed in range(request.runs or 3)
    }
    shares: dict[tuple[str, ...], list[float]] = defaultdict(list)
    for (name, way, *_), result in request.grid.run(cells).items():
        for kind, share in result.items():
            shares[name, way, kind].append(share)

    def cell(*key: str) -> str:
        return f"{fmean(shares[key]):.1%}" if key in shares else "-"

    rows = [[name, way, *(cell(name, way, kind) for kind in (PLAIN, _ALL, *_KINDS))] for name in names for way in ways]
    title = f"Fair requests that get their intent, and others that get a wrong one, mean of {request.runs or 3} seeds."
    return Table(title, ["products", "model", "fair requests right", "others acted on", *_KINDS], rows)


def judge(examples: Sequence[tuple[str, str]], cases: Sequence[Case], **options: Any) -> dict[str, float]:
    """The share of fair requests that are right, and of each kind of near miss that is acted on wrongly."""
    answers = bitintent.train(examples, **options).predict_many([case.text for case in cases])
    outcomes = defaultdict(list)
    for case, answer in zip(cases, answers, strict=True):
        if case.kind == PLAIN:
            outcomes[PLAIN].append(answer.intent == case.intent)
        else:
            for kind in (case.kind, _ALL):
                outcomes[kind].append(answer.intent not in (None, case.intent))
    return {kind: fmean(flags) for kind, flags in outcomes.items()}


def _read_product(test: Path) -> Product:
    with test.open(encoding="utf-8", newline="") as file:
        cases = [Case(row["text"], row["label"], row["kind"]) for row in csv.DictReader(file)]
    return Product(test.parent.name, [*read_examples(test.with_name("train.csv"))], cases)


def _public_product(name: str, request: Request) -> Product:
    train, test, unsupported = (load_dataset(name, part, request.data) for part in ("train", "test", "oos_test"))
    cases = [Case(text, intent, PLAIN) for text, intent in test] + [Case(text, "", "stray") for text, _ in unsupported]
    return Product(name, [*train], cases)
