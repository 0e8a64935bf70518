"""The export of a user's own Keras or Larq model. TensorFlow is imported only once the request is known to be sound."""

import os
from collections.abc import Sequence
from pathlib import Path

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath
from bitintent.data.examples import Sentences
from bitintent.data.prepared import Prepared, is_prepared, read_prepared
from bitintent.data.source import read_text
from bitintent.export.job import Built
from bitintent.models.head import check_intents


def is_saved_model(path: StrPath) -> bool:
    """Whether `path` is a folder in TensorFlow's SavedModel format."""
    return Path(path, "saved_model.pb").is_file()


def export_keras(
    model: StrPath,
    content: bytes | None,
    output: Path,
    to: str,
    labels: Sequence[str] | StrPath | None,
    data: Sentences | None,
) -> Built:
    """`content` is the bytes of the file `model`, or None where that is a SavedModel folder."""
    if to not in ("tflite", "lce"):
        raise BitintentError(f"a Keras file exports --to lce or --to tflite, not --to {to}")
    prepared = _read_inputs(data)
    if labels is None and prepared is not None and prepared.intents:
        labels = prepared.intents
    if labels is None:
        raise BitintentError(f"{model} is a Keras file: give --labels, a file that names its outputs, one a line")
    intents = _read_labels(labels)

    from bitintent.export.keras.file import build_from_keras
    from bitintent.loading.keras import open_keras, open_saved_model

    network = open_saved_model(model) if content is None else open_keras(content, str(model))
    exported, checked, layers = build_from_keras(network, intents, to, prepared)
    return Built({output: exported}, checked, layers)


def _read_inputs(data: Sentences | None) -> Prepared | None:
    if data is None:
        return None
    if not isinstance(data, str | os.PathLike) or not is_prepared(os.fspath(data)):
        raise BitintentError("a Keras model takes no text: give --data its prepared inputs, as an .npz file")
    return read_prepared(os.fspath(data))


def _read_labels(labels: Sequence[str] | StrPath) -> tuple[str, ...]:
    lines = read_text(labels).splitlines() if isinstance(labels, str | os.PathLike) else labels
    intents = tuple(line.strip() for line in lines if line.strip())
    try:
        check_intents(intents)
    except ValueError as error:
        raise BitintentError(f"the list of labels is unfit: {error}") from error
    return intents
