"""Writes an export, once it has been run and compared with its source."""

import os
import re
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.core.files import StrPath, check_output, read_file, write_file
from bitintent.core.modelfile import MAX_MODEL_BYTES
from bitintent.core.predictor import Predictor, Text
from bitintent.data.examples import Sentences, read_sentences
from bitintent.data.source import read_text
from bitintent.export.parity import check_parity, odd_texts
from bitintent.export.wrappers import build_wrapper
from bitintent.loading.opening import is_keras, open_model
from bitintent.models.head import check_intents
from bitintent.models.lenet.binary import BinaryNet
from bitintent.models.model import Model


@dataclass(frozen=True)
class Exported:
    files: dict[Path, int]  # each with its size, the model's first
    checked: int  # the inputs on which it was compared with its source
    layers: dict[str, str] = field(default_factory=dict)  # whether each is binary, where a converter decides that

    @property
    def path(self) -> Path:
        return next(iter(self.files))

    @property
    def size_bytes(self) -> int:
        return self.files[self.path]


class _Job(NamedTuple):
    model: Model
    output: Path
    name: str
    target: str | None
    sentences: list[Text]  # the user's
    generated: list[bytes]


class _Built(NamedTuple):
    files: dict[Path, bytes]
    checked: int
    layers: dict[str, str] | None = None


def export_model(
    model: Predictor | StrPath,
    output: StrPath,
    *,
    to: str,
    target: str | None = None,
    data: Sentences | None = None,
    threshold: float | None = None,
    wrapper: str | None = None,
    name: str | None = None,
    labels: Sequence[str] | StrPath | None = None,
) -> Exported:
    """Write `model` for another runtime. It is checked on generated text, and on the sentences of `data`.

    `name` begins a native library's functions and a wrapper's class. By default it is the model's file's.
    `model` may also be a Keras or Larq file, whose outputs `labels` names: a list, or a file with one a line.
    """
    if to not in _FORMATS:
        raise BitintentError(f"there is no format {to!r}: choose one of {', '.join(_FORMATS)}")
    if target and to != "native":
        raise BitintentError("--target is for --to native")
    inputs = (model, data, labels)
    if to != "native":
        check_output(output, *inputs)
    name = _identifier(name, Path(output if isinstance(model, Predictor) else model))
    if not isinstance(model, Predictor):
        content = read_file(model, MAX_MODEL_BYTES)
        if is_keras(content):
            if wrapper or threshold is not None or data is not None:
                raise BitintentError("--wrapper, --threshold and --data need a model that takes text, not a Keras file")
            return _write(_from_keras(content, str(model), Path(output), to, labels), inputs)
        model = open_model(content, str(model))
    if not isinstance(model, Model):
        raise BitintentError("an export cannot be exported again: give the .bit model")
    if labels is not None:
        raise BitintentError("--labels is for a Keras file: a bitintent model has its own")
    if (model.kind == "encoder") != (to == "onnx"):
        raise BitintentError(f"ONNX is the export of encoder models, and their only one. This is a {model.kind} model")
    if threshold is not None:
        model = copy(model)
        model.threshold = threshold
    sentences: list[Text] = [*read_sentences(data)] if data is not None else []
    built = _FORMATS[to](_Job(model, Path(output), name, target, sentences, odd_texts(model.intents, model.max_bytes)))
    if wrapper:
        first = next(iter(built.files))
        built.files.update([build_wrapper(wrapper, model, name, first, first.suffix if to == "native" else to)])
    return _write(built, inputs)


def _write(built: _Built, inputs: tuple[object, ...]) -> Exported:
    for path in built.files:
        path.parent.mkdir(parents=True, exist_ok=True)
        check_output(path, *inputs)
    for path, content in built.files.items():
        write_file(path, content)
    return Exported({path: len(content) for path, content in built.files.items()}, built.checked, built.layers or {})


def _identifier(name: str | None, file: Path) -> str:
    if name is None:
        stem = file.stem.removeprefix("lib") if file.suffix in (".so", ".a") else file.stem
        name = re.sub("[^A-Za-z0-9]+", "_", stem).strip("_")
        return name if name[:1].isalpha() else f"model_{name}".rstrip("_")
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,60}", name):
        raise BitintentError(f"the name {name!r} must be a letter, then letters, digits and underscores")
    return name


def _checked(job: _Job, content: bytes, layers: dict[str, str] | None = None) -> _Built:
    texts = [*job.sentences, *job.generated]
    check_parity(job.model, open_model(content, "the export"), texts)
    return _Built({job.output: content}, len(texts), layers)


def _tflite(job: _Job) -> _Built:
    from bitintent.export.tflite.file import build_tflite

    return _checked(job, build_tflite(job.model))


def _lce(job: _Job) -> _Built:
    if not isinstance(job.model, BinaryNet):
        raise BitintentError(f"--to lce is for binary-lenet and binary-mlp. For {job.model.kind}, use --to tflite")
    from bitintent.export.keras.lce import build_lce

    return _checked(job, build_lce(job.model), dict.fromkeys([*job.model.encoder.names(), "classifier"], "binary"))


def _onnx(job: _Job) -> _Built:
    require("onnx", "an ONNX export")
    from bitintent.export.onnx.file import EncoderModel, build_onnx

    assert isinstance(job.model, EncoderModel)
    return _checked(job._replace(generated=job.generated[:100]), build_onnx(job.model))


def _mediapipe(job: _Job) -> _Built:
    """MediaPipe takes only well-formed text, and loses long words, so the odd texts are not for it."""
    from bitintent.export.tflite.mediapipe import build_mediapipe, check_tokenizer

    content = build_mediapipe(job.model)
    names = [re.sub(r"[\W_]+", " ", intent) for intent in job.model.intents]
    texts = [*job.sentences, *(form.format(name[:30]) for name in names for form in ("{}", "What's {}, PLEASE?"))]
    check_tokenizer(job.model, open_model(content, "the export"), texts)
    return _Built({job.output: content}, len(texts))


def _native(job: _Job) -> _Built:
    from bitintent.export.native.host_build import HostBuild
    from bitintent.export.native.library import as_kernel_model, build_library, find_target, library_paths

    model = as_kernel_model(job.model)
    target = find_target(job.target)
    texts = [*job.sentences, *job.generated]
    files = build_library(model, library_paths(job.output, job.name, target), job.name, target)
    check_parity(model, HostBuild(model, target), texts)
    return _Built(files, len(texts))


def _from_keras(content: bytes, name: str, output: Path, to: str, labels: Sequence[str] | StrPath | None) -> _Built:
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
    from bitintent.export.keras.file import CHECKS, build_from_keras
    from bitintent.export.keras.reading import open_keras

    content, layers = build_from_keras(open_keras(content, name), intents, to)
    return _Built({output: content}, CHECKS, layers)


_FORMATS: dict[str, Callable[[_Job], _Built]] = {
    "tflite": _tflite,
    "mediapipe": _mediapipe,
    "lce": _lce,
    "onnx": _onnx,
    "native": _native,
}
