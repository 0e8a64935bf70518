"""The `hd` model's accuracy on public test sets: by data set, with rejection, by size, and when taught."""

import math
import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from statistics import fmean
from typing import Any

import bitintent
from bitintent.benchmarks.datasets import DATASETS, load_dataset
from bitintent.benchmarks.pictures import new_figure, save_figure
from bitintent.benchmarks.reproducing import NOT_RUN, Request, Table
from bitintent.data.examples import Example
from bitintent.models.model import Model
from bitintent.training.options import TEACHER

_LARGE = ("banking77", "clinc150", "hwu64")
_SMALL = ("chatbot", "askubuntu", "webapps")
_OTHERS = ("sofmattress", "german", "japanese", "arabic", "spanish")  # read from a folder only
_WAYS: dict[str, dict[str, Any]] = {"train": {}, "teacher": {"teacher": TEACHER}, "teach": {"is_taught": True}}
_SIZES = ("32KB", "64KB", "128KB", "256KB", "512KB", "1MB")
_TAUGHT_INTENTS, _TAUGHT_EXAMPLES = 10, 5
_REPEATED = 500  # of its own examples, taught to a model one by one
_FIRST_INTENTS, _FIRST_EXAMPLES = 10, 15  # of the small model that is taught a whole data set

Results = dict[tuple[str, ...], dict[str, float]]


def make_table(request: Request) -> Table:
    makers = {"accuracy": _accuracy, "rejection": _rejection, "sizes": _sizes, "teaching": _teaching}
    return makers[request.table](request)


def score(
    train: Sequence[Example], test: Sequence[Example], /, *, strays: Any = None, is_taught: bool = False, **options: Any
) -> dict[str, Any]:
    model = bitintent.teach(train, **options) if is_taught else bitintent.train(train, **options)
    result = bitintent.evaluate(model, test, out_of_scope=strays)
    rejection = {
        name: getattr(result.rejection, name) or 0 for name in ("auroc", "in_scope_accuracy", "out_of_scope_recall")
    }
    return {"accuracy": result.accuracy, "calibration_error": result.calibration_error, **rejection}


def score_lesson(train: Sequence[Example], test: Sequence[Example], seed: int) -> dict[str, float]:
    """Train without ten intents, then teach them from five examples each."""
    rng = random.Random(seed)
    new = rng.sample(sorted({intent for _, intent in train}), _TAUGHT_INTENTS)
    lesson = [
        pick for name in new for pick in rng.sample([each for each in train if each.intent == name], _TAUGHT_EXAMPLES)
    ]
    model = bitintent.train([each for each in train if each.intent not in new], seed=seed)
    old_test = [each for each in test if each.intent not in new]
    new_test = [each for each in test if each.intent in new]
    return _score_teaching(model, [lesson], new_test, old_test)


def score_corrections(train: Sequence[Example], test: Sequence[Example], seed: int) -> dict[str, float]:
    """Teach a model its mistakes on one half of the test set. The other half shows what else changes."""
    shuffled = random.Random(seed).sample(test, len(test))
    model = bitintent.train(train, seed=seed)
    mistakes = _mistakes(model, shuffled[::2])
    return _score_teaching(model, [mistakes], mistakes, shuffled[1::2])


def score_repetition(train: Sequence[Example], test: Sequence[Example], seed: int) -> dict[str, float]:
    """Teach a model some of its own examples, each as a lesson of its own."""
    repeated = random.Random(seed).sample(train, _REPEATED)
    return _score_teaching(bitintent.train(train, seed=seed), [[each] for each in repeated], repeated, test)


def score_large_lesson(
    train: Sequence[Example], test: Sequence[Example], first: Sequence[Example], seed: int
) -> dict[str, float]:
    """Teach a whole data set to a small model of some of the intents of another, `first`."""
    rng = random.Random(seed)
    small, small_test = [], []
    for name in rng.sample(sorted({each.intent for each in first}), _FIRST_INTENTS):
        own = [Example(each.text, f"first {name}") for each in first if each.intent == name]
        rng.shuffle(own)
        small += own[:_FIRST_EXAMPLES]
        small_test += own[_FIRST_EXAMPLES:]
    return _score_teaching(bitintent.train(small, seed=seed), [train], test, small_test)


def _score_teaching(
    model: Model, lessons: Sequence[Sequence[Example]], taught: Sequence[Example], others: Sequence[Example]
) -> dict[str, float]:
    """How often the top intent is right: for `taught` after the lessons, and for `others` before and after."""

    def accuracy(examples: Sequence[Example]) -> float:
        return 1 - len(_mistakes(model, examples)) / len(examples)

    before = accuracy(others)
    began = time.perf_counter()
    for lesson in lessons:
        model.teach(lesson)
    seconds = (time.perf_counter() - began) / len(lessons)
    return {"taught": accuracy(taught), "before": before, "after": accuracy(others), "seconds": seconds}


