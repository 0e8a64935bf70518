"""The standard TFLite metadata, which tells Android Studio and the mobile libraries where the labels are.

The layout is `metadata_schema.fbs` of tensorflow/tflite-support, whose own writer has no current wheel.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import flatbuffers

from bitintent.loading.card import CARD_FILE, LABELS_FILE, SLOTS_FILE

METADATA_NAME = "TFLITE_METADATA"

# The schema's tables that we write. Each has its fields in the schema's order, up to the last that we set.
# A union takes two fields: which of its members this is, and the member.
_FIELDS = {
    "ModelMetadata": (
        "name",
        "description",
        "version",
        "subgraph_metadata",
        "author",
        "license",
        "associated_files",
        "min_parser_version",
    ),
    "SubGraphMetadata": (
        "name",
        "description",
        "input_tensor_metadata",
        "output_tensor_metadata",
        "associated_files",
        "input_process_units",
    ),
    "TensorMetadata": (
        "name",
        "description",
        "dimension_names",
        "content",
        "process_units",
        "stats",
        "associated_files",
    ),
    "AssociatedFile": ("name", "description", "type"),
    "Content": ("content_properties_type", "content_properties"),
    "FeatureProperties": (),
    "ProcessUnit": ("options_type", "options"),
    "ScoreThresholdingOptions": ("global_score_threshold",),
    "BertTokenizerOptions": ("vocab_file",),
}


class _FileType(IntEnum):
    DESCRIPTIONS = 1
    TENSOR_AXIS_LABELS = 2
    TENSOR_VALUE_LABELS = 3
    VOCABULARY = 5


class _ContentProperties(IntEnum):
    FeatureProperties = 1


class _ProcessUnitOptions(IntEnum):
    ScoreThresholdingOptions = 3
    BertTokenizerOptions = 4


_LABEL_FILES = {"axis": _FileType.TENSOR_AXIS_LABELS, "values": _FileType.TENSOR_VALUE_LABELS}


class _Table:
    """One of the schema's tables. A field holds a string, a float, an enum, a table or a list of tables."""

    def __init__(self, kind: str, /, **fields: Any) -> None:
        self.kind = kind
        self.fields = fields


class Port(NamedTuple):
    """An input or output tensor. `labels` says what the label file names: its axis or its values."""

    name: str
    description: str
    labels: str | None = None
    least: float | None = None  # callers are to drop lower values
    legend: str | None = None  # another file that explains its values


SCORES = Port("scores", "A score for each intent.", "axis")
ANSWER = (
    SCORES,
    Port("intent", "The line of the label file, from 0, or -1 if no intent fits.", "values"),
    Port("confidence", "The chance that the top intent is right."),
)
SPANS = Port(
    "spans",
    f"A row for each slot of the top intent: its line of {SLOTS_FILE} from 0, its first byte, and the byte past its "
    "last. The other rows are -1.",
    legend=SLOTS_FILE,
)


def build_metadata(inputs: Sequence[Port], outputs: Sequence[Port], vocabulary: str | None = None) -> bytes:
    """`vocabulary` names a WordPiece file with which the caller is to tokenize."""
    subgraph = _Table(
        "SubGraphMetadata",
        input_tensor_metadata=[_tensor(port) for port in inputs],
        output_tensor_metadata=[_tensor(port) for port in outputs],
    )
    if vocabulary:
        tokenizer = _Table("BertTokenizerOptions", vocab_file=[_file(vocabulary, _FileType.VOCABULARY)])
        subgraph.fields["input_process_units"] = [_process_unit(tokenizer)]
    model = _Table(
        "ModelMetadata",
        name="bitintent",
        description="Gives a sentence its intent.",
        subgraph_metadata=[subgraph],
        associated_files=[_file(CARD_FILE, _FileType.DESCRIPTIONS)],
        min_parser_version="1.1.0" if vocabulary else "1.0.0",  # the schema gained tokenizers in 1.1.0
    )
    builder = flatbuffers.Builder()
    builder.Finish(_write(builder, model), b"M001")
    return bytes(builder.Output())


def _tensor(port: Port) -> _Table:
    content = _Table(
        "Content",
        content_properties_type=_ContentProperties.FeatureProperties,
        content_properties=_Table("FeatureProperties"),
    )
    tensor = _Table("TensorMetadata", name=port.name, description=port.description, content=content)
    if port.least is not None:
        threshold = _Table("ScoreThresholdingOptions", global_score_threshold=float(port.least))
        tensor.fields["process_units"] = [_process_unit(threshold)]
    if port.labels:
        tensor.fields["associated_files"] = [_file(LABELS_FILE, _LABEL_FILES[port.labels])]
    if port.legend:
        tensor.fields["associated_files"] = [_file(port.legend, _FileType.DESCRIPTIONS)]
    return tensor


def _process_unit(options: _Table) -> _Table:
    return _Table("ProcessUnit", options_type=_ProcessUnitOptions[options.kind], options=options)


def _file(name: str, kind: _FileType) -> _Table:
    return _Table("AssociatedFile", name=name, type=kind)


def _write(builder: flatbuffers.Builder, value: str | list[_Table] | _Table) -> int:
    """Add `value` to the flatbuffer, and give its offset."""
    if isinstance(value, str):
        return builder.CreateString(value)
    if isinstance(value, list):
        items = [_write(builder, item) for item in value]
        builder.StartVector(4, len(items), 4)
        for item in reversed(items):
            builder.PrependUOffsetTRelative(item)
        return builder.EndVector()

    # What a table points to must be written before the table is begun.
    offsets = {
        name: _write(builder, field) for name, field in value.fields.items() if not isinstance(field, IntEnum | float)
    }
    names = _FIELDS[value.kind]
    builder.StartObject(len(names))
    for name, field in value.fields.items():
        place = names.index(name)
        if isinstance(field, IntEnum):
            builder.PrependInt8Slot(place, field, 0)
        elif isinstance(field, float):
            builder.PrependFloat32Slot(place, field, None)
        else:
            builder.PrependUOffsetTRelativeSlot(place, offsets[name], 0)
    return builder.EndObject()
