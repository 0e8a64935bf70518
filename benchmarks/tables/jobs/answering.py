"""The jobs that start the program or answer sentences."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import bitintent
from bitintent.benchmarks.peers import fasttext_peer
from bitintent.benchmarks.tables.jobs.job import Job, as_lines, fasttext_command, our_command
from bitintent.benchmarks.tables.jobs.workload import Workload, fasttext_for
from bitintent.devices.programs import worker


class _Peer(NamedTuple):
    name: str
    predict: Callable[[str], object]
    predict_many: Callable[[list[str]], object]
    texts: list[str]  # the traffic, as this peer takes it


def show_help(*_: object) -> Job:
    bare_python = Job(command=[sys.executable, "-c", ""])
    return Job(command=our_command("--help"), peer=("python", bare_python))


def load(work: Workload, kind: str) -> Job:
    """As a command, this is the time to the first answer."""
    path = work.model(kind)
    peer = work.model("fasttext-quantized")
    theirs = Job(partial(fasttext_peer.open_fasttext, str(peer)), fasttext_command("predict", peer), b"hello\n")
    return Job(partial(bitintent.load, path), our_command("predict", path), b"hello\n", peer=(peer.name, theirs))


def predict(work: Workload, kind: str) -> Job:
    model = bitintent.load(work.model(kind))
    peer = _open_peer(work, kind)
    theirs = _one_by_one(peer.predict, peer.texts)
    return _one_by_one(model.predict, work.texts(kind))._replace(peer=(peer.name, theirs))


def predict_many(work: Workload, kind: str) -> Job:
    """As a command, this is `predict` on a pipe."""
    path = work.model(kind)
    texts = work.texts(kind)
    peer = _open_peer(work, kind)
    their_command = fasttext_command("predict", work.model(peer.name)) if peer.name.startswith("fasttext") else ()
    theirs = Job(partial(peer.predict_many, peer.texts), their_command, as_lines(peer.texts))
    ours = partial(bitintent.load(path).predict_many, texts)
    return Job(ours, our_command("predict", path), as_lines(texts), len(texts), (peer.name, theirs))


def rank(work: Workload, kind: str) -> Job:
    return _one_by_one(bitintent.load(work.model(kind)).rank, work.texts(kind))


def explain(work: Workload, kind: str) -> Job:
    return _one_by_one(bitintent.load(work.model(kind)).explain, [text for text, _ in work.test])


def scores(work: Workload, kind: str) -> Job:
    texts = work.texts(kind)
    return Job(partial(bitintent.load(work.model(kind)).scores, texts), sentences=len(texts))


def parse(work: Workload, kind: str) -> Job:
    texts = work.texts(kind)
    job = _one_by_one(work.open_model(kind).parse, texts)
    return job._replace(command=our_command("parse", work.model(kind)), stdin=as_lines(texts))


def vectorize(work: Workload, _: str) -> Job:
    from sklearn.feature_extraction.text import HashingVectorizer

    texts = work.texts("HDVectorizer")
    ours = bitintent.HDVectorizer().fit(texts)
    peer = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 3))
    theirs = Job(partial(peer.transform, texts))
    return Job(partial(ours.transform, texts), sentences=len(texts), peer=("HashingVectorizer", theirs))


def _one_by_one(answer: Callable[[str], object], texts: Sequence[str]) -> Job:
    def answer_each() -> None:
        for text in texts:
            answer(text)

    return Job(answer_each, sentences=len(texts))


def _open_peer(work: Workload, kind: str) -> _Peer:
    texts = work.texts(kind)
    if kind.startswith("encoder"):
        opened = worker.open_onnx(str(work.model("encoder.onnx")))
        return _Peer("onnxruntime", opened[0], opened[1], texts)
    name = fasttext_for(kind)
    opened = fasttext_peer.open_fasttext(str(work.model(name)))
    return _Peer(name, opened[0], opened[1], list(map(fasttext_peer.normalize, texts)))
