"""Checks that a `.tflite` finds the spans that its model does."""

from collections.abc import Iterable, Sequence

from bitintent.core.commands import Slot
from bitintent.core.predictor import Text
from bitintent.export.parity import disagreement
from bitintent.loading.card import read_export
from bitintent.loading.tflite import TfliteModel
from bitintent.models.model import Model


def check_spans(model: Model, content: bytes, texts: Sequence[Text]) -> None:
    """Raise at the first sentence whose spans differ. A file without the output `spans` passes."""
    export = read_export(content, "the export")
    if not export.slot_names():
        return
    graph = TfliteModel(export)
    find_slots = model.parser().find_slots
    for text in texts:
        # Two intents may tie but for rounding, so the top one is the graph's own.
        top = model.intents[graph.scores([text]).argmax()]
        wanted = _extents(find_slots(text, top)) if graph.predict(text).confidence > 0 else []
        got = _extents(graph.find_slots(text))
        if got != wanted:
            raise disagreement(text, f"the slots {got} instead of {wanted}")


def _extents(slots: Iterable[Slot]) -> list[tuple[str, int, int]]:
    return [(slot.name, slot.start, slot.end) for slot in slots]
