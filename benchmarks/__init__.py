"""Public data sets, peers, and the papers' tables."""

from typing import TYPE_CHECKING

from bitintent.lazy import lazy_names

if TYPE_CHECKING:
    from bitintent.benchmarks.comparison import compare

__all__ = ["compare"]
__getattr__ = lazy_names(__name__, {"compare": "comparison"})
