"""What a model makes of each sentence before rejection. All figures are worked out from that."""

import math
from collections.abc import Sequence
from copy import copy
from typing import Any, NamedTuple

from bitintent.core.predictor import Prediction, Predictor, Text
from bitintent.data.dataset import Row
from bitintent.evaluation.spans import Extent
from bitintent.models.model import Model


class Answer(NamedTuple):
    row: Row
    top_intent: str | None  # None for text with no words
    confidence: float
    own_threshold: float  # NaN where the general threshold decides, and infinite where none could accept
    slots: list[Extent] | None  # None if the model finds no slots

    @property
    def is_right(self) -> bool:
        return self.top_intent == self.row.label


def answer_rows(model: Predictor, rows: Sequence[Row], with_slots: bool) -> list[Answer]:
    texts = [row.text for row in rows]
    tops = before_rejection(model, texts)
    slots = found_slots(model, texts) if with_slots else None
    own: dict[str | None, float] = {None: math.inf}
    own.update(model.thresholds.items())
    return [
        Answer(row, top.intent, top.confidence, own.get(top.intent, math.nan), slots[number] if slots else None)
        for number, (row, top) in enumerate(zip(rows, tops, strict=True))
    ]


def before_rejection(model: Predictor, texts: Sequence[Text]) -> list[Prediction]:
    """Each sentence's top intent, whatever its confidence. Text with no words has none."""
    lenient = copy(model)
    lenient.threshold = 0
    lenient.thresholds = {}
    return lenient.predict_many(texts)


def found_slots(model: Predictor, texts: Sequence[str]) -> list[list[Extent]] | None:
    """The slots of each sentence as one command with its top intent, or None if the model has no slots."""
    export: Any = model  # a `.tflite`, whose class would bring its runtime with it
    if not isinstance(model, Model) and getattr(export, "slot_names", False):
        return [[(slot.name, slot.start, slot.end) for slot in export.find_slots(text)] for text in texts]
    if not isinstance(model, Model) or model.tagger is None:
        return None
    find_slots = model.parser().find_slots
    return [
        [(slot.name, slot.start, slot.end) for slot in find_slots(text, top.intent)] if top.intent else []
        for text, top in zip(texts, before_rejection(model, texts), strict=True)
    ]
