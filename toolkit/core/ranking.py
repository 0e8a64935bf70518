"""What `rank` takes and gives, whichever runtime does the work."""

import ctypes
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from bitintent.core.errors import BitintentError
from bitintent.core.names import check_known


class Ranked(NamedTuple):
    intent: str
    confidence: float


def collect_ranking(
    write: Callable[[bytes | None, int, Any, Any], int], intents: Sequence[str], top: int, among: Iterable[str] | None
) -> list[Ranked]:
    """Check a user's `top` and `among`, and have compiled code rank.

    `write(among, top, numbers, confidences)` takes a byte for each intent or None, fills two arrays of `top` items,
    and gives how many it wrote.
    """
    if top < 1:
        raise BitintentError(f"top must be at least 1, not {top}")
    flags = None
    if among is not None:
        allowed = {among} if isinstance(among, str) else set(among)
        flags = bytes(intent in allowed for intent in intents)
        if sum(flags) < len(allowed):
            check_known(allowed, intents)
    top = min(top, len(intents))
    numbers = (ctypes.c_int32 * top)()
    confidences = (ctypes.c_float * top)()
    count = write(flags, top, numbers, confidences)
    return [Ranked(intents[numbers[place]], confidences[place]) for place in range(count)]
