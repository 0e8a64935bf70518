"""Writes an export, once it has been run and compared with its source."""

from dataclasses import dataclass
from pathlib import Path

from bitintent.errors import BitintentError
from bitintent.examples import Data, read_examples
from bitintent.export.parity import check_parity, odd_texts
from bitintent.export.tflite_file import build_tflite
from bitintent.files import StrPath, check_output, staged
from bitintent.hd.model import HdModel
from bitintent.loading import load
from bitintent.predictor import Predictor, Text


@dataclass(frozen=True)
class Exported:
    path: Path
    size_bytes: int
    checked: int  # the sentences on which it agreed with its source


def export_model(model: Predictor | StrPath, output: StrPath, *, to: str, data: Data | None = None) -> Exported:
    """Write `model` for another runtime. It is checked on generated text, and on the sentences of `data`."""
    check_output(output, model, data)
    source = model if isinstance(model, Predictor) else load(model)
    if to != "tflite":
        raise BitintentError(f"there is no format {to!r}: choose tflite")
    if not isinstance(source, HdModel):
        raise BitintentError("an export cannot be exported again: give the .bit model")
    texts: list[Text] = [example.text for example in read_examples(data)] if data is not None else []
    texts += odd_texts(source.intents, source.max_bytes)
    content = build_tflite(source)
    with staged(output, content) as draft:
        check_parity(source, load(draft), texts)
    return Exported(Path(output), len(content), len(texts))
