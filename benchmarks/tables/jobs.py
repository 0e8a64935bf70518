"""Every command and public function as a job to time, with the fastest peer that does the same."""

import csv
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import bitintent
from bitintent.benchmarks.comparison import TRANSFORMER, compare
from bitintent.benchmarks.peers import fasttext_peer
from bitintent.benchmarks.tables.workload import EXPORTS, Workload
from bitintent.devices import bench
from bitintent.devices.programs import worker
from bitintent.export import export_model
from bitintent.training.options import MODELS

_ANY_FILE = (*MODELS, *EXPORTS)
_LESSON = 50  # examples that are taught to a model that exists


class Job(NamedTuple):
    function: Callable[[], object] | None = None
    command: Sequence[object] = ()
    given: bytes = b""  # the command's standard input
    sentences: int = 1  # that one run answers, where the figure is for one
    peer: "tuple[str, Job] | None" = None


def _ours(*arguments: object) -> list[object]:
    return [sys.executable, "-m", "bitintent", *arguments]


def _fasttext(*arguments: object) -> list[object]:
    return [sys.executable, "-P", fasttext_peer.__file__, *arguments]


def _fasttext_for(kind: str) -> str:
    """An export is held against fastText at its own size."""
    return "fasttext-quantized" if kind in EXPORTS else "fasttext"


def _peer_of(work: Workload, kind: str) -> tuple[str, "worker.Opened", list[str]]:
    """The peer's name, its opened model, and the traffic as it takes it."""
    if kind.startswith("encoder"):
        return "onnxruntime", worker.open_onnx(str(work.model("encoder.onnx"))), work.texts(kind)
    name = _fasttext_for(kind)
    opened = fasttext_peer.open_fasttext(str(work.model(name)))
    return name, opened, list(map(fasttext_peer.normalize, work.texts(kind)))


def _as_lines(texts: Sequence[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()


def _help(*_: object) -> Job:
    return Job(command=_ours("--help"), peer=("python", Job(command=[sys.executable, "-c", ""])))


def _check(work: Workload, _: str) -> Job:
    def read_rows() -> list[list[str]]:
        with path.open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file))

    path = work.asked_file("hd")
    return Job(partial(bitintent.check, path), _ours("check", path), peer=("csv", Job(read_rows)))


def _fasttext_training(work: Workload) -> tuple[str, Job]:
    output, lines = work.folder / "peer", work.model("fasttext").with_suffix(".txt")
    return "fasttext", Job(partial(fasttext_peer.train_fastest, work.train, output), _fasttext("train", lines, output))


def _train(work: Workload, kind: str) -> Job:
    command = _ours("train", work.training_file(), "--model", kind, "-o", work.folder / kind)
    return Job(partial(bitintent.train, work.training_file(), model=kind), command, peer=_fasttext_training(work))


def _teach(work: Workload, _: str) -> Job:
    command = _ours("teach", work.training_file(), "-o", work.folder / "output")
    return Job(partial(bitintent.teach, work.training_file()), command, peer=_fasttext_training(work))


def _teach_more(work: Workload, kind: str) -> Job:
    lesson = Workload(work.folder / "lesson", [each._replace(intent="new") for each in work.test[:_LESSON]], [], 0)
    lesson.folder.mkdir(exist_ok=True)
    command = _ours("teach", lesson.training_file(), "--from", work.model(kind), "-o", work.folder / "output")
    return Job(partial(bitintent.teach, lesson.train, bitintent.load(work.model(kind))), command)


def _load(work: Workload, kind: str) -> Job:
    """As a command, to the first answer."""
    path, peer = work.model(kind), work.model("fasttext-quantized")
    theirs = Job(partial(fasttext_peer.open_fasttext, str(peer)), _fasttext("predict", peer), b"hello\n")
    return Job(partial(bitintent.load, path), _ours("predict", path), b"hello\n", peer=(peer.name, theirs))


def _predict(work: Workload, kind: str) -> Job:
    def each(predict: Callable[[str], object], texts: Sequence[str]) -> None:
        for text in texts:
            predict(text)

    model, (name, opened, plain) = bitintent.load(work.model(kind)), _peer_of(work, kind)
    theirs = Job(partial(each, opened[0], plain))
    return Job(partial(each, model.predict, work.texts(kind)), sentences=len(plain), peer=(name, theirs))


def _predict_many(work: Workload, kind: str) -> Job:
    """As a command, piped."""
    path, texts, (name, opened, plain) = work.model(kind), work.texts(kind), _peer_of(work, kind)
    piped = _fasttext("predict", work.model(name)) if name.startswith("fasttext") else ()
    theirs = Job(partial(opened[1], plain), piped, _as_lines(plain))
    ours = partial(bitintent.load(path).predict_many, texts)
    return Job(ours, _ours("predict", path), _as_lines(texts), len(texts), (name, theirs))


