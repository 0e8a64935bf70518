"""An export for Larq Compute Engine as a `Predictor`. The file takes a sentence's HD vector, which we make."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from bitintent.core.errors import Foreign
from bitintent.core.predictor import Text, as_batch
from bitintent.loading.card import Export
from bitintent.models.judge import Judge
from bitintent.models.judged import Words, list_words
from bitintent.models.scoring import ScoringPredictor
from bitintent.text.ngrams.encoder import Form, NgramEncoder


def open_lce(flatbuffer: bytes, name: str) -> Any:
    """LCE's interpreter on one thread, with indirect BGEMM, which is its fastest setting."""
    package = find_spec("larq_compute_engine")
    if not package:
        raise Foreign(
            f"{name} needs Larq Compute Engine, which the 'train' extra installs on x86-64 and macOS. "
            "For stock runtimes, export the model with --to tflite"
        )
    return _compiled_part(Path(package.origin or "").parent).LiteInterpreter(flatbuffer, 1, False, True, False)


@cache
def _compiled_part(package: Path) -> Any:
    """What LCE's own `Interpreter` wraps. Importing the package would bring its converter and TensorFlow too."""
    name = "larq_compute_engine.tflite.python.interpreter_wrapper_lite"
    spec = PathFinder.find_spec(name, [str(package / "tflite" / "python")])
    assert spec  # the extra pins LCE's version
    return sys.modules.get(name) or module_from_spec(spec)


class LceModel(ScoringPredictor):
    def __init__(self, export: Export, name: str) -> None:
        self._export = export
        self._lock = Lock()  # the interpreter has one set of tensors
        tensors = export.tensors()
        self.intents = export.intents
        self.judge = Judge.restore(export.card | {"intents": export.intents}, tensors)
        self._set_thresholds(self.judge.threshold, self.judge.thresholds)
        self._ngrams = NgramEncoder.restore(export.card, tensors)
        self._interpreter = open_lce(export.flatbuffer, name)

    def _set_thresholds(self, threshold: float, thresholds: Mapping[str, float]) -> None:
        super()._set_thresholds(threshold, thresholds)
        self.judge = replace(self.judge, threshold=threshold, thresholds=dict(thresholds))

    def words(self, texts: Sequence[Text]) -> Words:
        return list_words(self._ngrams.fold, list(map(self._ngrams.spell, texts)))

    def scores(self, texts: Iterable[Text]) -> np.ndarray:
        batch = as_batch(texts)
        scores = np.zeros((len(batch), len(self.intents)), np.float32)
        for index, text in enumerate(batch):
            vector, has_words = self._ngrams.encode([text], Form.SIGNS)
            if has_words[0]:
                with self._lock:
                    scores[index] = self._interpreter.predict([vector])[0]
        return scores

    def describe(self) -> dict[str, Any]:
        return self._export.describe() | {"threshold": self.threshold, "thresholds": dict(self.thresholds)}
