"""Measures artifacts on this machine, each in fresh processes."""

import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median

import numpy as np

from bitintent.devices.measurement import Latency, Measurement
from bitintent.errors import BitintentError
from bitintent.evaluation import Scores
from bitintent.examples import Data, read_examples
from bitintent.files import StrPath
from bitintent.loading import load

_WORKER = Path(__file__).with_name("worker.py")
_STARTS = 7


def bench(artifacts: Iterable[StrPath], data: Data | None = None) -> list[Measurement]:
    """Measure model files. With no `data` there is no F1, and latency is that of generated sentences."""
    models = {os.fspath(path): load(path) for path in artifacts}
    examples = read_examples(data) if data is not None else []
    texts, labels = [example.text for example in examples], [example.intent for example in examples]
    return [
        measure(path, ":open_bitintent", texts or _sentences_from(model.intents), labels)
        for path, model in models.items()
    ]


def measure(artifact: str, opener: str, texts: Sequence[str], labels: Sequence[str]) -> Measurement:
    """`opener` is as `worker` takes it."""
    result = json.loads(_finish(_start("time", opener, artifact), json.dumps(texts), artifact))
    firsts: list[tuple[float, int]] = []
    while len(firsts) < _STARTS and sum(seconds for seconds, _ in firsts) < 2:
        firsts.append(_first_answer(opener, artifact, texts[0]))
    starts, peaks = zip(*firsts, strict=True)
    scores = Scores.of(labels, result["answers"]) if labels else None
    latencies = np.percentile(np.array(result["calls"]) - result["clock"], [50, 90, 99]) / 1000
    return Measurement(
        artifact=artifact,
        device="local",
        size_bytes=Path(artifact).stat().st_size,
        accuracy=scores.accuracy if scores else None,
        macro_f1=scores.macro_f1 if scores else None,
        latency_us=Latency(*latencies.round(3).tolist()),
        batch_us=round(median(result["batches"]) / len(texts) / 1000, 3),
        start_ms=round(1000 * median(starts), 1),
        peak_rss_bytes=max(peaks),
        facts={"machine": platform.machine(), "system": platform.system(), "python": platform.python_version()},
    )


def _sentences_from(intents: Sequence[str]) -> list[str]:
    return [f"could you help me with {intent.replace('_', ' ')} today" for intent in intents]


def _first_answer(opener: str, artifact: str, text: str) -> tuple[float, int]:
    began = time.perf_counter()
    process = _start("first", opener, artifact)
    assert process.stdin and process.stdout
    os.write(process.stdin.fileno(), " ".join(text[:1000].split()).encode(errors="replace") + b"\n")
    os.read(process.stdout.fileno(), 1)
    seconds = time.perf_counter() - began
    return seconds, int(_finish(process, "", artifact))


def _start(*arguments: str) -> "subprocess.Popen[str]":
    pipe = subprocess.PIPE
    command = [sys.executable, "-P", str(_WORKER), *arguments]
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8", errors="replace")


def _finish(process: "subprocess.Popen[str]", given: str, artifact: str) -> str:
    output, errors = process.communicate(given)
    if process.returncode:
        cause = errors.strip().rpartition("\n")[2] or f"it ended with status {process.returncode}"
        raise BitintentError(f"cannot measure {artifact}: {cause}")
    return output
