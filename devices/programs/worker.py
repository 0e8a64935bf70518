"""Measures one artifact in fresh processes: `python worker.py MODE OPENER IMPORTED ARTIFACT`, on any Python from 3.8.

OPENER is `module:function`, or `:function` for one of those here. Given the artifact's path, it returns a
`predict` for one sentence, a `predict_many`, and a function that gives a list of sentences their answers.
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
LACKS_PACKAGE = 78  # the exit status where a runtime is not installed
_ROUNDS = 5
_ROUND_NS = 10**8
_COLD_CALLS = 25
_STARTS = 7
_EVICTED_BYTES = 32 << 20  # enough to empty the caches
_ONNX_MAX_BYTES = 2048  # of a sentence, for a file that states no limit


def open_bitintent(path: str) -> "Opened":
    import bitintent

    model = bitintent.load(path)

    def answer(texts: "list[str]") -> "list[Any]":
        from bitintent.evaluation.metrics import top_intents

        return top_intents(model, texts)

    return model.predict, model.predict_many, answer


def open_tflite(path: str) -> "Opened":
    """An export of ours that takes a sentence's bytes."""
    import zipfile

    import numpy as np

    interpreter = import_first(LITERT).Interpreter(path, num_threads=1)
    interpreter.allocate_tensors()
    (text_port,) = interpreter.get_input_details()
    size = int(text_port["shape"][1])
    scores = next(port["index"] for port in interpreter.get_output_details() if port["name"] == "scores")

    def score(text: str) -> "Any":
        padded = text.encode(errors="replace")[:size].ljust(size, b"\0")
        interpreter.set_tensor(text_port["index"], np.frombuffer(padded, np.uint8)[None])
        interpreter.invoke()
        return interpreter.get_tensor(scores)

    return from_scores(score, zipfile.ZipFile(path).read("labels.txt").decode().split("\n"))


def open_onnx(path: str) -> "Opened":
    """A file with its tokenizer and its labels in its metadata, whose first output has the labels' scores."""
    import unicodedata

    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    notes = session.get_modelmeta().custom_metadata_map
    tokenizer = Tokenizer.from_str(notes["tokenizer"])
    max_bytes = int(notes.get("max_bytes", _ONNX_MAX_BYTES))
    types = {port.name: np.int32 if port.type == "tensor(int32)" else np.int64 for port in session.get_inputs()}

    def score(text: str) -> "Any":
        text = text.encode(errors="replace")[:max_bytes].decode(errors="ignore")
        if not any(each.isalnum() or unicodedata.category(each) == "So" for each in text):
            return np.zeros(1)
        tokens = tokenizer.encode(text)
        values = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
            "position_ids": range(len(tokens)),
        }
        return session.run(None, {name: np.array([values[name]], kind) for name, kind in types.items()})[0]

    return from_scores(score, notes["labels"].split("\n"))


def from_scores(score: "Callable[[str], Any]", labels: "list[str]") -> "Opened":
    """`score` gives a sentence's score for each label, or all zeros where it has no words."""

    def answer(texts: "list[str]") -> "list[Any]":
        return [labels[row.argmax()] if row.any() else None for row in map(score, texts)]

    return score, lambda texts: list(map(score, texts)), answer


def import_first(names: str) -> "Any":
    for name in names.split(","):
        try:
            return __import__(name, fromlist=["_"])
        except ModuleNotFoundError as error:
            missing = error.name
    print(f"its Python lacks {missing}: give --install-runtime, or install that there", file=sys.stderr)
    sys.exit(LACKS_PACKAGE)


