"""Hugging Face models in PyTorch. None runs code of its own, and none imports TensorFlow."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.core.hub import fetch
from bitintent.core.predictor import to_utf8
from bitintent.core.progress import bar
from bitintent.models.encoder.runtime import MAX_BYTES, MAX_TOKENS
from bitintent.training.encoder.pooling import find_pooling

require("torch", "this")
import torch  # noqa: E402
import transformers  # noqa: E402

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
_CURE = "name another model, or a folder"
Tokens = Sequence[Sequence[int]]


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def mixed_precision() -> Any:
    """bfloat16, where `best_device` has instructions for it."""
    is_quick = torch.cuda.is_bf16_supported() if torch.cuda.is_available() else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(best_device(), torch.bfloat16, enabled=is_quick)


def load_model(name: str | os.PathLike[str], kind: str = "AutoModel", **options: Any) -> tuple[Any, Any]:
    """A model of transformers' class `kind`, and its tokenizer."""
    fetch(os.fspath(name), "config.json", cure=_CURE)  # fails at once, and clearly, where transformers would retry
    try:
        options |= {"trust_remote_code": False, "use_safetensors": True, "dtype": torch.float32}
        network = getattr(transformers, kind).from_pretrained(name, **options)
        return network.eval(), transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise BitintentError(f"cannot open {name}: {str(error).splitlines()[0]}") from error


def batches_by_length(tokens: Tokens, size: int) -> Iterator[np.ndarray]:
    order = np.argsort(list(map(len, tokens)), kind="stable")
    return (order[start : start + size] for start in range(0, len(order), size))


def shuffled_batches(tokens: Tokens, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """One pass over the texts. Those in a batch are of like length."""
    order = random.permutation(len(tokens))
    groups = list(batches_by_length([tokens[index] for index in order], size))
    return [order[groups[index]] for index in random.permutation(len(groups))]


class Pretrained(torch.nn.Module):
    """From tokens to a sentence's vector."""

    def __init__(self, network: Any, tokenizer: Any, pooling: str = "mean") -> None:
        """`tokenizer` is of the tokenizers library."""
        super().__init__()
        self.network, self.tokenizer, self.pooling = network, tokenizer, pooling
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)

    @classmethod
    def load(cls, name: str, pooling: str | None = None) -> Self:
        network, tokenizer = load_model(name)
        network.pooler = None
        return cls(network, tokenizer.backend_tokenizer, pooling or find_pooling(name, _CURE)).eval()

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        plain = [to_utf8(text)[:MAX_BYTES].decode(errors="ignore") for text in texts]
        return [encoding.ids or [0] for encoding in self.tokenizer.encode_batch_fast(plain)]

    def pad(self, tokens: Tokens) -> tuple[Any, Any]:
        """The ids and their mask, on the model's device."""
        longest, device = max(map(len, tokens)), next(self.parameters()).device
        filler = getattr(getattr(self.network, "config", None), "pad_token_id", None) or 0
        ids = torch.tensor([[*row, *[filler] * (longest - len(row))] for row in tokens], device=device)
        return ids, (torch.arange(longest) < torch.tensor(list(map(len, tokens)))[:, None]).to(device)

    def states(self, ids: Any, mask: Any) -> Any:
        return self.network(input_ids=ids, attention_mask=mask).last_hidden_state

    def forward(self, input_ids: Any, mask: Any = None) -> Any:
        states = self.states(input_ids, mask)
        if self.pooling == "first":
            return states[:, 0]
        return states.mean(1) if mask is None else (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

    def embed(self, texts: Sequence[str], progress: bool = False) -> np.ndarray:
        tokens, parts, was_training = self.tokenize(texts), [], self.training
        batches = list(batches_by_length(tokens, 64))
        self.eval()
        with torch.inference_mode(), bar("encoding", len(batches), progress) as shown:
            for batch in batches:
                parts.append(self(*self.pad([tokens[index] for index in batch])).float().cpu().numpy())
                shown.update()
        self.train(was_training)
        return np.concatenate(parts)[np.argsort(np.concatenate(batches))]


class Classifier(Pretrained):
    """A fine-tuned text classifier. Its output is its logits, then the mean of its last states."""

    @classmethod
    def load(cls, name: str, pooling: str | None = None, **options: Any) -> Self:
        network, tokenizer = load_model(name, "AutoModelForSequenceClassification", **options)
        return cls(network, tokenizer.backend_tokenizer).eval()

    @property
    def labels(self) -> list[str]:
        return [label.strip() for _, label in sorted(self.network.config.id2label.items())]

    def forward(self, input_ids: Any, mask: Any = None) -> Any:
        output = self.network(input_ids=input_ids, attention_mask=mask, output_hidden_states=True)
        means = (output.hidden_states[-1] * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return torch.cat([output.logits, means], 1)
