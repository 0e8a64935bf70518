"""One-bit intent detection for small devices."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bitintent.core.errors import BitintentError
from bitintent.core.lazy import lazy_names

if TYPE_CHECKING:
    from bitintent.core.commands import Command, Slot
    from bitintent.core.predictor import Prediction, Predictor
    from bitintent.data import DataFile
    from bitintent.evaluation.checking import check
    from bitintent.evaluation.cross_validation import cross_validate
    from bitintent.evaluation.labelling import write_sheet
    from bitintent.evaluation.metrics import evaluate
    from bitintent.evaluation.report.page import write_page
    from bitintent.loading.opening import load
    from bitintent.text.ngrams.vectorizer import HDVectorizer as HDVectorizer  # not in __all__: it needs scikit-learn
    from bitintent.training.base.building import build_base
    from bitintent.training.encoder.distillation import distill
    from bitintent.training.entry import teach, train

__version__ = "0.1.0"
__all__ = [
    "BitintentError",
    "Command",
    "DataFile",
    "Prediction",
    "Predictor",
    "Slot",
    "build_base",
    "check",
    "cross_validate",
    "distill",
    "evaluate",
    "load",
    "teach",
    "train",
    "write_page",
    "write_sheet",
]
_find_name = lazy_names(
    __name__,
    {
        "Command": "core.commands",
        "DataFile": "data",
        "HDVectorizer": "text.ngrams.vectorizer",
        "Prediction": "core.predictor",
        "Predictor": "core.predictor",
        "Slot": "core.commands",
        "build_base": "training.base.building",
        "check": "evaluation.checking",
        "cross_validate": "evaluation.cross_validation",
        "distill": "training.encoder.distillation",
        "evaluate": "evaluation.metrics",
        "load": "loading.opening",
        "teach": "training.entry",
        "train": "training.entry",
        "write_page": "evaluation.report.page",
        "write_sheet": "evaluation.labelling",
    },
)


def __getattr__(name: str) -> Any:
    if name in ("benchmarks", "devices", "export"):
        return import_module(f"{__name__}.{name}")
    return _find_name(name)
