"""The `encoder` model as users hold it: a head over a sentence encoder's vectors."""

from collections.abc import Iterable

import numpy as np

from bitintent.core.predictor import Text, as_batch
from bitintent.models.encoder.runtime import OnnxEncoder
from bitintent.models.head import Head
from bitintent.models.model import Model
from bitintent.models.scoring import ScoringPredictor, cosines


class EncoderModel(Model[OnnxEncoder], ScoringPredictor):
    kind = "encoder"
    encoder_class = OnnxEncoder

    def _adopt(self, encoder: OnnxEncoder, head: Head) -> None:
        super()._adopt(encoder, head)
        self.calibration = self.head.calibration

    def scores(self, texts: Iterable[Text]) -> np.ndarray:
        return cosines(self.head, self.encoder.embed(as_batch(texts)))
