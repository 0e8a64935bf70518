"""Opens Hugging Face models in PyTorch. None runs code of its own, and none imports TensorFlow."""

import os
from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.core.hub import fetch, split_revision

require("torch", "a Hugging Face model that is not in ONNX", only="transformers")
require("torch", "a Hugging Face model that is not in ONNX", only="torch")
import torch  # noqa: E402
import transformers  # noqa: E402
from safetensors import SafetensorError  # noqa: E402

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
CURE = "name another model, or a folder"


def load_model(
    name: str | os.PathLike[str], kind: str = "AutoModel", *, whole: bool = False, **options: Any
) -> tuple[Any, Any]:
    """A float32 model of transformers' class `kind`, and its tokenizer.

    With `whole`, a model whose file lacks some weights is refused, where transformers would draw them at random.
    """
    fetch(os.fspath(name), "config.json", cure=CURE)  # fails at once, and clearly, where transformers would retry
    source, revision = split_revision(os.fspath(name))
    safely: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
    try:
        network, report = getattr(transformers, kind).from_pretrained(
            source, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **safely, **options
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **safely)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise BitintentError(f"cannot open {name}: {str(error).strip().splitlines()[0]}") from error
    if whole and report["missing_keys"]:
        raise BitintentError(f"{name} has no weights for {min(report['missing_keys'])}: is it fine-tuned?")
    if len(tokenizer) <= len(set(tokenizer.all_special_ids)):  # transformers makes an empty one where it finds none
        raise BitintentError(f"{name} has no tokenizer: add it with tokenizer.save_pretrained")
    return network.eval(), tokenizer
