"""Measures one artifact in fresh processes: `python worker.py MODE OPENER IMPORTED ARTIFACT`, on any Python from 3.8.

OPENER is `module:function`, or `:function` for one of those here. Given the artifact's path, it returns a
`predict` for one sentence, a `predict_many`, and a function that gives a list of sentences their top intents.
IMPORTED is the runtime's module, or several to try, parted by commas.

`first` answers one line of standard input. `all` reads a JSON job there and prints JSON, with times in
nanoseconds. Little is imported at the top, since that would count towards the start.
"""

import os
import sys
from time import perf_counter_ns as now

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Opened = tuple[Callable[[str], object], Callable[[list[str]], object], Callable[[list[str]], list[Any]]]

LITERT = "ai_edge_litert.interpreter,tflite_runtime.interpreter"
_ROUNDS, _ROUND_NS, _COLD, _STARTS = 5, 10**8, 25, 7
_EVICTED = 32 << 20


def open_bitintent(path: str) -> "Opened":
    import bitintent

    model = bitintent.load(path)

    def answer(texts: "list[str]") -> "list[Any]":
        from bitintent.evaluation.metrics import top_intents

        return top_intents(model, texts)

    return model.predict, model.predict_many, answer


def open_tflite(path: str) -> "Opened":
    """One that takes a sentence's bytes. Any other is run on zeros, and gives no answers."""
    import zipfile

    import numpy as np

    interpreter = import_first(LITERT).Interpreter(path, num_threads=1)
    interpreter.allocate_tensors()
    inputs = interpreter.get_input_details()
    outputs = {port["name"]: port["index"] for port in interpreter.get_output_details()}
    if inputs[0]["name"] != "text" or "scores" not in outputs:
        for port in inputs:
            interpreter.set_tensor(port["index"], np.zeros(port["shape"], port["dtype"]))
        return from_scores(lambda _: interpreter.invoke(), None)
    index, size = inputs[0]["index"], int(inputs[0]["shape"][1])

    def score(text: str) -> "Any":
        interpreter.set_tensor(
            index, np.frombuffer(text.encode(errors="replace")[:size].ljust(size, b"\0"), np.uint8)[None]
        )
        interpreter.invoke()
        return interpreter.get_tensor(outputs["scores"])

    return from_scores(score, zipfile.ZipFile(path).read("labels.txt").decode().split("\n"))


def open_onnx(path: str) -> "Opened":
    """One with a tokenizer inside takes text. Any other is run on ones, with 1 for its batch and 16 for a length."""
    import numpy as np
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    notes, ports = session.get_modelmeta().custom_metadata_map, session.get_inputs()
    if "tokenizer" not in notes:
        shapes = [
            [size if isinstance(size, int) else 16 if axis else 1 for axis, size in enumerate(port.shape)]
            for port in ports
        ]
        kinds = [port.type[7:-1].replace("double", "d") + "32" * (port.type == "tensor(float)") for port in ports]
        feed = {port.name: np.ones(shapes[at], kinds[at]) for at, port in enumerate(ports)}
        return from_scores(lambda _: session.run(None, feed), None)
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(notes["tokenizer"])

    def score(text: str) -> "Any":
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        others = {port.name: np.full_like(ids, port.name == "attention_mask") for port in ports}
        return session.run(None, {**others, "input_ids": ids})[0]

    return from_scores(score, notes["labels"].split("\n") if "labels" in notes else None)


def from_scores(score: "Callable[[str], Any]", labels: "list[str] | None") -> "Opened":
    def answer(texts: "list[str]") -> "list[Any]":
        return [labels[row.argmax()] if row.any() else None for row in map(score, texts)] if labels else []

    return score, lambda texts: list(map(score, texts)), answer


def import_first(names: str) -> "Any":
    for name in names.split(","):
        try:
            return __import__(name, fromlist=["_"])
        except ModuleNotFoundError as error:
            missing = error.name
    sys.exit(f"its Python lacks {missing}: give --install-runtime, or install that there")


def peak_memory() -> int:
    if sys.platform in ("linux", "android"):  # getrusage would count the parent's memory too
        with open("/proc/self/status") as lines:  # noqa: PTH123
            return next(1024 * int(line.split()[1]) for line in lines if line.startswith("VmHWM"))
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def time_calls(call: "Callable[[Any], object]", arguments: "list[Any]") -> "list[int]":
    times = []
    for argument in arguments:
        start = now()
        call(argument)
        times.append(now() - start)
    return times


