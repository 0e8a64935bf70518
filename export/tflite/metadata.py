"""The standard TFLite metadata, which tells Android Studio and the mobile libraries where the labels are.

The layout is `metadata_schema.fbs` of tensorflow/tflite-support, whose own writer has no current wheel.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import flatbuffers

from bitintent.loading.card import CARD_FILE, LABELS_FILE

METADATA_NAME = "TFLITE_METADATA"
_DESCRIPTIONS, _LABELS, _VOCABULARY = 1, {"axis": 2, "values": 3}, 5
_FEATURE_PROPERTIES, _THRESHOLDING, _BERT_TOKENIZER = 1, 3, 4

# A table is its fields by their place in the schema. An int is one byte: an enum, or a union's type.
Table = dict[int, Any]


class Port(NamedTuple):
    """An input or output tensor. `labels` says what the label file names: its axis or its values."""

    name: str
    description: str
    labels: str | None = None
    least: float | None = None  # callers are to drop lower values


SCORES = Port("scores", "A score for each intent.", "axis")
ANSWER = (
    SCORES,
    Port("intent", "The line of the label file, from 0, or -1 if no intent fits.", "values"),
    Port("confidence", "The chance that the top intent is right."),
)


def build_metadata(inputs: Sequence[Port], outputs: Sequence[Port], vocabulary: str | None = None) -> bytes:
    """`vocabulary` names a WordPiece file with which the caller is to tokenize."""
    subgraph: Table = {2: list(map(_tensor, inputs)), 3: list(map(_tensor, outputs))}
    if vocabulary:
        subgraph[5] = [{0: _BERT_TOKENIZER, 1: {0: [_file(vocabulary, _VOCABULARY)]}}]
    model = {
        0: "bitintent",
        1: "Gives a sentence its intent.",
        3: [subgraph],
        6: [_file(CARD_FILE, _DESCRIPTIONS)],
        7: "1.1.0" if vocabulary else "1.0.0",
    }
    builder = flatbuffers.Builder()
    builder.Finish(_write(builder, model), b"M001")
    return bytes(builder.Output())


def _tensor(port: Port) -> Table:
    table: Table = {0: port.name, 1: port.description, 3: {0: _FEATURE_PROPERTIES, 1: {}}}
    if port.least is not None:
        table[4] = [{0: _THRESHOLDING, 1: {0: port.least}}]
    return table | ({6: [_file(LABELS_FILE, _LABELS[port.labels])]} if port.labels else {})


def _file(name: str, kind: int) -> Table:
    return {0: name, 2: kind}


def _write(builder: flatbuffers.Builder, value: str | list[Table] | Table) -> int:
    if isinstance(value, str):
        return builder.CreateString(value)
    if isinstance(value, list):
        items = [_write(builder, item) for item in value]
        builder.StartVector(4, len(items), 4)
        for item in reversed(items):
            builder.PrependUOffsetTRelative(item)
        return builder.EndVector()
    offsets = {slot: _write(builder, field) for slot, field in value.items() if not isinstance(field, int | float)}
    builder.StartObject(max(value, default=-1) + 1)
    for slot, field in value.items():
        if slot in offsets:
            builder.PrependUOffsetTRelativeSlot(slot, offsets[slot], 0)
        elif isinstance(field, float):
            builder.PrependFloat32Slot(slot, field, None)
        else:
            builder.PrependInt8Slot(slot, field, 0)
    return builder.EndObject()
