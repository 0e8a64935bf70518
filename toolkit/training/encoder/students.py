"""The two kinds of student: a teacher cut down to a few layers and words, and averaged SentencePiece embeddings."""

import copy
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from bitintent.core.errors import BitintentError
from bitintent.models.encoder.runtime import MAX_TOKENS
from bitintent.text.ngrams.tokenizers import learn_sentencepiece
from bitintent.training.encoder.pretrained import Pretrained, torch


class _Renumbered(torch.nn.Module):
    """An embedding with rows for some ids only. The others share the first, though the tokenizer never gives them."""

    def __init__(self, embedding: Any, kept: list[int]) -> None:
        super().__init__()
        self.rows = torch.nn.Embedding.from_pretrained(embedding.weight[kept].detach().clone(), freeze=False)
        places = torch.zeros(kept[-1] + 1, dtype=torch.int32)
        places[kept] = torch.arange(len(kept), dtype=torch.int32)
        self.register_buffer("places", places)

    def forward(self, ids: Any) -> Any:
        return self.rows(self.places[ids])


class Averaged(Pretrained):
    """An encoder whose network is one embedding table."""

    def states(self, ids: Any, mask: Any) -> Any:
        return self.network(ids)


def cut_down(teacher: Pretrained, texts: Sequence[str], layers: int, vocabulary: int) -> Pretrained:
    """A copy of `teacher` with `layers` of its layers, evenly spaced, and its commonest tokens in `texts`."""
    network = copy.deepcopy(teacher.network).cpu()
    stacks = [module for module in network.modules() if isinstance(module, torch.nn.ModuleList)]
    if len(stacks) != 1 or layers > len(stacks[0]):
        raise BitintentError(
            f"the teacher is not one stack of at least {layers} layers: choose another, or --student average"
        )
    chosen = [stacks[0][index] for index in np.linspace(0, len(stacks[0]) - 1, layers).round().astype(int)]
    del stacks[0][:]
    stacks[0].extend(chosen)
    network.config.num_hidden_layers = layers
    network.set_attn_implementation("eager")  # on a CPU, with sentences this short, it trains twice as fast
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    if (positions := getattr(network.embeddings, "position_embeddings", None)) is not None:
        positions.weight = torch.nn.Parameter(positions.weight[: MAX_TOKENS + 4].detach().clone())
    tokenizer, kept = _prune(teacher, texts, vocabulary)
    network.set_input_embeddings(_Renumbered(network.get_input_embeddings(), kept))
    return Pretrained(network, tokenizer, teacher.pipeline)


def averaged(teacher: Pretrained, texts: Sequence[str], vocabulary: int) -> Pretrained:
    """SP-paraphrase's shape (Wieting et al. 2019). Each piece starts as the teacher's vector for it."""
    import sentencepiece

    learned = sentencepiece.SentencePieceProcessor(
        model_proto=learn_sentencepiece([text.lower() for text in texts], vocabulary)
    )
    pieces = [(learned.id_to_piece(index), learned.get_score(index)) for index in range(len(learned))]
    tokenizer = Tokenizer(models.Unigram(pieces, unk_id=learned.unk_id()))
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase(), normalizers.Strip()])
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    start = torch.from_numpy(teacher.embed([piece.replace("▁", "") for piece, _ in pieces]))
    start = (start - start.mean(0)) / start.std()
    return Averaged(torch.nn.Embedding.from_pretrained(start, freeze=False), tokenizer)


def _prune(teacher: Pretrained, texts: Sequence[str], size: int) -> tuple[Any, list[int]]:
    """A tokenizer with the special tokens, the single letters and the commonest others, which all keep their ids."""
    spec = json.loads(teacher.tokenizer.to_str())
    model = spec["model"]
    ids = teacher.tokenizer.get_vocab()
    counts = Counter(token for row in teacher.tokenize(texts) for token in row)
    letters = [
        number
        for token, number in ids.items()
        if len(plain := token.removeprefix("##")) == 1 and (plain < "\u0250" or counts[number])
    ]
    ranked = sorted(ids.values(), key=lambda number: (-counts[number], number))
    needed = dict.fromkeys([*(token["id"] for token in spec["added_tokens"]), *letters])
    kept = set(list(needed | dict.fromkeys(ranked))[: max(size, len(needed))])
    if model["type"] == "Unigram":  # a piece's id is its place, so the dropped leave stubs that no text matches
        model["vocab"] = [
            entry if number in kept else [f"\0{number:x}", -99.0] for number, entry in enumerate(model["vocab"])
        ]
    else:
        for first, second in reversed(model.get("merges", [])):  # BPE reaches a token only through its parts
            if ids[first + second] in kept:
                kept |= {ids[first], ids[second]}
        if "merges" in model:
            model["merges"] = [pair for pair in model["merges"] if ids["".join(pair)] in kept]
        model["vocab"] = {token: number for token, number in model["vocab"].items() if number in kept}
    return Tokenizer.from_str(json.dumps(spec)), sorted(kept)
