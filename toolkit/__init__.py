"""One-bit intent detection for small devices."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bitintent.errors import BitintentError

if TYPE_CHECKING:
    from bitintent.evaluation import evaluate
    from bitintent.loading import load
    from bitintent.predictor import Prediction, Predictor
    from bitintent.training import train

__version__ = "0.1.0"
__all__ = ["BitintentError", "Prediction", "Predictor", "evaluate", "load", "train"]

# A name's module is imported on first use, so that a program that only predicts starts quickly.
_HOMES = {
    "Prediction": "predictor",
    "Predictor": "predictor",
    "evaluate": "evaluation",
    "load": "loading",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'bitintent' has no attribute {name!r}")
    return getattr(import_module(f"bitintent.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
