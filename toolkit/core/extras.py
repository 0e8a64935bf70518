"""Optional dependencies, and the line that installs each."""

import sys
from importlib.util import find_spec

from bitintent.core.errors import BitintentError

_MODULES = {
    "train": ("tensorflow", "tf_keras", "larq"),
    "tokenizers": ("spacy", "sentencepiece", "tokenizers"),
    "onnx": ("onnx", "onnxruntime", "tokenizers", "huggingface_hub"),
    "torch": ("torch", "transformers", "onnx", "onnxscript", "onnxruntime", "sentencepiece"),
    "native": ("ziglang",),
    "parquet": ("pyarrow",),
    "peers": ("fasttext", "sklearn", "pooch"),
}


def require(extra: str, job: str, only: str | None = None) -> None:
    """Raise unless `extra` is installed, or at least its module `only`. Imports nothing."""
    if all(find_spec(module) for module in ([only] if only else _MODULES[extra])):
        return
    if extra == "train" and (reason := why_no_larq()):
        raise BitintentError(f"{job} cannot run here: {reason}")
    raise BitintentError(f"{job} needs the '{extra}' extra. Run: {install_line(extra)}")


def require_litert() -> None:
    """Raise unless LiteRT is installed. The plain install leaves it out where it has no wheel."""
    if not find_spec("ai_edge_litert"):
        raise BitintentError(
            "TFLite files and the float Text-LeNet need LiteRT, which has wheels for Python 3.11 to 3.14 on 64-bit "
            "Linux, Windows and Apple silicon. On one of those, run: pip install ai-edge-litert"
        )


def require_lce() -> None:
    """Raise unless Larq Compute Engine is installed."""
    import platform

    if platform.machine() == "aarch64" and not find_spec("larq_compute_engine"):
        raise BitintentError("Larq Compute Engine has no wheel for ARM Linux: export with --to tflite or --to native")
    require("train", "Larq Compute Engine", only="larq_compute_engine")


def why_no_larq() -> str | None:
    """Why the `train` extra installs nothing on this Python and machine, if so. It follows setup.cfg's markers."""
    import platform

    if sys.version_info >= (3, 13):
        return "Larq runs on Python 3.11 and 3.12 only"
    if platform.machine() == "ARM64":
        return "Larq needs TensorFlow, which has no wheel for Windows on ARM"
    return None


def install_line(extra: str) -> str:
    """The command that adds `extra` from wherever this package came, which pip records (PEP 610)."""
    import json
    from importlib.metadata import distributions
    from urllib.parse import urlparse
    from urllib.request import url2pathname

    records = (each.read_text("direct_url.json") for each in distributions(name="bitintent"))
    origin = json.loads(next(filter(None, records), "{}"))
    if not origin:
        return f'pip install ".[{extra}]" in bitintent\'s folder'
    source = origin["url"]
    if origin.get("dir_info", {}).get("editable"):
        folder = url2pathname(urlparse(source).path)
        return "pip install -e " + _quoted(f"{folder}[{extra}]")
    if checkout := origin.get("vcs_info"):
        source = f"{checkout['vcs']}+{source}@{checkout['commit_id']}"
    return "pip install " + _quoted(f"bitintent[{extra}] @ {source}")


def _quoted(argument: str) -> str:
    import shlex

    return f'"{argument}"' if sys.platform == "win32" else shlex.quote(argument)  # cmd.exe has no single quotes
