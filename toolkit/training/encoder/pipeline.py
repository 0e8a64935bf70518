"""The steps that sentence-transformers puts around a transformer, read from the files that it saves beside one.

A model with a step that is not known here is refused by the step's name, since its vectors would be wrong.
"""

import json
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from bitintent.core.errors import BitintentError
from bitintent.core.hub import Missing, fetch
from bitintent.models.encoder.runtime import MAX_TOKENS

# Older releases saved a flag for each mode. The vectors of several modes are joined in this order.
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
_ACTIVATIONS = ("Identity", "Tanh", "ReLU", "Sigmoid", "GELU")  # classes of torch.nn


class Dense(NamedTuple):
    """activation(vector @ weight + bias)."""

    weight: np.ndarray  # float32 [input, output]
    bias: np.ndarray
    activation: str


class Normalize(NamedTuple):
    """Scales a vector to length 1."""


@dataclass(frozen=True)
class Pipeline:
    """By default, the mean of the tokens' vectors."""

    pooling: tuple[str, ...] = ("mean",)
    steps: tuple[Dense | Normalize, ...] = ()  # after pooling
    prompt: str = ""  # goes before every sentence
    lower_case: bool = False
    max_tokens: int = MAX_TOKENS

    @property
    def is_mean(self) -> bool:
        """Whether a sentence's vector points where the mean of its tokens' vectors does."""
        return self.pooling == ("mean",) and not any(isinstance(step, Dense) for step in self.steps)

    def adapt_tokenizer(self, tokenizer_json: str, name: str) -> str:
        """The tokenizer of the model `name`, made to add the prompt and lower the case by itself."""
        if not self.prompt and not self.lower_case:
            return tokenizer_json
        from tokenizers import Tokenizer, normalizers

        tokenizer = Tokenizer.from_str(tokenizer_json)
        steps = [tokenizer.normalizer] if tokenizer.normalizer else []
        if self.lower_case:
            steps.insert(0, normalizers.Lowercase())
        tokenizer.normalizer = normalizers.Sequence(steps)
        if self.prompt:
            wanted = tokenizer.encode(self.prompt + "open the door").ids
            tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend(self.prompt), *steps])
            if tokenizer.encode("open the door").ids != wanted:
                raise _unsupported(name, f"special tokens in its prompt {self.prompt!r}")
        return tokenizer.to_str()


def read_pipeline(name: str, cure: str) -> Pipeline:
    """The pipeline of a folder or a model on Hugging Face. `cure` tells the user what to do without the model."""
    modules = _read_json(name, "modules.json", cure)
    if not modules:
        return _of_bare_transformer(name, cure)
    kinds = [_kind_of(module, name) for module in modules]
    if kinds[:2] != ["Transformer", "Pooling"] or modules[0]["path"] not in ("", "."):
        raise _unsupported(name, f"the modules {', '.join(kinds)}, not a Transformer in its top folder and a Pooling")
    pooling = json.loads(fetch(name, f"{modules[1]['path']}/config.json", cure=cure).read_bytes())
    steps: list[Dense | Normalize] = []
    for kind, module in zip(kinds[2:], modules[2:], strict=True):
        if kind == "Dense":
            steps.append(_read_dense(name, module["path"], cure))
        elif kind == "Normalize":
            steps.append(Normalize())
        elif kind != "Dropout":  # which acts only in training
            raise _unsupported(name, f"a {kind} module after its pooling")

    settings = _read_json(name, "config_sentence_transformers.json", cure)
    prompt = (settings.get("prompts") or {}).get(settings.get("default_prompt_name")) or ""
    if prompt and not pooling.get("include_prompt", True):
        raise _unsupported(name, "a prompt that its pooling leaves out (include_prompt)")
    if settings.get("truncate_dim"):
        raise _unsupported(name, "truncate_dim")
    transformer = _read_json(name, "sentence_bert_config.json", cure)
    if transformer.get("processing_kwargs"):
        raise _unsupported(name, "processing_kwargs")
    longest = transformer.get("max_seq_length")
    longest = longest or _read_json(name, "tokenizer_config.json", cure).get("model_max_length") or MAX_TOKENS
    return Pipeline(
        pooling=_pooling_modes(pooling, name),
        steps=tuple(steps),
        prompt=prompt,
        lower_case=bool(transformer.get("do_lower_case")),
        max_tokens=int(min(longest, MAX_TOKENS)),
    )


def _of_bare_transformer(name: str, cure: str) -> Pipeline:
    if pooling := _read_json(name, "1_Pooling/config.json", cure):
        return Pipeline(_pooling_modes(pooling, name))
    config = _read_json(name, "config.json", cure)
    is_generator = any(each.endswith("ForCausalLM") for each in config.get("architectures") or ())
    return Pipeline(("lasttoken",)) if is_generator and config.get("is_causal", True) else Pipeline()


def _read_json(name: str, file: str, cure: str) -> Any:
    """An empty dictionary if the model has no such file."""
    try:
        return json.loads(fetch(name, file, cure=cure).read_bytes())
    except Missing:
        return {}


def _kind_of(module: dict[str, Any], name: str) -> str:
    """The name of a module's class. The packages that hold those classes differ between releases."""
    path = PurePosixPath(module["path"])
    if path.is_absolute() or ".." in path.parts:
        raise _unsupported(name, f"a module outside its folder, at {module['path']!r}")
    if not module["type"].startswith("sentence_transformers."):
        raise _unsupported(name, f"a module of its own, {module['type']}")
    return module["type"].rpartition(".")[2]


def _pooling_modes(config: dict[str, Any], name: str) -> tuple[str, ...]:
    modes = config.get("pooling_mode") or [mode for flag, mode in _POOLING_FLAGS.items() if config.get(flag)] or "mean"
    modes = (modes,) if isinstance(modes, str) else tuple(modes)
    for mode in modes:
        if mode not in _POOLING_FLAGS.values():
            raise _unsupported(name, f"the pooling mode {mode!r}")
    return modes


def _read_dense(name: str, folder: str, cure: str) -> Dense:
    config = json.loads(fetch(name, f"{folder}/config.json", cure=cure).read_bytes())
    activation = config.get("activation_function", "torch.nn.Tanh")
    if not activation.startswith("torch.nn.") or activation.rpartition(".")[2] not in _ACTIVATIONS:
        raise _unsupported(name, f"a Dense module with the activation {activation}")
    if config.get("use_residual"):
        raise _unsupported(name, "a Dense module with use_residual")
    if any(config.get(key) not in (None, "sentence_embedding") for key in ("module_input_name", "module_output_name")):
        raise _unsupported(name, "a Dense module over something other than the sentence's vector")
    path = fetch(name, f"{folder}/model.safetensors", cure="save it again with a current sentence-transformers")
    try:
        tensors = load_file(path)
    except SafetensorError as error:
        raise ValueError(error) from error
    weight = tensors["linear.weight"].T.astype(np.float32)
    bias = tensors.get("linear.bias", np.zeros(weight.shape[1])).astype(np.float32)
    return Dense(np.ascontiguousarray(weight), bias, activation.rpartition(".")[2])


def _unsupported(name: str, what: str) -> BitintentError:
    return BitintentError(f"{name} has {what}, which bitintent does not run: choose another encoder")
