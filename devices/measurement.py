"""One record of how an artifact did on a device. `bench` and `compare` both give it."""

from collections.abc import Sequence
from dataclasses import dataclass

from bitintent.display import size, table

RECORD_VERSION = 1


@dataclass(frozen=True)
class Latency:
    p50: float
    p90: float
    p99: float


@dataclass(frozen=True)
class Measurement:
    artifact: str
    device: str
    size_bytes: int
    accuracy: float | None  # this and F1 need labelled sentences
    macro_f1: float | None
    latency_us: Latency  # of one call, from text to intent
    batch_us: float  # a sentence, given all at once to one core
    start_ms: float  # from the start of a process to its first answer
    peak_rss_bytes: int  # of that process
    facts: dict[str, str]  # about the device
    emulated: bool = False
    train_seconds: float | None = None
    version: int = RECORD_VERSION


def as_table(measurements: Sequence[Measurement]) -> str:
    columns: dict[str, list[str | None]] = {
        "artifact": [each.artifact for each in measurements],
        "device": [each.device for each in measurements],
        "accuracy": [_show(each.accuracy, ".2%") for each in measurements],
        "macro F1": [_show(each.macro_f1, ".4f") for each in measurements],
        "p50 µs": [_show(each.latency_us.p50, ".2f") for each in measurements],
        "p90 µs": [_show(each.latency_us.p90, ".2f") for each in measurements],
        "p99 µs": [_show(each.latency_us.p99, ".2f") for each in measurements],
        "batch µs": [_show(each.batch_us, ".2f") for each in measurements],
        "start ms": [_show(each.start_ms, ".0f") for each in measurements],
        "memory": [size(each.peak_rss_bytes) for each in measurements],
        "size": [size(each.size_bytes) for each in measurements],
        "training s": [_show(each.train_seconds, ".1f") for each in measurements],
    }
    shown = {name: cells for name, cells in columns.items() if any(cells)}
    return table(list(shown), zip(*shown.values(), strict=True), names=2)


def _show(value: float | None, form: str) -> str | None:
    return None if value is None else format(value, form)
