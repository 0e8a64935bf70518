"""Fine-tuned transformers, as the ceiling of accuracy: a classifier, and a tagger of intents and slots together."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bitintent.benchmarks.peers.crfsuite_peer import OUTSIDE, from_tags, split_words, to_tags
from bitintent.data.examples import Data, read_columns, read_dataset
from bitintent.training.encoder.pretrained import (
    Classifier,
    Pretrained,
    Tokens,
    batches_by_length,
    best_device,
    load_model,
    shuffled_batches,
    torch,
    transformers,
)

if TYPE_CHECKING:
    from bitintent.devices.programs.worker import Opened

_BATCH = 32
_GPU_BATCH = 256  # when answering
_EPOCHS = 4
_LEAST_STEPS = 200
_RATE_TIMES_WIDTH = 0.06  # 8e-5 for BERT-base
_NEW_LAYER_BOOST = 20  # of the last layer's rate, since it has everything to learn
_UNSCORED = -100  # the target that PyTorch's cross-entropy passes over
_INTENT = "intent:"  # begins those of a tagger's labels that are intents
# BERT-large's shape (Devlin et al. 2019).
_LARGE = {"hidden_size": 1024, "num_hidden_layers": 24, "num_attention_heads": 16, "intermediate_size": 4096}


def fine_tune(data: Data, path: Path, start: str) -> None:
    """Write a Hugging Face classifier's folder, which also serves as a `--teacher`."""
    torch.manual_seed(0)
    texts, names = read_columns(data)
    intents, labels = np.unique(np.array(names, object), return_inverse=True)
    network, tokenizer = load_model(start, "AutoModelForSequenceClassification", **_labelled(intents.tolist()))
    model = Classifier(network, tokenizer.backend_tokenizer)

    def loss(logits: Any, batch: np.ndarray) -> Any:
        return torch.nn.functional.cross_entropy(logits, torch.tensor(labels[batch], device=logits.device))

    _train(model, model.tokenize(texts), loss)
    network.save_pretrained(path)
    tokenizer.save_pretrained(path)


def fine_tune_tagger(data: Data, path: Path, start: str) -> None:
    """One token classifier reads the intent at a sentence's first token, and a word's tag at the word's first token."""
    torch.manual_seed(0)
    rows = read_dataset(data).rows
    words = [split_words(row.text) for row in rows]
    tags = [to_tags(own, row.spans) for own, row in zip(words, rows, strict=True)]
    intents = sorted({row.label for row in rows})
    tag_names = sorted({OUTSIDE}.union(*tags))
    labels = [*(_INTENT + intent for intent in intents), *tag_names]
    network, tokenizer = load_model(start, "AutoModelForTokenClassification", **_labelled(labels))
    model = Pretrained(network, tokenizer.backend_tokenizer)
    encodings = [_encode_words(model, own) for own in words]

    def loss(logits: Any, batch: np.ndarray) -> Any:
        wanted_tags = torch.full(logits.shape[:2], _UNSCORED)
        for place, index in enumerate(batch):
            for word, token in _first_tokens(encodings[index]).items():
                wanted_tags[place, token] = tag_names.index(tags[index][word])
        wanted_intents = torch.tensor([intents.index(rows[index].label) for index in batch])
        entropy = torch.nn.functional.cross_entropy
        of_intents = entropy(logits[:, 0, : len(intents)], wanted_intents.to(logits.device))
        of_tags = entropy(logits[..., len(intents) :].flatten(0, 1), wanted_tags.flatten().to(logits.device))
        return of_intents + of_tags

    _train(model, [encoding.ids for encoding in encodings], loss)
    network.save_pretrained(path)
    tokenizer.save_pretrained(path)


def make_untrained_large(_: Data, path: Path, start: str) -> None:
    """For its latency, which its weights' values do not change. `start` gives only the tokenizer."""
    tokenizer = load_model(start)[1]
    config = transformers.BertConfig(vocab_size=len(tokenizer), **_LARGE)
    transformers.BertForSequenceClassification(config).save_pretrained(path)
    tokenizer.save_pretrained(path)


def open_on_cpu(path: str) -> "Opened":
    return _open_classifier(path, "cpu", torch.float32)


def open_on_gpu_in_float32(path: str) -> "Opened":
    """TensorFloat-32 stays off for matrix products, as is PyTorch's default."""
    return _open_classifier(path, "cuda", torch.float32)


