"""Public data sets, peers, and the papers' tables."""

from typing import TYPE_CHECKING

from bitintent.core.lazy import lazy_names

if TYPE_CHECKING:
    from bitintent.benchmarks.comparison import compare
    from bitintent.benchmarks.datasets import download, load_dataset
    from bitintent.benchmarks.reproducing import reproduce

__all__ = ["compare", "download", "load_dataset", "reproduce"]
__getattr__ = lazy_names(
    __name__, {"compare": "comparison", "download": "datasets", "load_dataset": "datasets", "reproduce": "reproducing"}
)