def _mistakes(model: Model, examples: Sequence[Example]) -> list[Example]:
    tops = model.scores([each.text for each in examples]).argmax(axis=1)
    return [each for each, top in zip(examples, tops, strict=True) if model.intents[top] != each.intent]


def _accuracy(request: Request) -> Table:
    names = [*_LARGE, *(f"{name}-10" for name in _LARGE), *_SMALL, *(_OTHERS if request.data else ())]
    results = _run(request, names, list(_WAYS), lambda name, way: _with_strays(request, name, _WAYS[way]))
    rows = [
        [
            name,
            *(_cell(results, name, way, "accuracy") for way in _WAYS),
            _cell(results, name, "train", "calibration_error", "{:.3f}"),
        ]
        for name in names
    ]
    title = _title(request, "Accuracy on each test set") + f" The teacher is {TEACHER}."
    return Table(title, ["data set", *_WAYS, "calibration error"], rows)


def _rejection(request: Request) -> Table:
    negatives: dict[str, dict[str, Any]] = {
        "none": {},
        "100": {"out_of_scope": load_dataset("clinc150", "oos_train", request.data)},
    }
    names = ["clinc150", "clinc150-10"]
    keys = ("auroc", "in_scope_accuracy", "out_of_scope_recall")
    results = _run(request, names, list(negatives), lambda name, count: _with_strays(request, name, negatives[count]))
    rows = [
        [name, count, *(_cell(results, name, count, key) for key in keys)] for name, count in product(names, negatives)
    ]
    headers = ["data set", "negative examples", "AUROC", "in-scope accuracy", "out-of-scope recall"]
    return Table(_title(request, "With rejection at the default threshold"), headers, rows)


def _sizes(request: Request) -> Table:
    figure = new_figure(request.picture, 6, 3.4) if request.picture else None
    results = _run(
        request, _LARGE, _SIZES, lambda name, size: partial(score, *train_and_test(request, name), max_size=size)
    )
    rows = [[name, *(_cell(results, name, size, "accuracy") for size in _SIZES)] for name in _LARGE]
    if figure:
        axes = figure.subplots()
        for name in _LARGE:
            axes.plot(
                _SIZES,
                [100 * results.get((name, size), {}).get("accuracy", math.nan) for size in _SIZES],
                "o-",
                label=name,
            )
        axes.set(xlabel="--max-size", ylabel="accuracy, %")
        axes.grid(alpha=0.3)
        axes.legend(frameon=False)
        save_figure(figure, request.picture or "")
    return Table(_title(request, "Accuracy by --max-size"), ["data set", *_SIZES], rows)


def _teaching(request: Request) -> Table:
    scorers = {"new-intents": score_lesson, "corrections": score_corrections, "own-examples": score_repetition}

    def make(lesson: str, name: str) -> partial[Any]:
        if lesson in scorers:
            return partial(scorers[lesson], *train_and_test(request, name))
        other = "hwu64" if name == "banking77" else "banking77"
        return partial(score_large_lesson, *train_and_test(request, name), load_dataset(other, "train", request.data))

    lessons = [*scorers, "whole-set"]
    results = _run(request, lessons, _LARGE, make)
    rows = [
        [
            lesson,
            name,
            *(_cell(results, lesson, name, key) for key in ("taught", "before", "after")),
            _cell(results, lesson, name, "seconds", "{:.3f}"),
        ]
        for lesson, name in product(lessons, _LARGE)
    ]
    headers = ["lesson", "data set", "what was taught", "the others before", "the others after", "seconds a lesson"]
    return Table(_title(request, "How often the top intent is right"), headers, rows)


def _run(
    request: Request, rows: Sequence[str], columns: Sequence[str], make: Callable[[str, str], partial[Any]]
) -> Results:
    """The mean of each figure over the seeds."""
    chosen = {key: make(*key) for key in product(*request.pick(rows, columns))}
    seeds = range(request.runs or 3)
    done = request.grid.run({(key, seed): partial(cell, seed=seed) for key, cell in chosen.items() for seed in seeds})
    return {key: {name: fmean(done[key, seed][name] for seed in seeds) for name in done[key, 0]} for key in chosen}


def train_and_test(request: Request, name: str) -> tuple[list[Example], list[Example]]:
    name, _, shots = name.partition("-")
    part = f"train_{shots}" if shots else "train"
    return load_dataset(name, part, request.data), load_dataset(name, "test", request.data)


def _with_strays(request: Request, row: str, options: dict[str, Any]) -> partial[Any]:
    name = row.partition("-")[0]
    has_strays = name in DATASETS and "oos_test" in DATASETS[name].parts
    strays: dict[str, Any] = {"strays": load_dataset(name, "oos_test", request.data)} if has_strays else {}
    return partial(score, *train_and_test(request, row), **strays, **options)


def _cell(results: Results, row: str, column: str, key: str, form: str = "{:.1%}") -> str:
    return form.format(results[row, column][key]) if (row, column) in results else NOT_RUN


def _title(request: Request, what: str) -> str:
    return f"{what}, mean of {request.runs or 3} seeds."
