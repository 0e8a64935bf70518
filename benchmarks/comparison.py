"""Trains our models and the peers on the same data, and measures them alike in one run."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import bitintent
from bitintent.benchmarks import fasttext_peer
from bitintent.devices.measurement import Measurement
from bitintent.devices.measuring import measure
from bitintent.examples import Data, Example, read_examples
from bitintent.export import export_model
from bitintent.extras import require
from bitintent.progress import bar


class Entrant(NamedTuple):
    make: Callable[[Sequence[Example], Path], object]
    opener: str = ":open_bitintent"
    prepare: Callable[[str], str] = str


def _train_hd(examples: Sequence[Example], path: Path) -> None:
    bitintent.train(examples).save(path)


def _export_hd(_: Sequence[Example], path: Path) -> None:
    export_model(path.with_name("hd"), path, to="tflite")


_FASTTEXT = "bitintent.benchmarks.fasttext_peer:open_fasttext"
_ENTRANTS = {
    "hd": Entrant(_train_hd),
    "hd-tflite": Entrant(_export_hd),
    "fasttext": Entrant(fasttext_peer.train_fastest, _FASTTEXT, fasttext_peer.normalize),
    "fasttext-quantized": Entrant(fasttext_peer.train_quantized, _FASTTEXT, fasttext_peer.normalize),
}


def compare(data: Data, test: Data, *, progress: bool = False) -> list[Measurement]:
    """Train each entrant on `data`, then measure each on `test`."""
    examples, (texts, labels) = read_examples(data), zip(*read_examples(test), strict=True)
    require("peers", "comparing")
    seconds, measurements = {}, []
    with TemporaryDirectory() as folder, bar("comparing", 2 * len(_ENTRANTS), progress) as shown:
        for name, entrant in _ENTRANTS.items():
            began = time.perf_counter()
            entrant.make(examples, Path(folder, name))
            seconds[name] = round(time.perf_counter() - began, 2)
            shown.update()
        for name, entrant in _ENTRANTS.items():
            measured = measure(str(Path(folder, name)), entrant.opener, list(map(entrant.prepare, texts)), labels)
            measurements.append(replace(measured, artifact=name, train_seconds=seconds[name]))
            shown.update()
    return measurements
