"""A model as one `.tflite` for stock runtimes, with its labels inside."""

from bitintent.card import Export
from bitintent.export.hd_graph import build_graph
from bitintent.export.metadata import ANSWER, METADATA_NAME, Port, build_metadata
from bitintent.hd.model import HdModel

_TEXT = Port("text", "The sentence as UTF-8, cut or padded with zeros to this length.")


def build_tflite(model: HdModel) -> bytes:
    flatbuffer = build_graph(model).serialize({METADATA_NAME: build_metadata([_TEXT], ANSWER)})
    card = {key: value for key, value in model.describe().items() if key not in ("intents", "size_bytes")}
    return Export(flatbuffer, model.intents, card | {"format": "tflite"}, {}).to_bytes()
