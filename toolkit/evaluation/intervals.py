"""How far a share measured on a sample may be from the true one. Imports no NumPy, so any command may use it."""

import math
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


def wilson_interval(count: float, total: int) -> tuple[float, float]:
    """The 95% interval of a share that was `count` of `total` (Wilson 1927). With no sample it is from 0 to 1."""
    if total == 0:
        return 0.0, 1.0
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return max(0.0, centre - reach), min(1.0, centre + reach)


def show_share(share: float, total: int | None) -> str:
    """A percentage with no more digits than a sample of `total` supports: whole under 1,000, and then tenths.

    A share between nothing and all is never rounded to either.
    """
    decimals = 0 if total is not None and total < 1000 else 1
    step = 0.01 / 10**decimals
    if 0 < share < step / 2:
        return f"<{step:.{decimals}%}"
    if 1 - step / 2 <= share < 1:
        return f">{1 - step:.{decimals}%}"
    return f"{share:.{decimals}%}"


def show_interval(share: float, total: int) -> str:
    """The 95% interval of a share of `total` sentences, such as "81% to 96%"."""
    low, high = wilson_interval(share * total, total)
    return f"{show_share(round(low, 9), total)} to {show_share(round(high, 9), total)}"
