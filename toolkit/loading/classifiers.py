"""A user's own text classifier as a `Predictor`: a Hugging Face folder, or an ONNX file with its tokenizer beside it.

It runs as it is. Its confidence is its own probability for the top label, and it rejects nothing until it is given
a threshold.
"""

import json
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bitintent.core.errors import BitintentError, Foreign
from bitintent.core.extras import require
from bitintent.core.files import read_file
from bitintent.core.modelfile import MAX_MODEL_BYTES, expect, reporting_damage
from bitintent.core.predictor import Text, as_batch, to_utf8
from bitintent.core.progress import on_all_cores
from bitintent.loading.probabilities import ProbabilityPredictor, are_probabilities, softmax
from bitintent.models.encoder.runtime import has_words, open_session
from bitintent.models.head import check_intents
from bitintent.models.scoring import logistic

MAX_TOKENS = 512
MAX_BYTES = 16 * MAX_TOKENS
_ONNX_FILES = ("model.onnx", "onnx/model.onnx", "model_quantized.onnx", "onnx/model_quantized.onnx")
_FEEDS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}  # of an Encoding
_PROBES = ("no", "please turn the lights off at six")
_INTEGERS = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}


def open_folder(folder: Path) -> "UserClassifier":
    """A folder's safetensors weights go before its ONNX file, which may be an older or a rounded copy of them."""
    with reporting_damage(str(folder)):
        if any(folder.glob("model*.safetensors")):
            return TorchClassifier(folder)
        for name in _ONNX_FILES:
            if (folder / name).is_file():
                return OnnxClassifier(folder / name)
    if (folder / "pytorch_model.bin").is_file():
        raise BitintentError(f"{folder} has pickled weights, which could run code: save it again, as safetensors")
    if (folder / "saved_model.pb").is_file():
        raise Foreign(f"{folder} is a SavedModel, which takes no text: give it prepared inputs, as an .npz file")
    raise BitintentError(f"{folder} is a folder with no model.safetensors or model.onnx: name a model's file")


def beside(network: Path, name: str) -> Path | None:
    """The file `name` that belongs to an ONNX file. Hugging Face keeps it one folder above `onnx/`."""
    folder = network.absolute().parent
    places = [folder, folder.parent] if folder.name == "onnx" else [folder]
    return next((place / name for place in places if (place / name).is_file()), None)


class UserClassifier(ProbabilityPredictor):
    format: str
    files: list[Path]  # its weights and its tokenizer

    def __init__(self, name: str, labels: Sequence[str], config: dict[str, Any], tokenizer: Any) -> None:
        """`tokenizer` is of the tokenizers library, and already cuts and pads as the network needs."""
        self.name = name
        self.intents = tuple(labels)
        self.tokenizer = tokenizer
        self.threshold = 0
        self._saved_by = config.get("transformers_version", "unknown")
        sample = self._run_checked("hello there")
        if sample.ndim != 2 or len(sample) != 1 or sample.shape[1] < 2:
            raise Foreign(f"{name} gives no score for each of several labels, but the shape {sample.shape}")
        if sample.shape[1] != len(labels):
            raise Foreign(f"{name} gives {sample.shape[1]} values a sentence, but has {len(labels)} labels")
        check_intents(self.intents)
        self._is_multi_label = config.get("problem_type") == "multi_label_classification"
        self._gives_probabilities = are_probabilities(np.vstack([sample, *map(self._run_checked, _PROBES)]))

    @abstractmethod
    def _run(self, encoding: Any) -> np.ndarray:
        """The network's output for one tokenized sentence."""

    def scores(self, texts: Iterable[Text]) -> np.ndarray:
        """Each label's probability. Sentences run one by one, so that none depends on its batch."""
        batch = as_batch(texts)
        scores = np.zeros((len(batch), len(self.intents)), np.float32)

        def fill(index: int) -> None:
            plain = to_utf8(batch[index])[:MAX_BYTES].decode(errors="ignore")
            if has_words(plain):
                scores[index] = self._probabilities(self._run_checked(plain)[0])

        on_all_cores(fill, range(len(batch)), "scoring", False)
        return scores

    def describe(self) -> dict[str, Any]:
        return {
            "model": "classifier",
            "format": self.format,
            "format_version": self._saved_by,
            "intents": self.intents,
            "threshold": self.threshold,
            "max_bytes": MAX_BYTES,
            "size_bytes": sum(path.stat().st_size for path in self.files),
            "training": {},
            "layers": [],
        }

    def _run_checked(self, text: str) -> np.ndarray:
        try:
            output = self._run(self.tokenizer.encode(text)).astype(np.float64)
        except Exception as error:  # the runtimes' classes have no common base
            reason = str(error).strip().partition("\n")[0]
            raise BitintentError(f"{self.name} fails on {text[:40]!r}. Is that its tokenizer? {reason:.200}") from error
        if not np.isfinite(output).all():
            raise BitintentError(f"{self.name} gives NaN or infinity for {text[:40]!r}")
        return output

    def _probabilities(self, output: np.ndarray) -> np.ndarray:
        if self._gives_probabilities:
            return output
        return logistic(output) if self._is_multi_label else softmax(output)


