"""The `encoder` model as users hold it: a head over a sentence encoder's vectors."""

from collections.abc import Iterable, Sequence

import numpy as np

from bitintent.core.predictor import Text, as_batch
from bitintent.models.encoder.runtime import OnnxEncoder
from bitintent.models.encoder.words import TokenWords
from bitintent.models.judged import Words
from bitintent.models.model import Model
from bitintent.models.scoring import ScoringPredictor, score_vectors


class EncoderModel(Model[OnnxEncoder], ScoringPredictor):
    kind = "encoder"
    encoder_class = OnnxEncoder

    def scores(self, texts: Iterable[Text]) -> np.ndarray:
        return self._score(as_batch(texts))[0]

    def words(self, texts: Sequence[Text]) -> Words:
        return self.token_words()(texts)

    def token_words(self) -> TokenWords:
        """Made once for an encoder, which all the copies of a model share."""
        shared = vars(self.encoder)
        if "token_words" not in shared:
            shared["token_words"] = TokenWords(self.encoder)
        return shared["token_words"]

    def _score(self, texts: Sequence[Text]) -> tuple[np.ndarray, np.ndarray]:
        return score_vectors(self.head, self.encoder.embed(texts))
