"""Trains our models and the peers on the same data, and measures them alike in one run."""

import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import bitintent
from bitintent.benchmarks.fresh import in_fresh_process
from bitintent.benchmarks.peers.fasttext_peer import normalize
from bitintent.core.errors import BitintentError
from bitintent.core.extras import install_line, require
from bitintent.core.progress import bar
from bitintent.data.examples import Data, Example, read_columns, read_examples
from bitintent.devices.measurement import Measurement
from bitintent.devices.measuring import measure
from bitintent.devices.runtimes import BITINTENT, Runtime, run_worker
from bitintent.devices.transports.device import Settings
from bitintent.devices.transports.local import Local
from bitintent.export import export_model

TRANSFORMER = "sentence-transformers/all-MiniLM-L6-v2"


class Entrant(NamedTuple):
    make: str  # a function of this package, as `module:name`, from the examples and a path
    runtime: Runtime = BITINTENT
    needs: tuple[str, str] = ("larq", "train")  # a module, and the extra that has it
    file: str | None = None  # another entrant's, which it runs or starts from
    prepare: Callable[[str], str] = str


def _peer(module: str, make: str, opener: str, imported: str, extra: str = "peers", **more: Any) -> Entrant:
    return Entrant(
        f"peers.{module}:{make}",
        Runtime(f"bitintent.benchmarks.peers.{module}:{opener}", imported),
        (imported, extra),
        **more,
    )


ENTRANTS = {
    "hd": Entrant("comparison:_train_hd"),
    "hd-tflite": Entrant("comparison:_export_hd", file="hd"),
    "fasttext": _peer("fasttext_peer", "train_fastest", "open_fasttext", "fasttext", prepare=normalize),
    "fasttext-quantized": _peer("fasttext_peer", "train_quantized", "open_fasttext", "fasttext", prepare=normalize),
    "tfidf-svm": _peer("sklearn_peers", "train_tfidf", "open_linear", "sklearn", prepare=normalize),
    "model2vec": _peer("sklearn_peers", "train_model2vec", "open_linear", "model2vec"),
    "minilm-onnx": Entrant("comparison:_train_minilm", needs=("onnxruntime", "onnx")),
    "transformer": _peer("transformer_peer", "fine_tune", "open_on_cpu", "torch", "torch"),
    "transformer-gpu": _peer("transformer_peer", "", "open_on_gpu", "torch", "torch", file="transformer"),
    "bert-large-untrained": _peer("transformer_peer", "make_untrained_large", "open_on_cpu", "torch", "torch"),
}
_ON_REQUEST = "bert-large-untrained"


def compare(
    data: Data, test: Data, *, only: Iterable[str] = (), transformer: str = TRANSFORMER, progress: bool = False
) -> list[Measurement]:
    """Train each of ENTRANTS on `data`, then measure each on `test`. One that cannot run here has no figures."""
    names = list(dict.fromkeys(only)) or [name for name in ENTRANTS if name != _ON_REQUEST]
    if unknown := [name for name in names if name not in ENTRANTS]:
        raise BitintentError(f"there is no entrant {unknown[0]!r}: choose among {', '.join(ENTRANTS)}")
    examples, (texts, labels) = read_examples(data), read_columns(test)
    if len({intent for _, intent in examples}) < 2:
        raise BitintentError("comparing needs examples of at least two intents")
    require("peers", "comparing", only="joblib")
    present = list(filter(_can_run, names))
    results = {name: Measurement(name, "local") for name in names}
    to_make = [name for name in ENTRANTS if name in present or name in {ENTRANTS[each].file for each in present}]
    with (
        TemporaryDirectory() as folder,
        Local("local", Settings()) as device,
        bar("comparing", len(to_make) + len(present), progress) as shown,
    ):
        seconds = {}
        for name in to_make:
            try:
                seconds[name] = in_fresh_process(_make, name, transformer, examples, Path(folder, name))
            except (BitintentError, RuntimeError) as error:
                results[name] = Measurement(name, "local", error=str(error))
            shown.update()
        for name in (name for name in present if name in seconds):
            entrant, is_trained = ENTRANTS[name], name != _ON_REQUEST
            path = Path(folder, name) if Path(folder, name).exists() else Path(folder, entrant.file or "")
            run = partial(
                run_worker, entrant.runtime, str(path), list(map(entrant.prepare, texts)), needs_answers=is_trained
            )
            known = {"size_bytes": sum(file.stat().st_size for file in [path, *path.glob("*")] if file.is_file())}
            taken = round(seconds[name] + seconds.get(entrant.file or "", 0), 1) if is_trained else None
            results[name] = measure(
                run, device, labels, (), artifact=name, device="local", train_seconds=taken, **known
            )
            shown.update()
    return [results[name] for name in names]


def _can_run(name: str) -> bool:
    module, extra = ENTRANTS[name].needs
    if not find_spec(module):
        warnings.warn(f"{name} is not measured. For it, run: {install_line(extra)}", stacklevel=3)
        return False
    return name != "transformer-gpu" or import_module("torch").cuda.is_available()


def _make(name: str, transformer: str, examples: Sequence[Example], path: Path) -> float:
    began, (module, _, function) = time.perf_counter(), ENTRANTS[name].make.partition(":")
    if function:
        make = getattr(import_module(f"bitintent.benchmarks.{module}"), function)
        make(*[transformer] * (module == "peers.transformer_peer"), examples, path)
    return time.perf_counter() - began


def _train_hd(examples: Sequence[Example], path: Path) -> None:
    bitintent.train(examples).save(path)


def _export_hd(_: Sequence[Example], path: Path) -> None:
    export_model(path.with_name("hd"), path, to="tflite")


def _train_minilm(examples: Sequence[Example], path: Path) -> None:
    bitintent.train(examples, model="encoder").save(path)
