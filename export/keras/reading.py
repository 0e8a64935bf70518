"""Opens a user's Keras or Larq file, unless opening or running it would run code that it stores."""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.core.quiet import muted
from bitintent.training.tensorflow_setup import tf

_MAX_CONFIG = 20 * 10**6
_CODE = {"Lambda", "__lambda__", "TFSMLayer", "TorchModuleWrapper", "TensorFlowOpLayer", "JaxLayer", "FlaxLayer"}
_READS_FILES = {"TextVectorization", "StringLookup", "IntegerLookup"}
_OWN_MODULE = re.compile(
    r"(tf_keras|keras|larq)(\.src)?(\.(layers|models|engine|initializers|regularizers|constraints|activations|quantizers|ops)(\.\w+)*)?"
)
_HARMLESS_OP = re.compile(
    r"(__operators__|math|nn)\.\w+|(compat\.v1\.)?(reshape|squeeze|expand_dims|concat|transpose|cast)"
)


def open_keras(data: bytes, name: str) -> Any:
    """The model in the bytes of a `.h5` or `.keras` file, with one input and one output."""
    try:
        suffix, version, config = _read_zip(data) if data.startswith(b"PK") else _read_h5(data)
        for layer, cause in _dangers(config, "the model"):
            raise BitintentError(f"{name} is refused: {layer} {cause}. Replace it with one of Keras's own layers")
        # What is loaded is what was checked, under the suffix by which Keras tells the formats apart.
        with TemporaryDirectory() as folder, muted():
            (path := Path(folder, f"model{suffix}")).write_bytes(data)
            if version.startswith("2."):
                network = tf.keras.models.load_model(path, compile=False, safe_mode=True)
            else:
                import keras

                network = keras.saving.load_model(path, compile=False, safe_mode=True)
    except BitintentError:
        raise
    except Exception as error:  # Keras raises whatever its layers do
        raise BitintentError(f"{name} is not a whole Keras model: {str(error).strip().splitlines()[0]:.200}") from error
    if len(network.inputs or ()) != 1 or len(network.outputs) != 1 or None in tuple(network.inputs[0].shape)[1:]:
        raise BitintentError(f"{name} must have one input, of a fixed size, and one output")
    return network


def _read_zip(data: bytes) -> tuple[str, str, Any]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        metadata, config = (
            json.loads(archive.open(name).read(_MAX_CONFIG)) for name in ("metadata.json", "config.json")
        )
    config.pop("compile_config", None)
    return ".keras", metadata["keras_version"], config


def _read_h5(data: bytes) -> tuple[str, str, Any]:
    import h5py

    with h5py.File(io.BytesIO(data)) as file:
        if "model_config" not in file.attrs:
            raise ValueError("it holds weights alone. Save it with model.save, not save_weights")
        return ".h5", str(file.attrs["keras_version"]), json.loads(file.attrs["model_config"])


def _dangers(node: Any, layer: str) -> Iterator[tuple[str, str]]:
    """Each layer in a configuration that would run or import something, and what it would do."""
    if isinstance(node, dict):
        kind, config = node.get("class_name"), node.get("config")
        if isinstance(config, dict) and "name" in config:
            layer = f"its {kind} layer {config['name']!r}"
        if kind in _CODE or (kind == "TFOpLambda" and not _HARMLESS_OP.fullmatch(node["config"]["function"])):
            yield layer, "would run stored code"
        if kind in _READS_FILES:
            yield layer, "may read files, and has no TFLite form"
        if kind and node.get("module") and not (_OWN_MODULE.fullmatch(node["module"]) or _is_activation(node)):
            yield layer, f"would import {node['module']}"
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _dangers(child, layer)


def _is_activation(node: dict[str, Any]) -> bool:
    """Keras saves its own activation functions as if they were Python's."""
    return (
        node["module"] == "builtins"
        and isinstance(node["config"], str)
        and hasattr(tf.keras.activations, node["config"])
    )
