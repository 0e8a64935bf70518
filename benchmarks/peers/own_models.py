"""bitintent's own entrants."""

import bitintent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any

    from bitintent.data.examples import Data
    from bitintent.devices.programs.worker import Opened


def train_hd(data: "Data", path: "Path") -> None:
    bitintent.train(data).save(path)


def export_hd(_: "Data", path: "Path") -> None:
    from bitintent.export import export_model

    export_model(path.with_name("hd"), path, to="tflite")


def train_minilm(data: "Data", path: "Path") -> None:
    bitintent.train(data, model="encoder").save(path)


def open_parser(path: str) -> "Opened":
    """Times `parse`. Its answers are those that `evaluate` scores: each sentence as one command, before rejection."""
    model: Any = bitintent.load(path)

    def answer(texts: list[str]) -> "list[Any]":
        from bitintent.evaluation.answers import found_slots
        from bitintent.evaluation.metrics import top_intents

        slots = found_slots(model, texts)
        if slots is None:
            raise ValueError("the model finds no slots")
        return list(zip(top_intents(model, texts), slots, strict=True))

    return model.parse, lambda texts: list(map(model.parse, texts)), answer
