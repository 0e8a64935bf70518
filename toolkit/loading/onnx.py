"""An exported `.onnx` as a `Predictor`, and what such a file says of itself. See docs/format.md."""

import json
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from bitintent.core.errors import Foreign
from bitintent.core.modelfile import check_version, expect
from bitintent.core.predictor import Text, as_batch
from bitintent.core.progress import on_all_cores
from bitintent.models.encoder.runtime import TOKENIZER_KEY, OnnxEncoder, open_session
from bitintent.models.head import Calibration, check_intents
from bitintent.models.scoring import ScoringPredictor

CARD_KEY, LABELS_KEY = "bitintent", "labels"
_SEAL = b"\x72\x11\x0a\x05crc32\x12\x08"  # protobuf for one more entry of metadata, whose 8 digits follow


def seal(network: bytes) -> bytes:
    return network + _SEAL + b"%08x" % zlib.crc32(network)


class OnnxModel(ScoringPredictor):
    def __init__(self, data: bytes, name: str) -> None:
        body = data[: -len(_SEAL) - 8]
        if not data.startswith(_SEAL, len(body)):
            raise Foreign(
                f"{name} is cut short, or is an ONNX file with no intents. To classify with an encoder, "
                "train with --model encoder --encoder"
            )
        expect(seal(body) == data, "its checksum is wrong")
        self._session, self._size = open_session(data), len(data)
        notes = self._session.get_modelmeta().custom_metadata_map
        self._card, self.intents = json.loads(notes[CARD_KEY]), tuple(notes[LABELS_KEY].split("\n"))
        check_version(self._card["format_version"], name)
        check_intents(self.intents)
        self.threshold = self._card["threshold"]
        self.calibration = Calibration(**self._card["calibration"])
        self._encoder = OnnxEncoder.around(self._session, notes[TOKENIZER_KEY])

    def scores(self, texts: Iterable[Text]) -> np.ndarray:
        batch = as_batch(texts)
        scores = np.zeros((len(batch), len(self.intents)), np.float32)

        def fill(index: int) -> None:
            if tokens := self._encoder.tokenize(batch[index]):
                scores[index] = self._session.run(["scores"], self._encoder.feed([tokens]))[0]

        on_all_cores(fill, range(len(batch)), "scoring", False)
        return scores

    def describe(self) -> dict[str, Any]:
        return self._card | {"intents": self.intents, "size_bytes": self._size, "threshold": self.threshold}
