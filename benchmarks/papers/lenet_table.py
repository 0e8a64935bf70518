"""Float against binary Text-LeNet: F1, size, latency, training time and memory. The paper prints no figures."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import bitintent
from bitintent.benchmarks.datasets import load_dataset
from bitintent.benchmarks.fresh import in_fresh_process, timed_training
from bitintent.benchmarks.reproducing import NOT_RUN, Request, Table
from bitintent.core.sizes import show_size
from bitintent.data.examples import Example
from bitintent.devices import bench
from bitintent.export import export_model

_DATASETS = ("chatbot", "askubuntu", "webapps")
_MODELS: dict[str, dict[str, Any]] = {
    "paper-float": {"model": "text-lenet", "preset": "paper"},
    "paper-binary": {"model": "binary-lenet", "preset": "paper"},
    "text-lenet": {"model": "text-lenet"},
    "binary-lenet": {"model": "binary-lenet"},
    "binary-mlp": {"model": "binary-mlp"},
}
_FILES = ("bit", "lce")


def make_table(request: Request) -> Table:
    models, datasets = request.pick(list(_MODELS), _DATASETS)
    parts = {name: [load_dataset(name, part, request.data) for part in ("train", "test")] for name in datasets}
    runs = range(request.runs or 1)
    cells = {}
    for model, name, seed in product(models, datasets, runs):
        options = _MODELS[model] | {"dim": request.dim, "seed": seed}
        train, test = parts[name]
        cells[model, name, seed] = partial(run_one, options, train, test, is_timed=(name, seed) == (datasets[0], 0))
    results = replace(request.grid, jobs=1).run(cells)  # alone, since it times
    rows = []
    for model in models:
        scores = {name: fmean(results[model, name, seed]["f1"] for seed in runs) for name in datasets}
        first = results[model, datasets[0], 0]
        rows.append(
            [
                model,
                *(f"{scores[name]:.2f}" if name in scores else NOT_RUN for name in _DATASETS),
                f"{fmean(scores.values()):.3f}",
                *(show_size(first[file]["size"]) if file in first else "-" for file in _FILES),
                *(f"{first[file]['p50']:.1f}" if file in first else "-" for file in _FILES),
                f"{first['seconds']:.0f}",
                show_size(first["memory"]),
            ]
        )
    headers = ["model", *_DATASETS, "mean", ".bit", "LCE", ".bit µs", "LCE µs", "training s", "training memory"]
    return Table(
        f"Micro F1 with SemHash, mean of {len(runs)} runs. The other columns are of {datasets[0]}.", headers, rows
    )


def run_one(
    options: dict[str, Any], train: Sequence[Example], test: Sequence[Example], is_timed: bool
) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        files = [Path(folder, "bit")]
        result = in_fresh_process(timed_training, options, train, files[0])
        result["f1"] = bitintent.evaluate(files[0], test).micro_f1
        if is_timed:
            if options["model"] != "text-lenet":
                files.append(in_fresh_process(export_model, files[0], Path(folder, "lce"), to="lce", data=test).path)
            for file, measured in zip(files, bench(files, test), strict=True):
                result[file.name] = {"size": measured.size_bytes, "p50": measured.latency_us.p50}
        return result