def _scores(work: Workload, kind: str) -> Job:
    texts = work.texts(kind)
    return Job(partial(bitintent.load(work.model(kind)).scores, texts), sentences=len(texts))


def _evaluate(work: Workload, kind: str) -> Job:
    path, data, lines = work.model(kind), work.asked_file(kind), work.folder / "asked.txt"
    ours = Job(partial(bitintent.evaluate, path, data), _ours("evaluate", path, data))
    if kind.startswith("encoder"):
        return ours
    peer = work.model(_fasttext_for(kind))
    fasttext_peer.write_lines(work.asked(kind), lines)
    theirs = Job(partial(fasttext_peer.test, str(peer), str(lines)), _fasttext("test", peer, lines))
    return ours._replace(peer=(peer.name, theirs))


def _inspect(work: Workload, kind: str) -> Job:
    return Job(bitintent.load(work.model(kind)).describe, _ours("inspect", work.model(kind)))


def _save(work: Workload, kind: str) -> Job:
    return Job(partial(bitintent.load(work.model(kind)).save, work.folder / "output"))  # type: ignore[attr-defined]


def _export(work: Workload, kind: str) -> Job:
    source, form = EXPORTS.get(kind) or (kind.partition(".")[0], "native")
    target = None if kind in EXPORTS else kind.partition(".")[2]
    path, output = work.model(source), work.folder / f"exported-{kind}"
    command = _ours("export", path, "-o", output, "--to", form, *(["--target", target] if target else []))
    return Job(partial(export_model, path, output, to=form, target=target), command)


def _vectorize(work: Workload, _: str) -> Job:
    from sklearn.feature_extraction.text import HashingVectorizer

    texts, peer = work.texts("HDVectorizer"), HashingVectorizer(analyzer="char_wb", ngram_range=(3, 3))
    ours = bitintent.HDVectorizer().fit(texts)
    theirs = Job(partial(peer.transform, texts))
    return Job(partial(ours.transform, texts), sentences=len(texts), peer=("HashingVectorizer", theirs))


def _bench(work: Workload, kind: str) -> Job:
    path, data = work.model(kind), work.asked_file("test")
    return Job(partial(bench, [path], data), _ours("bench", path, "--data", data))


def _compare(work: Workload, _: str) -> Job:
    data, test = work.training_file(), work.asked_file("test")
    command = _ours("compare", data, "--test", test, "--only=hd", "--only=fasttext")
    return Job(partial(compare, data, test, only=("hd", "fasttext")), command)


def _corpus(work: Workload) -> Path:
    """Distilling needs more sentences than a small task has, so they are also joined in pairs."""
    texts = [text for text, _ in work.train]
    pairs = (f"{first} {second}" for first in texts[:10] for second in texts[:50])
    (path := work.folder / "corpus.txt").write_bytes(_as_lines([*texts, *pairs]))
    return path


def _distill(work: Workload, kind: str) -> Job:
    corpus, output = _corpus(work), work.folder / "student.onnx"
    command = _ours("distill", TRANSFORMER, "--corpus", corpus, "--student", kind, "--epochs=1", "-o", output)
    return Job(partial(bitintent.distill, TRANSFORMER, [corpus], output, student=kind, epochs=1), command)


def _build_base(work: Workload, _: str) -> Job:
    corpus, output = _corpus(work), work.folder / "base.table"
    return Job(partial(bitintent.build_base, [corpus], output), _ours("build-base", corpus, "-o", output))


JOBS: dict[str, tuple[Callable[[Workload, str], Job], Sequence[str]]] = {
    "help": (_help, [""]),
    "check": (_check, [""]),
    "train": (_train, MODELS),
    "teach": (_teach, ["hd"]),
    "teach-from": (_teach_more, ["hd", "encoder"]),
    "load": (_load, _ANY_FILE),
    "predict": (_predict, _ANY_FILE),
    "predict-many": (_predict_many, _ANY_FILE),
    "scores": (_scores, _ANY_FILE),
    "evaluate": (_evaluate, _ANY_FILE),
    "inspect": (_inspect, _ANY_FILE),
    "save": (_save, MODELS),
    "export": (_export, [*EXPORTS, "hd.linux-x86_64", "hd.linux-aarch64", "binary-mlp.wasm"]),
    "vectorize": (_vectorize, [""]),
    "bench": (_bench, ["hd"]),
    "compare": (_compare, ["hd"]),
    "distill": (_distill, ["transformer", "average"]),
    "build-base": (_build_base, [""]),
}
