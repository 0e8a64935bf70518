"""Opens a user's Keras or Larq model, unless opening or running it would run code that it stores."""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath, read_file
from bitintent.core.quiet import muted
from bitintent.core.tensorflow_setup import larq, tf

_MAX_CONFIG = 20 * 10**6
_CODE = {"Lambda", "__lambda__", "TFSMLayer", "TorchModuleWrapper", "TensorFlowOpLayer", "JaxLayer", "FlaxLayer"}
_LARQ_ACTIVATIONS = (larq.activations.hard_tanh.__name__, larq.activations.leaky_tanh.__name__)
_READS_FILES = {"TextVectorization", "StringLookup", "IntegerLookup"}
_OWN_MODULE = re.compile(
    r"(tf_keras|keras|larq)(\.src)?(\.(layers|models|engine|initializers|regularizers|constraints|activations|quantizers|ops)(\.\w+)*)?"
)
_HARMLESS_OP = re.compile(
    r"(__operators__|math|nn)\.\w+|(compat\.v1\.)?(reshape|squeeze|expand_dims|concat|transpose|cast)"
)


def open_keras(data: bytes, name: str) -> Any:
    """The model in the bytes of a `.h5` or `.keras` file, with one input and one output."""
    with _reporting_failure(name):
        suffix, version, config = _read_zip(data) if data.startswith(b"PK") else _read_h5(data)
        _refuse_dangers(config, name)
        # What is loaded is what was checked, under the suffix by which Keras tells the formats apart.
        with TemporaryDirectory() as folder, muted():
            path = Path(folder, f"model{suffix}")
            path.write_bytes(data)
            if not version.startswith("2."):
                import keras

                network = keras.saving.load_model(path, compile=False, safe_mode=True)
            elif suffix == ".keras":
                network = tf.keras.models.load_model(path, compile=False, safe_mode=True)
            else:
                network = _from_config(config)
                network.load_weights(path)
    return _with_one_input(network, name)


def open_saved_model(folder: StrPath) -> Any:
    """The Keras 2 model in a SavedModel folder. It is rebuilt from its layers, so the stored graph never runs."""
    from tf_keras.protobuf.saved_metadata_pb2 import SavedMetadata  # type: ignore[import-untyped]

    name = str(folder)
    description = Path(folder, "keras_metadata.pb")
    if not description.is_file():
        raise BitintentError(
            f"{name} is a SavedModel that does not describe its layers: save it with model.save('model.keras')"
        )
    with _reporting_failure(name):
        nodes = SavedMetadata.FromString(read_file(description, _MAX_CONFIG)).nodes
        (root,) = [json.loads(node.metadata, object_hook=_untag) for node in nodes if node.node_path == "root"]
        config = root["model_config"]
        _refuse_dangers(config, name)
        with muted():
            network = _from_config(config)
            status = network.load_weights(Path(folder, "variables", "variables"))
            status.expect_partial().assert_existing_objects_matched()  # it may also hold an optimizer's
    return _with_one_input(network, name)


@contextmanager
def _reporting_failure(name: str) -> Iterator[None]:
    try:
        yield
    except BitintentError:
        raise
    except Exception as error:  # Keras raises whatever its layers do
        reason = str(error).strip().partition("\n")[0]
        raise BitintentError(f"{name} is not a whole Keras model: {reason:.200}") from error


def _with_one_input(network: Any, name: str) -> Any:
    if len(network.inputs or ()) != 1 or len(network.outputs) != 1 or None in tuple(network.inputs[0].shape)[1:]:
        raise BitintentError(f"{name} must have one input, of a fixed size, and one output")
    return network


def _from_config(config: Any) -> Any:
    """An untrained Keras 2 model. Keras writes Larq's activations in a form that it cannot read, so they get names."""
    named = json.loads(json.dumps(config), object_hook=lambda node: node["config"] if _is_activation(node) else node)
    return tf.keras.models.model_from_config(named)


def _untag(node: dict[str, Any]) -> Any:
    """A SavedModel's JSON marks its tuples and shapes, which an `.h5` file's has as plain lists."""
    return node["items"] if node.get("class_name") in ("__tuple__", "TensorShape") else node


def _refuse_dangers(config: Any, name: str) -> None:
    for layer, cause in _dangers(config, "the model"):
        raise BitintentError(f"{name} is refused: {layer} {cause}. Replace it with one of Keras's own layers")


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
        kind = node.get("class_name")
        config = node.get("config")
        if isinstance(config, dict) and "name" in config:
            layer = f"its {kind} layer {config['name']!r}"
        if kind in _CODE or (kind == "TFOpLambda" and not _HARMLESS_OP.fullmatch(node["config"]["function"])):
            yield layer, "would run stored code"
        if kind in _READS_FILES:
            yield layer, "may read files, and has no TFLite form"
        if kind and node.get("module") and not (_OWN_MODULE.fullmatch(node["module"]) or _is_activation(node)):
            yield layer, f"would import {node['module']}"
        yield from _dangers(list(node.values()), layer)
    elif isinstance(node, list):
        for child in node:
            yield from _dangers(child, layer)


def _is_activation(node: dict[str, Any]) -> bool:
    """Whether `node` names an activation of Keras or Larq. Keras saves those as if they were Python's functions."""
    function = node.get("config")
    if node.get("module") != "builtins" or not isinstance(function, str):
        return False
    return hasattr(tf.keras.activations, function) or function in _LARQ_ACTIVATIONS
