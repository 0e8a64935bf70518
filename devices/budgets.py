"""Limits that a user's CI holds measurements to."""

import re
from collections.abc import Iterator, Sequence

from bitintent.core.errors import BitintentError
from bitintent.core.sizes import parse_size
from bitintent.devices.measurement import Measurement

_MICROSECONDS = {"": 1, "ns": 1e-3, "us": 1, "µs": 1, "ms": 1e3, "s": 1e6}


class Budgets:
    """Limits on measurements. One that is None does not apply.

    Args:
        min_f1: The least macro F1, from 0 to 1.
        max_latency: The longest median latency, in microseconds or as text such as "2ms".
        max_memory: The most peak memory, in bytes or as text such as "30MB".

    Example:
        >>> Budgets(min_f1=0.9, max_latency="50us").broken(bench(["home.bit"], "test.csv"))
        []
    """

    def __init__(
        self, min_f1: float | None = None, max_latency: float | str | None = None, max_memory: int | str | None = None
    ) -> None:
        if min_f1 is not None and not 0 <= min_f1 <= 1:
            raise BitintentError(f"the least F1 must be from 0 to 1, not {min_f1}")
        self._f1 = min_f1
        self._latency = None if max_latency is None else _parse_time(max_latency)
        self._memory = None if max_memory is None else parse_size(max_memory)

    def broken(self, measurements: Sequence[Measurement]) -> list[str]:
        """A line for each failure and each broken limit. A figure that was not measured breaks its limit."""
        return [f"{each.artifact} on {each.device}: {cause}" for each in measurements for cause in self._causes(each)]

    def _causes(self, each: Measurement) -> Iterator[str]:
        if each.error:
            yield each.error
            return
        latency = each.latency_us.p50 or each.latency_us.mean
        if self._f1 is not None and (each.macro_f1 is None or each.macro_f1 < self._f1):
            yield _cause("macro F1", each.macro_f1, self._f1)
        if self._latency is not None and (latency is None or latency > self._latency):
            yield _cause("latency in µs", latency, self._latency)
        if self._memory is not None and (each.peak_rss_bytes is None or each.peak_rss_bytes > self._memory):
            yield _cause("memory in bytes", each.peak_rss_bytes, self._memory)


def _cause(name: str, value: float | None, limit: float) -> str:
    return f"{name} is {'not measured' if value is None else f'{value:g}'}, and the limit is {limit:g}"


def _parse_time(time: float | str) -> float:
    """In microseconds. Keyboards give either the Greek mu or the micro sign."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *([nuµm]?s|)", str(time).strip().lower().replace("μ", "µ"))
    if not match:
        raise BitintentError(f"{time!r} is not a time: write one like 50us or 2ms")
    return float(match[1]) * _MICROSECONDS[match[2]]