def time_latency(predict: "Callable[[str], object]", sample: "list[str]") -> "dict[str, Any]":
    import time

    rounds, cold, evicted = [], [], bytearray(_EVICTED)
    for _ in range(_ROUNDS):
        deadline, times = now() + _ROUND_NS, time_calls(predict, sample)
        while now() < deadline:
            times = time_calls(predict, sample)
        rounds.append(times)
    for index in range(_COLD):
        evicted[::64] = bytes(_EVICTED // 64)
        time.sleep(0.01)
        cold += time_calls(predict, [sample[index * len(sample) // _COLD]])
    return {"clock": time_calls(id, sample[:1] * 999), "rounds": rounds, "cold": cold}


def time_batches(opened: "list[Opened]", sample: "list[str]") -> "list[int]":
    """A thread for each of `opened` answers batches for a while. Gives the threads, the sentences and the time."""
    from concurrent.futures import ThreadPoolExecutor

    def work(each: "Opened") -> int:
        done = 0
        while not done or now() - start < 3 * _ROUND_NS:
            each[1](sample)
            done += len(sample)
        return done

    start = now()
    with ThreadPoolExecutor(len(opened)) as pool:
        return [len(opened), sum(pool.map(work, opened)), now() - start]


def time_starts(text: str) -> "dict[str, Any]":
    import subprocess

    starts: list[int] = []
    while len(starts) < _STARTS and sum(starts) < 2 * 10**9:
        began, command = now(), [sys.executable, __file__, "first", *sys.argv[2:]]
        process: Any = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        process.stdin.write(" ".join(text[:1000].split()).encode(errors="replace") + b"\n")
        process.stdout.read(1)
        starts.append(now() - began)
        load, bare, peak = map(int, process.communicate()[0].split())
    return {"starts": starts, "load": load, "bare_kb": bare // 1024, "peak_kb": peak // 1024}


def measure(open_artifact: "Callable[[], Opened]", job: "dict[str, Any]") -> "dict[str, Any]":
    from contextlib import suppress

    texts, opened = job["texts"], [open_artifact()]
    result: dict[str, Any] = {"answers": opened[0][2](texts) if job["needs_answers"] else []}
    if not job["is_timed"]:
        return result
    can_pin = hasattr(os, "sched_setaffinity")
    cores = sorted(job["cores"] or (os.sched_getaffinity(0) if can_pin else range(os.cpu_count() or 1)))
    result.update(time_starts(texts[0]))
    each = sorted(time_calls(opened[0][0], (texts * 9)[:9]))[4]
    size = min(3000, max(20, 2 * _ROUND_NS // each))
    sample = [texts[index * len(texts) // size if size < len(texts) else index % len(texts)] for index in range(size)]
    result["batches"] = []
    for count in sorted({*(1 << power for power in range(len(cores).bit_length())), len(cores)}):
        for thread in os.listdir("/proc/self/task") if can_pin else ():  # noqa: PTH208
            with suppress(ProcessLookupError):  # a runtime's own threads too, unless they have just ended
                os.sched_setaffinity(int(thread), cores[-count:])
        if count == 1:
            result.update(time_latency(opened[0][0], sample))
        opened += [open_artifact() for _ in range(count - len(opened))]
        result["batches"].append(time_batches(opened, sample))
    return result


def main(mode: str, opener: str, imported: str, artifact: str) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    runtime, (module, _, name) = import_first(imported), opener.partition(":")
    function = getattr(import_first(module), name) if module else globals()[name]
    if mode == "first":
        bare, began = peak_memory(), now()
        predict, load = function(artifact)[0], now() - began
        predict(sys.stdin.buffer.readline().decode().strip())
        print(flush=True)
        print(load, bare, peak_memory())
        return
    import json

    package = sys.modules[runtime.__name__.partition(".")[0]]
    version = f"{package.__name__} {getattr(package, '__version__', '')}".strip()
    result = measure(lambda: function(artifact), json.load(sys.stdin))
    print(json.dumps({**result, "runtime": f"{version}, Python {sys.version.split()[0]}"}))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:
        sys.exit(str(error).strip().replace("\n", " ") or repr(error))
