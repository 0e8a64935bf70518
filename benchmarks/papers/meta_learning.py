"""ProtoNet, ProtoNet+MLM and ProtAugment in PyTorch. The defaults are those of Ma et al. 2022."""

import copy
import json
import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from bitintent.benchmarks.datasets import read_public
from bitintent.benchmarks.papers import episodes
from bitintent.training.encoder.pretrained import Pretrained, best_device, load_model, torch

_RATE = 2e-5
_BASE_WIDTH = 768  # RoBERTa-base's
_CHECK_EVERY = 600  # episodes between validations
_MLM_BATCH = 32
_MASKED = 0.15  # the share of tokens to predict
_UNLABELLED = 5  # sentences in an episode
_PARAPHRASES = 5  # of each unlabelled sentence
_GENERATED = 2000  # sentences to paraphrase, where none are ready


def meta_train(
    method: str, start: str, dataset: str, split: int, shots: int, with_names: bool, count: int, paraphraser: str
) -> Pretrained:
    """The encoder after `count` episodes of the split's training classes, as it was when it validated best."""
    if method == "protonet":
        encoder = Pretrained.load(start, "mean")
    else:
        encoder = copy.deepcopy(_after_mlm(start, dataset, count // 2))
    torch.manual_seed(split)
    encoder.to(best_device()).train()
    classes = episodes.split_of(dataset, split, "train")
    valid = {label: texts[:40] for label, texts in episodes.split_of(dataset, split, "valid").items()}
    tokens = encoder.tokenize(episodes.flatten(classes))
    random = np.random.default_rng(split)
    pairs = _paraphrases(dataset, paraphraser, min(_GENERATED, count)) if method == "protaugment" else []
    optimizer = _adam(encoder)
    check_every = min(_CHECK_EVERY, math.ceil(count / 3))
    best_accuracy = -1.0
    best_weights = None

    def loss(rows: Sequence[Sequence[int]], support: np.ndarray, queries: np.ndarray) -> Any:
        vectors = encoder(*encoder.pad([rows[index] for index in np.append(support, queries)]))
        prototypes = vectors[: support.size].reshape(*support.shape, -1).mean(1)
        wanted = torch.arange(len(queries), device=vectors.device).repeat_interleave(queries.shape[1])
        return torch.nn.functional.cross_entropy(-(torch.cdist(vectors[support.size :], prototypes) ** 2), wanted)

    drawn = episodes.draw_episodes(classes, shots, with_names, split)
    for step, episode in enumerate(islice(drawn, count), start=1):
        total = loss(tokens, *episode)
        if pairs:
            # Each unlabelled sentence is to lie nearest the mean of its own paraphrases, ever more as training goes on.
            chosen = [pairs[index] for index in random.choice(len(pairs), _UNLABELLED, replace=False)]
            places = np.arange(_UNLABELLED * (_PARAPHRASES + 1)).reshape(_UNLABELLED, -1)
            group_tokens = encoder.tokenize([text for group in chosen for text in group])
            consistency = loss(group_tokens, places[:, 1:], places[:, :1])
            total = total + step / count * (consistency - total)
        _step(optimizer, total)
        if step % check_every == 0 or step == count:
            accuracy = episodes.episode_accuracy(valid, encoder.embed(episodes.flatten(valid)), shots, with_names)
            if accuracy > best_accuracy:
                best_accuracy = accuracy
                best_weights = copy.deepcopy(encoder.state_dict())
    encoder.load_state_dict(best_weights)
    return encoder.eval()


@lru_cache(maxsize=1)
def _after_mlm(start: str, dataset: str, steps: int) -> Pretrained:
    """Masked language modelling on all of the set's sentences, without their labels."""
    torch.manual_seed(0)
    network, tokenizer = load_model(start, "AutoModelForMaskedLM")
    encoder = Pretrained(network.base_model, tokenizer.backend_tokenizer)
    tokens = encoder.tokenize([text for texts in episodes.whole_set(dataset).values() for text in texts])
    optimizer = _adam(network.to(best_device()).train())
    special = torch.tensor(tokenizer.all_special_ids, device=best_device())
    for batch in np.random.default_rng(0).integers(len(tokens), size=(steps, _MLM_BATCH)):
        ids, mask = encoder.pad([tokens[index] for index in batch])
        draws = torch.rand(ids.shape, device=ids.device) / _MASKED
        hidden = (draws < 1) & mask & ~torch.isin(ids, special)
        # As in BERT, 80% of the hidden tokens become the mask, 10% a random token, and 10% stay.
        random_or_same = torch.where(draws < 0.9, torch.randint_like(ids, len(tokenizer)), ids)
        given = torch.where(draws < 0.8, tokenizer.mask_token_id, random_or_same)
        _step(optimizer, network(torch.where(hidden, given, ids), mask, labels=torch.where(hidden, ids, -100)).loss)
    return encoder


@lru_cache(maxsize=1)
def _paraphrases(dataset: str, paraphraser: str, count: int) -> list[list[str]]:
    """Sentences, each followed by its paraphrases. HWU64's are ProtAugment's own, and the others are sampled."""
    if dataset == "hwu64":
        rows = map(json.loads, read_public("DBS-unigram-flat-1.0/paraphrases.jsonl").splitlines())
        return [[row["src_text"], *row["tgt_texts"]] for row in rows if len(row["tgt_texts"]) == _PARAPHRASES]
    torch.manual_seed(0)
    network, tokenizer = load_model(paraphraser, "AutoModelForSeq2SeqLM")
    texts = [text for group in episodes.whole_set(dataset).values() for text in group]
    chosen = [texts[index] for index in np.random.default_rng(0).permutation(len(texts))[: max(count, _UNLABELLED)]]
    groups = []
    for start in range(0, len(chosen), 16):
        batch = chosen[start : start + 16]
        given = tokenizer([f"Paraphrase this sentence: {text}" for text in batch], padding=True, return_tensors="pt")
        made = network.to(best_device()).generate(
            **given.to(best_device()), do_sample=True, top_k=20, num_return_sequences=_PARAPHRASES, max_new_tokens=32
        )
        lines = tokenizer.batch_decode(made, skip_special_tokens=True)
        groups += [[text, *lines[at * _PARAPHRASES : (at + 1) * _PARAPHRASES]] for at, text in enumerate(batch)]
    return groups


def _adam(network: Any) -> Any:
    """The paper's rate is for RoBERTa-base. A narrower encoder takes one larger in proportion."""
    width = next(parameter for parameter in network.parameters() if parameter.ndim == 2).shape[1]
    return torch.optim.Adam(network.parameters(), _RATE * max(1, _BASE_WIDTH / width), fused=True)


def _step(optimizer: Any, loss: Any) -> None:
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
