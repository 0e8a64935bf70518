"""A fine-tuned transformer, as the ceiling of accuracy, on CUDA or the CPU."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bitintent.data.examples import Example
from bitintent.training.encoder.pretrained import (
    Classifier,
    batches_by_length,
    best_device,
    load_model,
    shuffled_batches,
    torch,
    transformers,
)

if TYPE_CHECKING:
    from bitintent.devices.programs.worker import Opened

_BATCH, _EPOCHS, _LEAST_STEPS = 32, 4, 200
_RATE_TIMES_WIDTH = 0.06  # 8e-5 for BERT-base
# BERT-large's shape (Devlin et al. 2019).
_LARGE = {"hidden_size": 1024, "num_hidden_layers": 24, "num_attention_heads": 16, "intermediate_size": 4096}


def fine_tune(start: str, examples: Sequence[Example], folder: Path) -> None:
    """Write a Hugging Face classifier, which also serves as a `--teacher`."""
    torch.manual_seed(0)
    texts, names = zip(*examples, strict=True)
    intents, labels = np.unique(np.array(names, object), return_inverse=True)
    network, tokenizer = load_model(start, "AutoModelForSequenceClassification", id2label=dict(enumerate(intents)))
    model = Classifier(network, tokenizer.backend_tokenizer).to(best_device()).train()
    random = np.random.default_rng(0)
    tokens, batches = model.tokenize(texts), list[np.ndarray]()
    while len(batches) < max(_LEAST_STEPS, _EPOCHS * len(texts) // _BATCH):
        batches += shuffled_batches(tokens, _BATCH, random)
    # The new last layer has everything to learn.
    rate, body = _RATE_TIMES_WIDTH / network.config.hidden_size, set(network.base_model.parameters())
    fresh = [each for each in network.parameters() if each not in body]
    optimizer = torch.optim.AdamW(
        [{"params": network.base_model.parameters()}, {"params": fresh, "lr": 20 * rate}], rate, fused=True
    )
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, len(batches) // 10, len(batches))
    for batch in batches:
        ids, mask = model.pad([tokens[index] for index in batch])
        network(ids, mask, labels=torch.tensor(labels[batch], device=ids.device)).loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def make_untrained_large(start: str, _: Sequence[Example], folder: Path) -> None:
    """For its latency, which its weights' values do not change."""
    tokenizer = load_model(start)[1]
    transformers.BertForSequenceClassification(transformers.BertConfig(len(tokenizer), **_LARGE)).save_pretrained(
        folder
    )
    tokenizer.save_pretrained(folder)


def open_on_cpu(path: str) -> "Opened":
    torch.set_num_threads(1)
    return _open(path, "cpu")


def open_on_gpu(path: str) -> "Opened":
    return _open(path, "cuda")


def _open(path: str, device: str) -> "Opened":
    """An answer is copied to the host, which waits for the GPU. The worker warms up before it times."""
    model = Classifier.load(path).to(device)
    labels = model.labels

    def predict_many(texts: list[str]) -> list[str]:
        tokens, answers = model.tokenize(texts), np.empty(len(texts), int)
        with torch.inference_mode():
            for batch in batches_by_length(tokens, 256 if device == "cuda" else 32):
                answers[batch] = model.network(*model.pad([tokens[index] for index in batch])).logits.argmax(1).cpu()
        return [labels[number] for number in answers]

    return lambda text: predict_many([text]), predict_many, predict_many
