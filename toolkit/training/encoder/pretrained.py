"""Sentence encoders and classifiers from Hugging Face, as PyTorch modules that can be trained further."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.modelfile import reporting_damage
from bitintent.core.predictor import to_utf8
from bitintent.core.progress import bar
from bitintent.loading.pytorch import CURE, load_model, torch, transformers
from bitintent.models.encoder.runtime import MAX_BYTES
from bitintent.training.encoder.pipeline import Dense, Pipeline, read_pipeline

__all__ = ["Classifier", "Pretrained", "best_device", "load_model", "torch", "transformers"]
Tokens = Sequence[Sequence[int]]  # each text's token ids


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def mixed_precision() -> Any:
    """A context that computes in bfloat16, where `best_device` has instructions for it."""
    if torch.cuda.is_available():
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(best_device(), torch.bfloat16, enabled=is_native)


def batches_by_length(tokens: Tokens, size: int) -> Iterator[np.ndarray]:
    """The texts' numbers in batches, from the shortest text to the longest."""
    order = np.argsort(list(map(len, tokens)), kind="stable")
    return (order[start : start + size] for start in range(0, len(order), size))


def shuffled_batches(tokens: Tokens, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """One pass over the texts, in a random order of batches whose texts have similar lengths."""
    order = random.permutation(len(tokens))
    groups = list(batches_by_length([tokens[index] for index in order], size))
    return [order[groups[index]] for index in random.permutation(len(groups))]


class Pretrained(torch.nn.Module):
    """A sentence encoder: a transformer, then the steps of its pipeline."""

    def __init__(self, network: Any, tokenizer: Any, pipeline: Pipeline | None = None) -> None:
        """`tokenizer` is of the tokenizers library, and already adds the pipeline's prompt."""
        super().__init__()
        self.network = network
        self.tokenizer = tokenizer
        self.pipeline = pipeline or Pipeline()
        self.steps = torch.nn.Sequential(
            *(_dense_layer(step) if isinstance(step, Dense) else _Normalize() for step in self.pipeline.steps)
        )
        tokenizer.no_padding()
        tokenizer.enable_truncation(self.pipeline.max_tokens)

    @classmethod
    def load(cls, name: str, pooling: str | None = None) -> Self:
        """`pooling`, "mean" or "first", takes the place of the model's own pipeline."""
        with reporting_damage(name):
            pipeline = Pipeline(("cls" if pooling == "first" else pooling,)) if pooling else read_pipeline(name, CURE)
        network, tokenizer = load_model(name)
        if network.config.is_encoder_decoder or network.config.model_type in ("t5", "mt5", "umt5"):
            raise BitintentError(f"{name} is a {network.config.model_type} model, which has a decoder: {CURE}")
        network.pooler = None
        backend = tokenizer.backend_tokenizer
        return cls(network, backend.from_str(pipeline.adapt_tokenizer(backend.to_str(), name)), pipeline).eval()

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        plain = [to_utf8(text)[:MAX_BYTES].decode(errors="ignore") for text in texts]
        return [encoding.ids or [0] for encoding in self.tokenizer.encode_batch_fast(plain)]

    def pad(self, tokens: Tokens) -> tuple[Any, Any]:
        """The ids, padded to one length, and the mask of those that are real. Both are on the model's device."""
        device = next(self.parameters()).device
        lengths = [len(row) for row in tokens]
        longest = max(lengths)
        filler = getattr(getattr(self.network, "config", None), "pad_token_id", None) or 0
        ids = torch.tensor([[*row, *[filler] * (longest - len(row))] for row in tokens], device=device)
        mask = torch.arange(longest) < torch.tensor(lengths)[:, None]
        return ids, mask.to(device)

    def states(self, ids: Any, mask: Any) -> Any:
        """A vector for each token."""
        return self.network(input_ids=ids, attention_mask=mask).last_hidden_state

    def forward(self, input_ids: Any, mask: Any = None) -> Any:
        states = self.states(input_ids, mask)
        is_real = torch.ones_like(states[..., :1]) if mask is None else mask[..., None].float()
        return self.steps(torch.cat([_pool(mode, states, is_real) for mode in self.pipeline.pooling], 1))

    def embed(self, texts: Sequence[str], progress: bool = False) -> np.ndarray:
        """float32 [text, width]."""
        tokens = self.tokenize(texts)
        batches = list(batches_by_length(tokens, 64))
        was_training = self.training
        self.eval()
        parts = []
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
        means = _pool("mean", output.hidden_states[-1], mask[..., None].float())
        return torch.cat([output.logits, means], 1)


class _Normalize(torch.nn.Module):
    def forward(self, vectors: Any) -> Any:
        return torch.nn.functional.normalize(vectors, dim=1)


def _dense_layer(step: Dense) -> Any:
    linear = torch.nn.Linear(*step.weight.shape)
    linear.load_state_dict({"weight": torch.tensor(step.weight.T), "bias": torch.tensor(step.bias)})
    return torch.nn.Sequential(linear, getattr(torch.nn, step.activation)())


def _pool(mode: str, states: Any, is_real: Any) -> Any:
    """One vector a sentence. `is_real` is [sentence, token, 1], with 0 for the padding at a sentence's end."""
    if mode == "cls":
        return states[:, 0]
    if mode == "max":
        return states.masked_fill(is_real == 0, -1e9).amax(1)
    count = is_real.sum(1, keepdim=True)
    if mode == "mean":
        weights = is_real / count
    elif mode == "mean_sqrt_len_tokens":
        weights = is_real / count.sqrt()
    else:
        positions = is_real.cumsum(1) * is_real
        weights = positions / positions.sum(1, keepdim=True) if mode == "weightedmean" else positions == count
    return (states * weights).sum(1)