class OnnxClassifier(UserClassifier):
    format = "onnx"

    def __init__(self, path: Path) -> None:
        require("onnx", "an ONNX classifier", only="tokenizers")
        tokenizer_file = beside(path, "tokenizer.json")
        if not tokenizer_file:
            raise BitintentError(f"{path} has no tokenizer.json beside it: write one with tokenizer.save_pretrained")
        self.path = path
        self.files = [path, *path.parent.glob(f"{path.name}[._]data"), tokenizer_file]
        self._session = open_session(str(path))  # by its path, since its weights may be in a second file
        self._ports = self._session.get_inputs()
        for port in self._ports:
            if port.name not in _FEEDS or port.type not in _INTEGERS or len(port.shape) != 2:
                raise Foreign(f"{path} takes {port.name!r}, and a tokenizer gives only integers as {', '.join(_FEEDS)}")
        outputs = [port.name for port in self._session.get_outputs()]
        self.output = "logits" if "logits" in outputs else outputs[0]
        config = _read_json(beside(path, "config.json"))
        labels = _read_labels(beside(path, "labels.txt"), config, str(path))
        tokenizer = _read_tokenizer(tokenizer_file)
        length = self._ports[0].shape[1]
        if isinstance(length, int):
            _fix_length(tokenizer, length, config)
        else:
            _limit_length(tokenizer, config, _read_json(beside(path, "tokenizer_config.json")).get("model_max_length"))
        super().__init__(str(path), labels, config, tokenizer)

    def _run(self, encoding: Any) -> np.ndarray:
        feed = {
            each.name: np.array([getattr(encoding, _FEEDS[each.name])], _INTEGERS[each.type]) for each in self._ports
        }
        return self._session.run([self.output], feed)[0]


class TorchClassifier(UserClassifier):
    format = "pytorch"

    def __init__(self, folder: Path) -> None:
        config = _read_json(folder / "config.json")
        if not _is_classifier(config):
            raise BitintentError(
                f"{folder} is no text classifier. To classify with an encoder, train with --model encoder --encoder"
            )
        from bitintent.loading.pytorch import load_model, torch

        self._torch = torch
        self.network, wrapped = load_model(folder, "AutoModelForSequenceClassification", whole=True)
        self.files = [*folder.glob("model*.safetensors"), *folder.glob("tokenizer.json")]
        if not hasattr(wrapped, "backend_tokenizer"):
            raise BitintentError(f"{folder} has a {type(wrapped).__name__}, which has no form as a tokenizer.json")
        _limit_length(wrapped.backend_tokenizer, config, wrapped.model_max_length)
        super().__init__(str(folder), _read_labels(None, config, str(folder)), config, wrapped.backend_tokenizer)

    def _run(self, encoding: Any) -> np.ndarray:
        given = {"input_ids": self._torch.tensor([encoding.ids])}
        if any(encoding.type_ids):
            given["token_type_ids"] = self._torch.tensor([encoding.type_ids])
        with self._torch.inference_mode():
            return self.network(**given).logits.numpy()


def _read_json(path: Path | None) -> dict[str, Any]:
    if path is None:
        return {}
    found = json.loads(read_file(path, MAX_MODEL_BYTES))
    expect(isinstance(found, dict), f"its {path.name} holds no object")
    return found


def _is_classifier(config: dict[str, Any]) -> bool:
    return any(name.endswith("ForSequenceClassification") for name in config.get("architectures") or ())


def _read_labels(listed: Path | None, config: dict[str, Any], name: str) -> list[str]:
    if listed:
        lines = read_file(listed, MAX_MODEL_BYTES).decode("utf-8-sig").splitlines()
        return [line.strip() for line in lines if line.strip()]
    if names := config.get("id2label"):
        return [str(names[str(number)]).strip() for number in range(len(names))]
    if _is_classifier(config):  # transformers saves nothing where the labels are its default two
        return [f"LABEL_{number}" for number in range(config.get("num_labels", 2))]
    raise Foreign(f"{name} has no labels: put beside it a labels.txt, with one a line, or a config.json with id2label")


def _read_tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    try:
        return Tokenizer.from_file(str(path))
    except Exception as error:  # it raises no narrower class
        raise BitintentError(f"{path} is not a tokenizer: {error}") from error


def _limit_length(tokenizer: Any, config: dict[str, Any], stated: float | None) -> None:
    """`stated` is the tokenizer's own limit, which is huge where nobody set it."""
    positions = config.get("max_position_embeddings") or MAX_TOKENS + 2
    limit = stated if stated and stated <= positions else positions - 2  # RoBERTa's positions start at 2
    tokenizer.no_padding()
    tokenizer.enable_truncation(int(min(limit, MAX_TOKENS)))


def _fix_length(tokenizer: Any, length: int, config: dict[str, Any]) -> None:
    """For a network that was exported with one length, to which every sentence is cut or padded."""
    known = (tokenizer.token_to_id(token) for token in ("[PAD]", "<pad>"))
    padding = {"pad_id": config.get("pad_token_id") or next(filter(None, known), 0), **(tokenizer.padding or {})}
    tokenizer.enable_truncation(length)
    tokenizer.enable_padding(pad_id=padding["pad_id"], direction=padding.get("direction", "right"), length=length)
