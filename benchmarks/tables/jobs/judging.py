"""The jobs that check data, or describe and measure a model."""

import csv
from functools import partial

import bitintent
from bitintent.benchmarks import comparison
from bitintent.benchmarks.peers import fasttext_peer
from bitintent.benchmarks.tables.jobs.job import Job, fasttext_command, our_command
from bitintent.benchmarks.tables.jobs.workload import Workload, fasttext_for
from bitintent.devices import bench as run_bench
from bitintent.evaluation import cross_validation


def check(work: Workload, _: str) -> Job:
    path = work.training_file()

    def read_rows() -> list[list[str]]:
        with path.open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file))

    return Job(partial(bitintent.check, path), our_command("check", path), peer=("csv", Job(read_rows)))


def evaluate(work: Workload, kind: str) -> Job:
    path = work.model(kind)
    data = work.asked_file(kind)
    ours = Job(partial(bitintent.evaluate, path, data), our_command("evaluate", path, data))
    if kind.startswith("encoder"):
        return ours
    peer = work.model(fasttext_for(kind))
    lines = work.folder / "asked.txt"
    fasttext_peer.write_lines(work.asked(kind), lines)
    theirs = Job(partial(fasttext_peer.test, str(peer), str(lines)), fasttext_command("test", peer, lines))
    return ours._replace(peer=(peer.name, theirs))


def cross_validate(work: Workload, _: str) -> Job:
    data = work.training_file()
    return Job(partial(cross_validation.cross_validate, data), our_command("cross-validate", data))


def inspect(work: Workload, kind: str) -> Job:
    path = work.model(kind)
    return Job(bitintent.load(path).describe, our_command("inspect", path))


def bench(work: Workload, kind: str) -> Job:
    path = work.model(kind)
    data = work.asked_file("test")
    return Job(partial(run_bench, [path], data), our_command("bench", path, "--data", data))


def compare(work: Workload, _: str) -> Job:
    data = work.training_file()
    test = work.asked_file("test")
    command = our_command("compare", data, "--test", test, "--only=hd", "--only=fasttext")
    return Job(partial(comparison.compare, data, test, only=("hd", "fasttext")), command)
