"""Limits that a user's CI holds measurements to."""

import re
from collections.abc import Sequence

from bitintent.core.errors import BitintentError
from bitintent.core.sizes import parse_size
from bitintent.devices.measurement import Measurement

_MICROSECONDS = {"": 1, "ns": 1e-3, "us": 1, "µs": 1, "ms": 1e3, "s": 1e6}


class Budgets:
    def __init__(
        self, min_f1: float | None = None, max_latency: float | str | None = None, max_memory: int | str | None = None
    ) -> None:
        """`max_latency` is of the median, in microseconds or as text such as "2ms"."""
        if min_f1 is not None and not 0 <= min_f1 <= 1:
            raise BitintentError(f"the least F1 must be from 0 to 1, not {min_f1}")
        self._f1, self._latency = min_f1, None if max_latency is None else _parse_time(max_latency)
        self._memory = None if max_memory is None else parse_size(max_memory)

    def broken(self, measurements: Sequence[Measurement]) -> list[str]:
        """A line for each failure and each broken limit. A figure that was not measured breaks its limit."""
        lines = []
        for each in measurements:
            latency = each.latency_us.p50 or each.latency_us.mean
            limits = [("macro F1", each.macro_f1, self._f1, -1), ("latency in µs", latency, self._latency, 1)]
            limits.append(("memory in bytes", each.peak_rss_bytes, self._memory, 1))
            causes = (
                [each.error]
                if each.error
                else [
                    f"{name} is {'not measured' if value is None else f'{value:g}'}, and the limit is {limit:g}"
                    for name, value, limit, sign in limits
                    if limit is not None and (value is None or sign * value > sign * limit)
                ]
            )
            lines += [f"{each.artifact} on {each.device}: {cause}" for cause in causes]
        return lines


def _parse_time(time: float | str) -> float:
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) *([nuµm]?s|)", str(time).strip().lower().replace("μ", "µ"))):
        raise BitintentError(f"{time!r} is not a time: write one like 50us or 2ms")
    return float(match[1]) * _MICROSECONDS[match[2]]