def open_on_gpu_in_float16(path: str) -> "Opened":
    """The weights themselves are halved. Autocast would convert them again in every call."""
    return _open_classifier(path, "cuda", torch.float16)


def open_tagger(path: str) -> "Opened":
    torch.set_num_threads(1)
    network, tokenizer = load_model(path, "AutoModelForTokenClassification")
    model = Pretrained(network, tokenizer.backend_tokenizer)
    labels = [label for _, label in sorted(network.config.id2label.items())]
    intents = [label.removeprefix(_INTENT) for label in labels if label.startswith(_INTENT)]
    tag_names = labels[len(intents) :]

    def read_off(logits: np.ndarray, words: list[Any], encoding: Any) -> Any:
        tags = [OUTSIDE] * len(words)  # a word past the token limit stays so
        for word, token in _first_tokens(encoding).items():
            tags[word] = tag_names[logits[token, len(intents) :].argmax()]
        return intents[logits[0, : len(intents)].argmax()], from_tags(words, tags)

    def parse_many(texts: list[str]) -> list[Any]:
        words = list(map(split_words, texts))
        encodings = [_encode_words(model, own) for own in words]
        tokens = [encoding.ids for encoding in encodings]
        answers: list[Any] = [None] * len(texts)
        with torch.inference_mode():
            for batch in batches_by_length(tokens, _BATCH):
                logits = _logits(model, tokens, batch).numpy()
                for index, own in zip(batch, logits, strict=True):
                    answers[index] = read_off(own, words[index], encodings[index])
        return answers

    return lambda text: parse_many([text]), parse_many, parse_many


def _open_classifier(path: str, device: str, dtype: Any) -> "Opened":
    """CUDA calls return before their work is done. Copying an answer to the host waits for it, so times are whole."""
    torch.set_num_threads(1)
    model = Classifier.load(path).to(device, dtype)
    labels = model.labels

    def predict_many(texts: list[str]) -> list[str]:
        tokens = model.tokenize(texts)
        answers = np.empty(len(texts), int)
        with torch.inference_mode():
            for batch in batches_by_length(tokens, _GPU_BATCH if device == "cuda" else _BATCH):
                answers[batch] = _logits(model, tokens, batch).argmax(1).cpu().numpy()
        return [labels[number] for number in answers]

    return lambda text: predict_many([text]), predict_many, predict_many


def _train(model: Pretrained, tokens: Tokens, loss: Callable[[Any, np.ndarray], Any]) -> None:
    """`loss` takes the logits of a batch, and the numbers of its examples."""
    network = model.to(best_device()).train().network
    random = np.random.default_rng(0)
    batches: list[np.ndarray] = []
    while len(batches) < max(_LEAST_STEPS, _EPOCHS * len(tokens) // _BATCH):
        batches += shuffled_batches(tokens, _BATCH, random)
    rate = _RATE_TIMES_WIDTH / network.config.hidden_size
    pretrained = set(network.base_model.parameters())
    new = [each for each in network.parameters() if each not in pretrained]
    groups = [{"params": network.base_model.parameters()}, {"params": new, "lr": _NEW_LAYER_BOOST * rate}]
    optimizer = torch.optim.AdamW(groups, rate, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, len(batches) // 10, len(batches))
    for batch in batches:
        loss(_logits(model, tokens, batch), batch).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()


def _logits(model: Pretrained, tokens: Tokens, batch: np.ndarray) -> Any:
    ids, mask = model.pad([tokens[index] for index in batch])
    return model.network(input_ids=ids, attention_mask=mask).logits


def _labelled(labels: list[str]) -> dict[str, Any]:
    """`load_model`'s options for a new last layer, in place of any that the model has."""
    return {"id2label": dict(enumerate(labels)), "ignore_mismatched_sizes": True}


def _encode_words(model: Pretrained, words: list[Any]) -> Any:
    plain = [word[0].encode(errors="replace").decode() for word in words]
    return model.tokenizer.encode(plain, is_pretokenized=True)


def _first_tokens(encoding: Any) -> dict[int, int]:
    """For each word that has any tokens, the place of its first."""
    first: dict[int, int] = {}
    for token, word in enumerate(encoding.word_ids):
        if word is not None:
            first.setdefault(word, token)
    return first
