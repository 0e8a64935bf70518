"""Writes an export, once it has been run and compared with its source."""

import os
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path

from bitintent.data.source import read_text
from bitintent.errors import BitintentError
from bitintent.examples import Sentences, read_sentences
from bitintent.export.parity import check_parity, odd_texts
from bitintent.files import StrPath, check_output, read_file, write_file
from bitintent.head import check_intents
from bitintent.lenet.binary import BinaryNet
from bitintent.loading import MAX_MODEL_BYTES, is_keras, open_model
from bitintent.model import Model
from bitintent.predictor import Predictor, Text

FORMATS = ("tflite", "lce")


@dataclass(frozen=True)
class Exported:
    path: Path
    size_bytes: int
    checked: int  # the inputs on which it was compared with its source
    layers: dict[str, str] = field(default_factory=dict)  # whether each is binary, where a converter decides that


def export_model(
    model: Predictor | StrPath,
    output: StrPath,
    *,
    to: str,
    data: Sentences | None = None,
    threshold: float | None = None,
    labels: Sequence[str] | StrPath | None = None,
) -> Exported:
    """Write `model` for another runtime. It is checked on generated text, and on the sentences of `data`.

    `model` may also be a Keras or Larq file, whose outputs `labels` names: a list, or a file with one a line.
    """
    check_output(output, model, data, labels)
    if to not in FORMATS:
        raise BitintentError(f"there is no format {to!r}: choose {' or '.join(FORMATS)}")
    if not isinstance(model, Predictor):
        content = read_file(model, MAX_MODEL_BYTES)
        if is_keras(content):
            return _export_keras(content, str(model), output, to, labels)
        model = open_model(content, str(model))
    if not isinstance(model, Model):
        raise BitintentError("an export cannot be exported again: give the .bit model")
    if labels is not None:
        raise BitintentError("--labels is for a Keras file: a bitintent model has its own")
    if threshold is not None:
        model = copy(model)
        model.threshold = threshold
    texts: list[Text] = [*read_sentences(data)] if data is not None else []
    texts += odd_texts(model.intents, model.encoder.fold.max_bytes)
    content, layers = _build(model, to)
    check_parity(model, open_model(content, "the export"), texts)
    write_file(output, content)
    return Exported(Path(output), len(content), len(texts), layers)


def _build(model: Model, to: str) -> tuple[bytes, dict[str, str]]:
    if to == "tflite":
        from bitintent.export.tflite_file import build_tflite

        return build_tflite(model), {}
    if not isinstance(model, BinaryNet):
        raise BitintentError(f"--to lce is for binary-lenet and binary-mlp. For {model.kind}, use --to tflite")
    from bitintent.export.lce_file import build_lce

    return build_lce(model), dict.fromkeys([*model.encoder.names(), "classifier"], "binary")


def _export_keras(
    content: bytes, name: str, output: StrPath, to: str, labels: Sequence[str] | StrPath | None
) -> Exported:
    if to not in ("tflite", "lce"):
        raise BitintentError(f"a Keras file exports --to lce or --to tflite, not --to {to}")
    if labels is None:
        raise BitintentError(f"{name} is a Keras file: give --labels, a file that names its outputs, one a line")
    lines = read_text(labels).splitlines() if isinstance(labels, str | os.PathLike) else labels
    intents = tuple(filter(None, map(str.strip, lines)))
    try:
        check_intents(intents)
    except ValueError as error:
        raise BitintentError(f"the list of labels is unfit: {error}") from error
    from bitintent.export.keras_file import CHECKS, build_from_keras
    from bitintent.export.keras_reading import open_keras

    content, layers = build_from_keras(open_keras(content, name), intents, to)
    write_file(output, content)
    return Exported(Path(output), len(content), CHECKS, layers)
