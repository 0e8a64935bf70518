"""An exported `.onnx` as a `Predictor`, and what such a file says of itself. See docs/format.md."""

import json
import zlib
from collections.abc import Iterable

import numpy as np

from bitintent.core.errors import Foreign
from bitintent.core.modelfile import check_version, expect
from bitintent.core.predictor import Text, as_batch
from bitintent.core.progress import on_all_cores
from bitintent.loading.exported_graph import ExportedGraph, Output
from bitintent.models.encoder.runtime import TOKENIZER_KEY, OnnxEncoder, open_session
from bitintent.models.head import check_intents

CARD_KEY, LABELS_KEY = "bitintent", "labels"
_SEAL = b"\x72\x11\x0a\x05crc32\x12\x08"  # protobuf for one more entry of metadata, whose 8 digits follow


def seal(network: bytes) -> bytes:
    return network + _SEAL + b"%08x" % zlib.crc32(network)


class OnnxModel(ExportedGraph):
    def __init__(self, data: bytes, name: str) -> None:
        body = data[: -len(_SEAL) - 8]
        if not data.startswith(_SEAL, len(body)):
            raise Foreign(
                f"{name} is cut short, or is an ONNX file with no intents. To classify with an encoder, "
                "train with --model encoder --encoder"
            )
        expect(seal(body) == data, "its checksum is wrong")
        self._session = open_session(data)
        notes = self._session.get_modelmeta().custom_metadata_map
        card = json.loads(notes[CARD_KEY])
        intents = tuple(notes[LABELS_KEY].split("\n"))
        check_version(card["format_version"], name)
        check_intents(intents)
        super().__init__(intents, card, (card | {"intents": intents, "size_bytes": len(data)}).copy)
        self._encoder = OnnxEncoder.around(self._session, notes[TOKENIZER_KEY])

    def _run(self, text: Text) -> Output:
        tokens = self._encoder.tokenize(text)
        if not tokens:
            return Output(np.zeros(len(self.intents), np.float32), -1, 0.0)
        scores, intent, confidence = self._session.run(["scores", "intent", "confidence"], self._encoder.feed([tokens]))
        return Output(scores[0], intent.item(), confidence.item())

    def _run_many(self, texts: Iterable[Text]) -> Iterable[Output]:
        batch = as_batch(texts)
        outputs: dict[int, Output] = {}

        def fill(index: int) -> None:
            outputs[index] = self._run(batch[index])

        on_all_cores(fill, range(len(batch)), "scoring", False)
        return [outputs[index] for index in range(len(batch))]
