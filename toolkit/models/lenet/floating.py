"""The float Text-LeNet as users hold it, run by LiteRT."""

from collections.abc import Iterable, Sequence
from threading import Lock
from typing import Any

import numpy as np

from bitintent.core.modelfile import expect
from bitintent.core.predictor import Text, as_batch
from bitintent.litert.graph import Graph
from bitintent.litert.interpreter import open_interpreter
from bitintent.models.head import Head
from bitintent.models.judged import Words, list_words
from bitintent.models.lenet.encoder import NetEncoder
from bitintent.models.lenet.layers import add_layers
from bitintent.models.model import Model
from bitintent.models.scoring import ScoringPredictor, score_vectors
from bitintent.text.ngrams.encoder import Form


class TextLenet(Model[NetEncoder], ScoringPredictor):
    kind = "text-lenet"
    encoder_class = NetEncoder

    def __init__(self, encoder: NetEncoder, head: Head, training: dict[str, Any]) -> None:
        super().__init__(encoder, head, training)
        expect(not encoder.is_binary, "its weights are not float")
        self._lock = Lock()  # the interpreter has one set of tensors
        graph = Graph()
        vector = graph.input("vector", np.float32, [1, encoder.ngrams.dim])
        output = add_layers(graph, vector, encoder)
        graph.output("features", output, [1, encoder.dim])
        self._interpreter = open_interpreter(graph.serialize({}))
        self._input = vector.index
        self._output = output.index

    def scores(self, texts: Iterable[Text]) -> np.ndarray:
        return self._score(as_batch(texts))[0]

    def words(self, texts: Sequence[Text]) -> Words:
        return list_words(self.encoder.fold, list(map(self.encoder.ngrams.spell, texts)))

    def _score(self, batch: Sequence[Text]) -> tuple[np.ndarray, np.ndarray]:
        features = np.zeros((len(batch), self.encoder.dim), np.float32)
        for index, text in enumerate(batch):
            vector, has_words = self.encoder.ngrams.encode([text], Form.FLOAT)
            if has_words[0]:
                with self._lock:
                    self._interpreter.set_tensor(self._input, vector)
                    self._interpreter.invoke()
                    features[index] = self._interpreter.get_tensor(self._output)
        return score_vectors(self.head, features)
