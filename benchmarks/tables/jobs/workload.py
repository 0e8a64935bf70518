"""The files that timed jobs work on, each made when a job first asks for it."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import cast

import bitintent
from bitintent.benchmarks.datasets import as_csv
from bitintent.benchmarks.peers import fasttext_peer
from bitintent.data.examples import Example
from bitintent.export import export_model
from bitintent.models.model import Model

# Each export's kind of model and format.
EXPORTS = {
    "hd.tflite": ("hd", "tflite"),
    "hd.mediapipe": ("hd", "mediapipe"),
    "binary-mlp.tflite": ("binary-mlp", "tflite"),
    "binary-lenet.lce": ("binary-lenet", "lce"),
    "encoder.onnx": ("encoder", "onnx"),
}
_PEERS = {"fasttext": fasttext_peer.train_fastest, "fasttext-quantized": fasttext_peer.train_quantized}
WITH_SLOTS = "hd-slots"  # an hd model of the training sentences with some words marked as SLOT
SLOT = "thing"
_SLOT_VALUES = 30
_ON_A_KERNEL = ("hd", WITH_SLOTS, "binary-mlp", "binary-lenet")
_SLOW_SHARE = 100  # what no kernel runs gets this many times less traffic


def fasttext_for(kind: str) -> str:
    """The fastText to set beside a kind of model. An export is compared with the one of its own size."""
    return "fasttext-quantized" if kind in EXPORTS else "fasttext"


@dataclass(frozen=True)
class Workload:
    folder: Path
    train: list[Example]
    test: list[Example]
    traffic: int  # sentences to answer: the test set, repeated

    @property
    def output(self) -> Path:
        """Where a job writes what no other job reads."""
        return self.folder / "output"

    def training_file(self) -> Path:
        return self._file("train.csv", lambda path: path.write_bytes(as_csv(self.train)))

    def model(self, kind: str) -> Path:
        """`kind` is a model's, WITH_SLOTS, one of EXPORTS, or a fastText peer's."""
        if kind == WITH_SLOTS:
            return self._file(kind, lambda path: bitintent.train(self._with_slots()).save(path))
        if kind in EXPORTS:
            source, form = EXPORTS[kind]
            return self._file(kind, lambda path: export_model(self.model(source), path, to=form))
        if kind in _PEERS:
            return self._file(kind, lambda path: _PEERS[kind](self.train, path))
        return self._file(kind, lambda path: bitintent.train(self.train, model=kind).save(path))

    def open_model(self, kind: str) -> Model:
        """A `.bit` model, which can do more than an export."""
        return cast(Model, bitintent.load(self.model(kind)))

    def asked(self, kind: str) -> list[Example]:
        """The traffic for a kind of model, each sentence on one line."""
        count = self.traffic if kind in _ON_A_KERNEL else max(len(self.test), self.traffic // _SLOW_SHARE)
        examples = [Example(" ".join(text.split()), intent) for text, intent in self.test]
        return list(islice(cycle(examples), count))

    def texts(self, kind: str) -> list[str]:
        return [text for text, _ in self.asked(kind)]

    def asked_file(self, kind: str) -> Path:
        return self._file(f"asked-{kind}.csv", lambda path: path.write_bytes(as_csv(self.asked(kind))))

    def _with_slots(self) -> list[Example]:
        """The timed tasks have no slots, so their commonest long words stand in for values."""
        counts = Counter(word for text, _ in self.train for word in re.findall("[a-z]{6,}", text))
        values = "|".join(word for word, _ in counts.most_common(_SLOT_VALUES))
        return [Example(re.sub(rf"\b({values})\b", rf"[\1]({SLOT})", text), intent) for text, intent in self.train]

    def _file(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            make(path)
        return path
