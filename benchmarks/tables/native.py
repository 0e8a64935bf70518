"""The speed of each way to call an `hd` model on Banking77, beside fastText, and what native libraries weigh."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import bitintent
from bitintent.benchmarks.comparison import ENTRANTS
from bitintent.benchmarks.datasets import load_dataset
from bitintent.benchmarks.peers import fasttext_peer
from bitintent.benchmarks.reproducing import NOT_RUN, Request, Table
from bitintent.devices.measuring import measure
from bitintent.devices.programs.timer import run_timer
from bitintent.devices.runtimes import BITINTENT, run_worker
from bitintent.devices.transports.device import Settings
from bitintent.devices.transports.finding import find_device
from bitintent.devices.transports.local import Local
from bitintent.export import export_model
from bitintent.export.native.library import as_kernel_model

_EMULATED = {"linux-aarch64": "qemu:cortex-a53", "linux-armv7": "qemu:cortex-a7"}
_NODE = """
const model = await (await import("./model.js")).load();
const texts = JSON.parse((await import("node:fs")).readFileSync(0, "utf8"));
const times = Array.from({ length: 200 }, () => {
  const start = performance.now();
  texts.forEach(model.predict);
  return (performance.now() - start) * 1000 / texts.length;
});
console.log(times.sort((a, b) => a - b)[100]);
"""


def make_table(request: Request) -> Table:
    train, test = (load_dataset("banking77", part, request.data) for part in ("train", "test"))
    texts, model = [" ".join(text.split()) for text, _ in test], as_kernel_model(bitintent.train(train))
    plain = list(map(fasttext_peer.normalize, texts))
    with TemporaryDirectory() as name, Local("local", Settings()) as local:
        model.save(bit := (folder := Path(name)) / "model.bit")
        fasttext_peer.train_fastest(train, peer := folder / "fasttext")
        runs = {
            "fastText, from Python": partial(run_worker, ENTRANTS["fasttext"].runtime, str(peer), plain),
            "predict, from Python": partial(run_worker, BITINTENT, str(bit), texts),
            "native, from C": partial(run_timer, model, texts),
        }
        rows = []
        for way, run in runs.items():
            done = measure(run, local, (), (), artifact=way, device="local")
            rows.append([way, f"{done.latency_us.p50:.2f} µs a call, {1e6 / done.per_second['1']:.2f} µs in a batch"])
        for target in ("linux-x86_64", *_EMULATED, "wasm", "cortex-m4"):
            wrapper = "javascript" if target == "wasm" else None
            size = export_model(bit, folder / target, to="native", target=target, wrapper=wrapper).size_bytes
            rows.append([f"{target} library", f"{(size - len(model.image())) / 1000:.1f} KB beyond the model"])
        for target, address in _EMULATED.items():
            with find_device(address, None, {}) as device:
                done = measure(partial(run_timer, model, texts), device, (), (), artifact=target, device=address)
            count = done.instructions
            rows.append([f"{target}, emulated", f"{count} instructions" if count else NOT_RUN])
        rows.append(["wasm, from JavaScript strings", _time_wasm(folder / "wasm", texts)])
    return Table("An hd model of Banking77, on its test sentences.", ["way", "measured"], rows)


def _time_wasm(folder: Path, texts: Sequence[str]) -> str:
    if not shutil.which("node"):
        return NOT_RUN
    (folder / "package.json").write_text('{"type": "module"}')
    output = subprocess.check_output(
        ["node", "--input-type=module", "-e", _NODE], input=json.dumps(texts).encode(), cwd=folder
    )
    return f"{float(output):.2f} µs in a batch"
