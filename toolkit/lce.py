"""An export for Larq Compute Engine as a `Predictor`. The file takes a sentence's HD vector, which we make."""

from collections.abc import Iterable
from importlib.util import find_spec
from threading import Lock
from typing import Any

import numpy as np

from bitintent.card import Export
from bitintent.errors import Foreign
from bitintent.head import Calibration
from bitintent.ngrams.encoder import Form, NgramEncoder
from bitintent.predictor import Text, as_batch
from bitintent.scoring import ScoringPredictor


def open_lce(flatbuffer: bytes, name: str) -> Any:
    """LCE's interpreter on its fastest setting."""
    if not find_spec("larq_compute_engine"):
        raise Foreign(
            f"{name} needs Larq Compute Engine, which the 'train' extra installs on x86-64 and macOS. "
            "For stock runtimes, export the model with --to tflite"
        )
    from bitintent.tensorflow_setup import import_lce

    return import_lce().testing.Interpreter(flatbuffer, num_threads=1, use_indirect_bgemm=True)


class LceModel(ScoringPredictor):
    def __init__(self, export: Export, name: str) -> None:
        self.intents, self._export, self._lock = export.intents, export, Lock()
        self.threshold, self.calibration = export.card["threshold"], Calibration(**export.card["calibration"])
        self._ngrams = NgramEncoder.restore(export.card, export.tensors())
        self._interpreter = open_lce(export.flatbuffer, name)

    def scores(self, texts: Iterable[Text]) -> np.ndarray:
        batch = as_batch(texts)
        scores = np.zeros((len(batch), len(self.intents)), np.float32)
        for index, text in enumerate(batch):
            vector, has_words = self._ngrams.encode([text], Form.SIGNS)
            if has_words[0]:
                with self._lock:
                    scores[index] = self._interpreter.predict(vector)[0]
        return scores

    def describe(self) -> dict[str, Any]:
        return self._export.describe() | {"threshold": self.threshold}
