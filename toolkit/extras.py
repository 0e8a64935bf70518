"""Optional dependencies, and the line that installs each."""

import sys
from importlib.util import find_spec

from bitintent.errors import BitintentError

_MODULES = {
    "train": ("tensorflow", "tf_keras", "larq"),
    "tokenizers": ("spacy", "sentencepiece", "tokenizers"),
    "onnx": ("onnx", "onnxruntime", "tokenizers", "huggingface_hub"),
    "torch": ("torch", "transformers", "onnx", "onnxscript", "onnxruntime", "sentencepiece"),
    "native": ("ziglang",),
    "peers": ("fasttext", "sklearn", "pooch"),
}


def require(extra: str, job: str, only: str | None = None) -> None:
    """Raise unless `extra` is installed, or at least its module `only`. Imports nothing."""
    if all(find_spec(module) for module in ([only] if only else _MODULES[extra])):
        return
    if extra == "train" and sys.version_info >= (3, 13):
        raise BitintentError(
            f"{job} needs Larq, which runs on Python 3.11 and 3.12 only: install bitintent on one of those"
        )
    raise BitintentError(f"{job} needs the '{extra}' extra. In bitintent's folder, run: pip install \".[{extra}]\"")