def peak_memory() -> int:
    """The most bytes that this process has had resident."""
    if sys.platform == "win32":
        import ctypes

        # PROCESS_MEMORY_COUNTERS is two 32-bit words, then eight sizes, of which PeakWorkingSetSize is the first.
        counters = ctypes.create_string_buffer(8 + 8 * ctypes.sizeof(ctypes.c_size_t))
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.K32GetProcessMemoryInfo(this_process, counters, len(counters))
        return ctypes.c_size_t.from_buffer(counters, 8).value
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
    """The times of an empty call, of each round's last pass over `sample`, and of calls with cold caches."""
    import time

    rounds = []
    cold = []
    evicted = bytearray(_EVICTED_BYTES)
    for _ in range(_ROUNDS):
        deadline = now() + _ROUND_NS
        times = time_calls(predict, sample)
        while now() < deadline:
            times = time_calls(predict, sample)
        rounds.append(times)
    for index in range(_COLD_CALLS):
        evicted[::64] = bytes(_EVICTED_BYTES // 64)
        time.sleep(0.01)
        cold += time_calls(predict, [sample[index * len(sample) // _COLD_CALLS]])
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
    """Times fresh processes up to their first answer, and gives the last one's load time and memory."""
    import subprocess

    starts: list[int] = []
    while len(starts) < _STARTS and sum(starts) < 2 * 10**9:
        command = [sys.executable, __file__, "first", *sys.argv[2:]]
        began = now()
        process: Any = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        process.stdin.write(" ".join(text[:1000].split()).encode(errors="replace") + b"\n")
        process.stdout.read(1)
        starts.append(now() - began)
        printed = process.communicate()[0]
        if process.returncode:
            sys.exit(f"a fresh process ended with status {process.returncode} before its first answer")
        load, bare, peak = map(int, printed.split()[-3:])
    return {"starts": starts, "load": load, "bare_kb": bare // 1024, "peak_kb": peak // 1024}


def draw_sample(predict: "Callable[[str], object]", texts: "list[str]") -> "list[str]":
    """From 20 to 3000 of `texts`, evenly spread or repeated, which take about two rounds to answer."""
    typical_ns = sorted(time_calls(predict, (texts * 9)[:9]))[4]
    size = min(3000, max(20, 2 * _ROUND_NS // max(typical_ns, 1)))
    if size < len(texts):
        return [texts[index * len(texts) // size] for index in range(size)]
    return [texts[index % len(texts)] for index in range(size)]


def pin(cores: "list[int]") -> None:
    """Hold every thread of this process to `cores`, including a runtime's own. Only Linux can."""
    from contextlib import suppress

    if sys.platform == "linux":
        for thread in os.listdir("/proc/self/task"):  # noqa: PTH208
            with suppress(ProcessLookupError):  # it has just ended
                os.sched_setaffinity(int(thread), cores)


def measure(open_artifact: "Callable[[], Opened]", job: "dict[str, Any]") -> "dict[str, Any]":
    texts = job["texts"]
    opened = [open_artifact()]  # one for each thread
    predict, _, answer = opened[0]
    result: dict[str, Any] = {"answers": answer(texts) if job["needs_answers"] else []}
    if not job["is_timed"]:
        return result
    allowed = os.sched_getaffinity(0) if sys.platform == "linux" else set(range(os.cpu_count() or 1))
    cores = sorted(set(job["cores"]) or allowed)
    if cores[-1] >= (os.cpu_count() or 1):
        sys.exit(f"it has no core {cores[-1]}: its cores are numbered from 0 to {(os.cpu_count() or 1) - 1}")
    result.update(time_starts(texts[0]))
    sample = draw_sample(predict, texts)
    pin(cores[-1:])
    result.update(time_latency(predict, sample))
    result["batches"] = []
    powers_of_two = {1 << power for power in range(len(cores).bit_length())}
    for count in sorted({*powers_of_two, len(cores)}):
        pin(cores[-count:])
        opened += [open_artifact() for _ in range(count - len(opened))]
        result["batches"].append(time_batches(opened, sample))
    return result


def answer_first(opener: "Callable[[str], Opened]", artifact: str) -> None:
    """Prints an empty line once it has answered, then the time to load, and the memory before and after."""
    bare = peak_memory()
    began = now()
    predict = opener(artifact)[0]
    load = now() - began
    predict(sys.stdin.buffer.readline().decode().strip())
    print(flush=True)
    print(load, bare, peak_memory())


def main(mode: str, opener: str, imported: str, artifact: str) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["OMP_NUM_THREADS"] = "1"  # latency is timed on one core, where a library's own threads only queue
    runtime = import_first(imported)
    module, _, name = opener.partition(":")
    function = getattr(import_first(module), name) if module else globals()[name]
    if mode == "first":
        answer_first(function, artifact)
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
