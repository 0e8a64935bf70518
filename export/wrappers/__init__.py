"""One small source file that calls an export from an app's language."""

from collections.abc import Callable
from pathlib import Path

from bitintent.core.errors import BitintentError
from bitintent.export.templates import fill
from bitintent.models.model import Model

# What each wraps, by suffix, and how a user gets that.
_WRAPPED = {
    "kotlin": ("tflite", "--to tflite"),
    "swift": ("tflite", "--to tflite"),
    "javascript": (".wasm", "--to native --target wasm"),
    "python": (".so", "--to native with a Linux target"),
}


def build_wrapper(language: str, model: Model, name: str, export: Path, kind: str) -> tuple[Path, bytes]:
    """`kind` is the export's format, or a native library's suffix."""
    if language not in _WRAPPED:
        raise BitintentError(f"there is no wrapper {language!r}: choose one of {', '.join(_WRAPPED)}")
    if kind != _WRAPPED[language][0]:
        raise BitintentError(f"the {language} wrapper goes with {_WRAPPED[language][1]}")
    if model.outside_tokenizer:
        raise BitintentError("a wrapper has no tokenizer: train with --tokenizer semhash")
    title = "".join(part[:1].upper() + part[1:] for part in name.split("_")) + "Model"
    file, quote = {
        "kotlin": (f"{title}.kt", _quoter(_utf16_escape)),
        "swift": (f"{title}.swift", _quoter(lambda letter: f"\\u{{{ord(letter):x}}}")),
        "javascript": (f"{name}.js", _quoter(_utf16_escape)),
        "python": (f"{name}.py", ascii),
    }[language]
    labels = "".join(f"\n        {quote(intent)}," for intent in model.intents).removesuffix(",")
    values = {"name": name, "title": title, "file": quote(export.name), "max_bytes": model.max_bytes}
    source = fill("export.wrappers", f"wrapper{Path(file).suffix}", labels=labels, **values)
    return export.with_name(file), source.encode()


def _quoter(escape: Callable[[str], str]) -> Callable[[str], str]:
    """Makes string literals in which all but plain letters, digits and a few marks are escaped."""
    return lambda text: (
        '"' + "".join(c if c.isascii() and (c.isalnum() or c in " _.-") else escape(c) for c in text) + '"'
    )


def _utf16_escape(letter: str) -> str:
    return "\\u" + letter.encode("utf-16-be", "surrogatepass").hex(" ", 2).replace(" ", "\\u")
