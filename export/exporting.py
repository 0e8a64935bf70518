"""Writes an export, once it has been run and compared with its source."""

import re
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath, check_output, read_file
from bitintent.core.modelfile import MAX_MODEL_BYTES
from bitintent.core.predictor import Predictor, Text
from bitintent.data.examples import Sentences, read_sentences
from bitintent.export.formats import FORMATS
from bitintent.export.job import Built, Job
from bitintent.export.keras.exporting import export_keras, is_saved_model
from bitintent.export.parity import odd_texts
from bitintent.export.wrappers import DEFAULT_PACKAGE, check_package
from bitintent.export.writing import write_all
from bitintent.loading.kinds import KINDS
from bitintent.loading.opening import is_keras, open_model
from bitintent.models.model import Model


@dataclass(frozen=True)
class Exported:
    """What `export_model` wrote."""

    files: dict[Path, int]  # each with its size, the model's first
    checked: int  # the number of inputs on which it was compared with its source
    layers: dict[str, str] = field(default_factory=dict)  # whether each is binary, where a converter decides that

    @property
    def path(self) -> Path:
        """The file that holds the model."""
        return next(iter(self.files))

    @property
    def size_bytes(self) -> int:
        return self.files[self.path]


def export_model(
    model: Predictor | StrPath,
    output: StrPath,
    *,
    to: str,
    target: str | None = None,
    data: Sentences | None = None,
    threshold: float | None = None,
    wrapper: str | Sequence[str] | None = None,
    name: str | None = None,
    package: str | None = None,
    labels: Sequence[str] | StrPath | None = None,
    slots: bool = True,
) -> Exported:
    """Write a model for another runtime, after checking that it answers there as it does here.

    Parameters:
        model: A model or its file. It may also be a Keras or Larq file, or a Keras SavedModel folder.
        output: The file to write. For native code it may be a folder.
        to: `tflite`, `mediapipe`, `lce`, `onnx` or `native`.
        target: What native code is to run on, such as `linux-aarch64` or `android`.
        data: Sentences to check the export on, besides generated ones. For a Keras model, an `.npz` of its inputs.
        threshold: The least confidence that gets an intent. By default it is the model's.
        wrapper: One or more of `kotlin`, `swift`, `javascript` and `python`: source files that call the export.
        name: Begins a native library's functions and a wrapper's class. By default it is that of the model's file.
        package: The package of a Kotlin wrapper. By default it is `bitintent`.
        labels: The names of a Keras model's outputs: a list, or a file with one a line.
        slots: Whether to keep the model's slots. Without them the export is smaller, and a `.tflite` far faster.

    Returns:
        The files with their sizes. All of them are written, or none is.

    Example:
        >>> export_model("home.bit", "pi", to="native", target="linux-aarch64", wrapper="python").path
        PosixPath('pi/libhome.so')
    """
    wrappers = (wrapper,) if isinstance(wrapper, str) else tuple(dict.fromkeys(wrapper or ()))
    _check_request(to, target, wrappers, package)
    inputs = (model, data, labels)
    if not FORMATS[to].has_targets:
        check_output(output, *inputs)
    name = _identifier(name, Path(output if isinstance(model, Predictor) else model))

    if not isinstance(model, Predictor):
        content = None if is_saved_model(model) else read_file(model, MAX_MODEL_BYTES)
        if content is None or is_keras(content):
            if wrappers or threshold is not None:
                raise BitintentError("--wrapper and --threshold need a model that takes text, not a Keras model")
            return _write(export_keras(model, content, Path(output), to, labels, data), inputs)
        model = open_model(content, str(model))
    if labels is not None:
        raise BitintentError("--labels is for a Keras file: a bitintent model has its own")

    source = _exportable(model, to)
    if threshold is not None:
        source = copy(source)
        source.threshold = threshold
    if not slots:
        source = copy(source).with_tagger(None)
    sentences: list[Text] = [] if data is None else [*read_sentences(data)]
    generated = odd_texts(source.intents, source.max_bytes)
    job = Job(source, Path(output), name, target, wrappers, package or DEFAULT_PACKAGE, sentences, generated)
    return _write(import_module(f"bitintent.export.formats.{to}").build(job), inputs)


def _check_request(to: str, target: str | None, wrappers: tuple[str, ...], package: str | None) -> None:
    if to not in FORMATS:
        raise BitintentError(f"there is no format {to!r}: choose one of {', '.join(FORMATS)}")
    if target and not FORMATS[to].has_targets:
        raise BitintentError("--target is for --to native")
    for language in wrappers:
        formats = [f"--to {name}" for name, each in FORMATS.items() if language in each.wrappers]
        if not formats:
            raise BitintentError(
                f"there is no wrapper {language!r}: choose one of {', '.join(FORMATS['native'].wrappers)}"
            )
        if language not in FORMATS[to].wrappers:
            raise BitintentError(f"the {language} wrapper goes with {' or '.join(formats)}")
    if package is not None:
        if "kotlin" not in wrappers and target != "android":
            raise BitintentError("--package is for --wrapper kotlin and --target android")
        check_package(package)


def _exportable(model: Predictor, to: str) -> Model:
    if not isinstance(model, Model):
        raise BitintentError("an export cannot be exported again: give the .bit model")
    formats = KINDS[model.kind].exports
    if to not in formats and len(formats) == 1:
        raise BitintentError(f"{FORMATS[formats[0]].title} is the export of {model.kind} models: use --to {formats[0]}")
    if to not in formats:
        kinds = ", ".join(name for name, kind in KINDS.items() if to in kind.exports)
        choices = " or ".join(f"--to {name}" for name in formats)
        raise BitintentError(f"{FORMATS[to].title} is the export of {kinds} models. For {model.kind}, use {choices}")
    return model


def _identifier(name: str | None, file: Path) -> str:
    """`name`, if it can begin a symbol in every language. With none given, such a name made from the file's."""
    if name is None:
        stem = file.stem.removeprefix("lib") if file.suffix in (".so", ".a") else file.stem
        name = re.sub("[^A-Za-z0-9]+", "_", stem).strip("_")
        return name if name[:1].isalpha() else f"model_{name}".rstrip("_")
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,60}", name):
        raise BitintentError(f"the name {name!r} must be a letter, then letters, digits and underscores")
    return name


def _write(built: Built, inputs: tuple[object, ...]) -> Exported:
    write_all(built.files, *inputs)
    sizes = {path: len(content) for path, content in built.files.items()}
    return Exported(sizes, built.checked, built.layers or {})
