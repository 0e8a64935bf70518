"""The encoders of Ma et al. 2022 by name, each with its pooling and distance, and ours beside them."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bitintent.benchmarks.papers.episodes import Embed
from bitintent.core.errors import BitintentError
from bitintent.core.hub import fetch
from bitintent.models.scoring import unit
from bitintent.text.fold.building import build_fold_table
from bitintent.training.base.table import Table
from bitintent.training.encoder.finding import find_encoder
from bitintent.training.features import hash_features
from bitintent.training.options import TEACHER

BASE = "base-table"


class Known(NamedTuple):
    model: str
    pooling: str | None = None  # given, it runs in PyTorch
    cosine: bool = False
    stand_in: str | None = None  # another's name, for where this cannot be had


ENCODERS = {
    "sbert-paraphrase": Known(
        "sentence-transformers/paraphrase-distilroberta-base-v2", "mean", stand_in="paraphrase-minilm"
    ),
    "sbert-nli": Known("sentence-transformers/nli-roberta-base-v2", "mean", stand_in="paraphrase-minilm"),
    "simcse-nli": Known("princeton-nlp/sup-simcse-roberta-base", "first", stand_in="minilm"),
    "declutr": Known("johngiorgi/declutr-base", "mean", stand_in="minilm"),
    # Wieting's model is not on Hugging Face. `distill --student average` makes one of its kind.
    "sp-paraphrase": Known("sp-paraphrase.onnx", cosine=True, stand_in=BASE),
    "paraphrase-minilm": Known("sentence-transformers/paraphrase-MiniLM-L3-v2", "mean"),
    "minilm": Known(TEACHER),
    BASE: Known(BASE, cosine=True),
    f"{BASE}-2bit": Known(BASE, cosine=True),
}


def resolve(name: str) -> str:
    """`name`, or its stand-in's if it cannot be had."""
    known = ENCODERS.get(name)
    if not known or not known.stand_in:
        return name
    try:
        if known.pooling:
            fetch(known.model, "config.json", cure="")
        else:
            find_encoder(known.model, "")
    except BitintentError:
        return known.stand_in
    return name


def file_or_name(name: str) -> str:
    """The file of an encoder that is one, so that kept results follow its changes. Otherwise `name`."""
    known = ENCODERS.get(name)
    return known.model if known and known.model.endswith(".onnx") else name


def open_known(name: str, pooling: str | None = None) -> tuple[Embed, bool]:
    """How to embed with one of ENCODERS, or with any other encoder, and whether its distance is the cosine.

    With `pooling`, `name` is a model to run in PyTorch.
    """
    known = Known(name, pooling) if pooling else ENCODERS.get(name, Known(name, cosine=True))
    if known.model == BASE:
        return partial(_embed_with_base, one_bit=name == BASE), known.cosine
    if known.pooling:
        from bitintent.training.encoder.pretrained import Pretrained, best_device

        return Pretrained.load(known.model, known.pooling).to(best_device()).embed, known.cosine
    encoder = find_encoder(known.model, "name another encoder")
    return lambda texts: unit(encoder.embed(texts, in_batches=True)), known.cosine


def _embed_with_base(texts: Sequence[str], one_bit: bool) -> np.ndarray:
    """With a sign for each value and a weight for each row, or with the two bits a value that its file has."""
    table = Table.load()
    rows = np.sign(table.rows) * np.abs(table.rows).mean(axis=1, keepdims=True) if one_bit else table.rows
    return unit(hash_features(texts, build_fold_table(texts, 512)).among(table.keys).sums(rows))
