"""Numbers of bytes, as users write and read them. Units are decimal."""

import re

from bitintent.core.errors import BitintentError

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30}


def parse_size(size: int | str) -> int:
    """The bytes in a size such as 4096, "256KB" or "1.5MiB"."""
    match = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) *(|[kmg]i?)b?", str(size).strip().lower())
    if not match:
        raise BitintentError(f"{size!r} is not a size: write one like 256KB or 1.5MB")
    return int(float(match[1]) * _UNITS[match[2]])


def show_size(count: float) -> str:
    """A number of bytes in the largest unit that leaves it at least 1, such as "256 KB"."""
    if count < 1000:
        return f"{count:.0f} B"
    if count < 999_500:
        return f"{count / 1e3:.0f} KB"
    if count < 999_995_000:
        return f"{count / 1e6:.2f} MB"
    return f"{count / 1e9:.2f} GB"
