"""Optional dependencies, and the line that installs each."""

from importlib.util import find_spec

from bitintent.errors import BitintentError

_MODULES = {"train": ("tensorflow", "tf_keras", "larq"), "peers": ("fasttext",)}


def require(extra: str, job: str) -> None:
    """Raise unless `extra` is installed. Imports nothing."""
    if not all(find_spec(module) for module in _MODULES[extra]):
        raise BitintentError(f"{job} needs the '{extra}' extra. In bitintent's folder, run: pip install \".[{extra}]\"")
