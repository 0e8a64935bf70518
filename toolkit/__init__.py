"""One-bit intent detection for small devices."""

from typing import TYPE_CHECKING

from bitintent.errors import BitintentError
from bitintent.lazy import lazy_names

if TYPE_CHECKING:
    from bitintent.checking import check
    from bitintent.data import DataFile
    from bitintent.encoders.distillation import distill
    from bitintent.evaluation import evaluate
    from bitintent.hd.distilling import build_base
    from bitintent.loading import load
    from bitintent.ngrams.vectorizer import HDVectorizer as HDVectorizer  # not in __all__: it needs scikit-learn
    from bitintent.predictor import Prediction, Predictor
    from bitintent.training import teach, train

__version__ = "0.1.0"
__all__ = [
    "BitintentError",
    "DataFile",
    "Prediction",
    "Predictor",
    "build_base",
    "check",
    "distill",
    "evaluate",
    "load",
    "teach",
    "train",
]
__getattr__ = lazy_names(
    __name__,
    {
        "DataFile": "data",
        "HDVectorizer": "ngrams.vectorizer",
        "Prediction": "predictor",
        "Predictor": "predictor",
        "build_base": "hd.distilling",
        "check": "checking",
        "distill": "encoders.distillation",
        "evaluate": "evaluation",
        "load": "loading",
        "teach": "training",
        "train": "training",
    },
)
