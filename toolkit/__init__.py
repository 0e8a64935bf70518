"""One-bit intent detection for small devices."""

from typing import TYPE_CHECKING

from bitintent.errors import BitintentError
from bitintent.lazy import lazy_names

if TYPE_CHECKING:
    from bitintent.evaluation import evaluate
    from bitintent.loading import load
    from bitintent.ngrams.vectorizer import HDVectorizer as HDVectorizer  # not in __all__: it needs scikit-learn
    from bitintent.predictor import Prediction, Predictor
    from bitintent.training import train

__version__ = "0.1.0"
__all__ = ["BitintentError", "Prediction", "Predictor", "evaluate", "load", "train"]
__getattr__ = lazy_names(
    __name__,
    {
        "HDVectorizer": "ngrams.vectorizer",
        "Prediction": "predictor",
        "Predictor": "predictor",
        "evaluate": "evaluation",
        "load": "loading",
        "train": "training",
    },
)
