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
    if extra == "train" and sys.version_info >= (3, 13):
        raise BitintentError(
            f"{job} needs Larq, which runs on Python 3.11 and 3.12 only: install bitintent on one of those"
        )
    raise BitintentError(f"{job} needs the '{extra}' extra. Run: {install_line(extra)}")


def install_line(extra: str) -> str:
    """The command that adds `extra` from wherever this package came, which pip records (PEP 610)."""
    import json
    import shlex
    from importlib.metadata import distributions
    from urllib.parse import urlparse
    from urllib.request import url2pathname

    records = (each.read_text("direct_url.json") for each in distributions(name="bitintent"))
    origin = json.loads(next(filter(None, records), "{}"))
    if not origin:
        return f'pip install ".[{extra}]" in bitintent\'s folder'
    if origin.get("dir_info", {}).get("editable"):
        return "pip install -e " + shlex.quote(f"{url2pathname(urlparse(origin['url']).path)}[{extra}]")
    source = f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if (vcs := origin.get("vcs_info")) else origin["url"]
    return "pip install " + shlex.quote(f"bitintent[{extra}] @ {source}")
