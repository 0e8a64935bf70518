"""The columns of a table of measurements, each figure with no more digits than its sample supports."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from bitintent.core.sizes import show_size
from bitintent.devices.measurement import Measurement
from bitintent.evaluation.intervals import show_share


class Column(NamedTuple):
    name: str
    get: Callable[[Measurement], Any]
    show: Callable[[Any], str] | None = None  # None for a share of the test sentences
    has_interval: bool = False  # whether it is a count of sentences over their number

    def cell(self, measurement: Measurement) -> str | None:
        value = self.get(measurement)
        if value is None:
            return None
        return self.show(value) if self.show else show_share(value, measurement.examples)


def significant(value: float) -> str:
    """Two digits, since timings do not repeat more closely: 0.52, 5.2, 52, 520."""
    return f"{float(f'{value:.2g}'):,.6f}".rstrip("0").rstrip(".")


def show_time(microseconds: float) -> str:
    rounded = float(f"{microseconds:.2g}")
    if rounded < 1e3:
        return f"{significant(rounded)} µs"
    if rounded < 1e6:
        return f"{significant(rounded / 1e3)} ms"
    return f"{significant(rounded / 1e6)} s"


def show_bytes(count: float) -> str:
    """Such as 980 KB, 1.2 MB or 64 MB."""
    number, unit = show_size(count).split()
    return f"{significant(float(number)) if float(number) < 10 else round(float(number))} {unit}"


def typical_latency(each: Measurement) -> float | None:
    """The median, or the mean where a tool gives only that."""
    return each.latency_us.p50 or each.latency_us.mean


def names_of(measurements: Sequence[Measurement]) -> list[str]:
    """The artifacts' names, with their devices where there are several."""
    if len({each.device for each in measurements}) == 1:
        return [each.artifact for each in measurements]
    return [f"{each.artifact} on {each.device}" for each in measurements]


def notes(each: Measurement) -> str | None:
    """Reasons to doubt the figures."""
    found = ["emulated"] if each.emulated else []
    found += each.flags
    if each.error is not None or each.runtime is None:
        found.append("not measured")
    if each.agreement is not None and each.agreement < 1:
        found.append(f"{show_share(each.agreement, None)} agree")
    return ", ".join(map(str, found)) or None


def filled(columns: Sequence[Column], measurements: Sequence[Measurement]) -> list[Column]:
    """The columns in which some measurement has a value."""
    return [column for column in columns if any(column.get(each) is not None for each in measurements)]


def _time_in_batches(each: Measurement) -> float | None:
    per_second = each.per_second.get("1")
    return 1e6 / per_second if per_second else None


QUALITY = (
    Column("accuracy", lambda each: each.accuracy, has_interval=True),
    Column("macro F1", lambda each: each.macro_f1),
    Column("right", lambda each: each.right, has_interval=True),
    Column("refused", lambda each: each.refused, has_interval=True),
    Column("wrong", lambda each: each.wrong, has_interval=True),
    Column("slot F1", lambda each: each.slot_f1),
    Column("exact match", lambda each: each.exact_match, has_interval=True),
)
COSTS = (
    Column("p50", lambda each: each.latency_us.p50, show_time),
    Column("p90", lambda each: each.latency_us.p90, show_time),
    Column("p99", lambda each: each.latency_us.p99, show_time),
    Column("mean", lambda each: None if each.latency_us.p50 else each.latency_us.mean, show_time),
    Column("cold", lambda each: each.latency_us.cold, show_time),
    Column("batch", _time_in_batches, show_time),
    Column("instructions", lambda each: each.instructions, "{:,}".format),
    Column("start", lambda each: each.start_ms, lambda milliseconds: show_time(1e3 * milliseconds)),
    Column("memory", lambda each: each.peak_rss_bytes, show_bytes),
    Column("size", lambda each: each.size_bytes, show_bytes),
    Column("training", lambda each: each.train_seconds, lambda seconds: f"{significant(seconds)} s"),
    Column("notes", notes, str),
)
