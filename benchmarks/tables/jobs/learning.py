"""The jobs that make or change a model."""

from copy import copy
from functools import partial
from pathlib import Path

import bitintent
from bitintent.benchmarks.comparison import TRANSFORMER
from bitintent.benchmarks.datasets import as_csv
from bitintent.benchmarks.peers import fasttext_peer
from bitintent.benchmarks.tables.jobs.job import Job, as_lines, fasttext_command, our_command
from bitintent.benchmarks.tables.jobs.workload import SLOT, Workload

_LESSON = 50  # examples that are taught to a model that exists


def train(work: Workload, kind: str) -> Job:
    data = work.training_file()
    command = our_command("train", data, "--model", kind, "-o", work.folder / kind)
    return Job(partial(bitintent.train, data, model=kind), command, peer=_fasttext_training(work))


def teach(work: Workload, _: str) -> Job:
    data = work.training_file()
    command = our_command("teach", data, "-o", work.output)
    return Job(partial(bitintent.teach, data), command, peer=_fasttext_training(work))


def teach_from(work: Workload, kind: str) -> Job:
    lesson = [(text, "new") for text, _ in work.test[:_LESSON]]
    data = work.folder / "lesson.csv"
    data.write_bytes(as_csv(lesson))
    model = bitintent.load(work.model(kind))
    command = our_command("teach", data, "--from", work.model(kind), "-o", work.output)
    return Job(lambda: bitintent.teach(lesson, copy(model)), command)


def forget(work: Workload, kind: str) -> Job:
    model = bitintent.load(work.model(kind))
    intent = model.intents[0]
    return Job(lambda: copy(model).forget(intent), our_command("forget", work.model(kind), intent, "-o", work.output))


def add_values(work: Workload, kind: str) -> Job:
    model = work.open_model(kind)
    values = ["harpsichord", "boot room"]
    command = our_command("add-values", work.model(kind), SLOT, *values, "-o", work.output)
    return Job(lambda: copy(model).add_values(SLOT, values), command)


def distill(work: Workload, student: str) -> Job:
    corpus = _corpus(work)
    output = work.folder / "student.onnx"
    command = our_command("distill", TRANSFORMER, "--corpus", corpus, "--student", student, "--epochs=1", "-o", output)
    return Job(partial(bitintent.distill, TRANSFORMER, [corpus], output, student=student, epochs=1), command)


def build_base(work: Workload, _: str) -> Job:
    corpus = _corpus(work)
    output = work.folder / "base.table"
    return Job(partial(bitintent.build_base, [corpus], output), our_command("build-base", corpus, "-o", output))


def _fasttext_training(work: Workload) -> tuple[str, Job]:
    output = work.folder / "peer"
    lines = work.model("fasttext").with_suffix(".txt")
    function = partial(fasttext_peer.train_fastest, work.train, output)
    return "fasttext", Job(function, fasttext_command("train", lines, output))


def _corpus(work: Workload) -> Path:
    """Distilling needs more sentences than a small task has, so they are also joined in pairs."""
    texts = [text for text, _ in work.train]
    pairs = [f"{first} {second}" for first in texts[:10] for second in texts[:50]]
    path = work.folder / "corpus.txt"
    path.write_bytes(as_lines(texts + pairs))
    return path
