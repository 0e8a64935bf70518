"""The speed of each way to call an `hd` model on Banking77, beside fastText, and what native libraries weigh."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import bitintent
from bitintent.benchmarks.comparison import ENTRANTS
from bitintent.benchmarks.datasets import load_dataset
from bitintent.benchmarks.peers import fasttext_peer
from bitintent.benchmarks.reproducing import NOT_RUN, Request, Table
from bitintent.benchmarks.tables.native_wrappers import time_javascript, time_kotlin
from bitintent.devices.measuring import measure
from bitintent.devices.runtimes import BITINTENT, run_worker
from bitintent.devices.timer import run_timer
from bitintent.devices.transports.device import Settings
from bitintent.devices.transports.finding import find_device
from bitintent.devices.transports.local import Local
from bitintent.export import export_model
from bitintent.export.native.library import as_kernel_model
from bitintent.models.kernel_model import KernelModel

_EMULATED = {"linux-aarch64": "qemu:cortex-a53", "linux-armv7": "qemu:cortex-a7"}
_WEIGHED = ("linux-x86_64", *_EMULATED, "linux-armv6", "wasm")
_FASTTEXT = "fastText, from Python"
_C = "native, from C"


def make_table(request: Request) -> Table:
    train = load_dataset("banking77", "train", request.data)
    texts = [" ".join(example[0].split()) for example in load_dataset("banking77", "test", request.data)]
    model = as_kernel_model(bitintent.train(train))
    with TemporaryDirectory() as name:
        folder = Path(name)
        model.save(folder / "model.bit")
        fasttext_peer.train_fastest(train, folder / "fasttext")
        rows = [*_times(model, texts, folder), *_instructions(model, texts), *_sizes(model, folder)]
    return Table("An hd model of Banking77, on its test sentences.", ["way", "measured"], rows)


def _times(model: KernelModel, texts: Sequence[str], folder: Path) -> list[list[str]]:
    normalized = [fasttext_peer.normalize(text) for text in texts]
    runs = {
        _FASTTEXT: partial(run_worker, ENTRANTS["fasttext"].runtime, str(folder / "fasttext"), normalized),
        "predict, from Python": partial(run_worker, BITINTENT, str(folder / "model.bit"), texts),
        _C: partial(run_timer, model, texts),
    }
    calls = {}
    batches = {}
    with Local("local", Settings()) as local:
        for way, run in runs.items():
            done = measure(run, local, (), (), artifact=way, device="local")
            assert done.latency_us.p50 is not None
            calls[way] = done.latency_us.p50
            batches[way] = 1e6 / done.per_second["1"]
    rows = [[way, f"{calls[way]:.2f} µs a call, {batches[way]:.2f} µs in a batch"] for way in runs]
    fastest = min(calls[_FASTTEXT], batches[_FASTTEXT])
    rows.append(["fastText's better time, over C's in a batch", f"{fastest / batches[_C]:.1f} times"])

    wrappers = {"Kotlin through JNI, from Strings": time_kotlin, "wasm, from JavaScript strings": time_javascript}
    for way, time in wrappers.items():
        micros = time(model, texts, folder)
        rows.append([way, f"{micros:.2f} µs in a batch, {micros / batches[_C]:.2f} times C's" if micros else NOT_RUN])
    return rows


def _instructions(model: KernelModel, texts: Sequence[str]) -> list[list[str]]:
    rows = []
    for target, address in _EMULATED.items():
        with find_device(address, None, {}) as device:
            done = measure(partial(run_timer, model, texts), device, (), (), artifact=target, device=address)
        rows.append([f"{target}, emulated", f"{done.instructions} instructions" if done.instructions else NOT_RUN])
    return rows


def _sizes(model: KernelModel, folder: Path) -> list[list[str]]:
    rows = []
    for target in _WEIGHED:
        size = export_model(model, folder / target, to="native", target=target).size_bytes
        code = size - len(model.image()) - len(model.parser().image)
        rows.append([f"{target} library", f"{code / 1000:.1f} KB beyond the model"])
    return rows
