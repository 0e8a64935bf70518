"""The speed of HD encoding, beside the same encoding in plain NumPy."""

import re
import timeit
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from bitintent.benchmarks.datasets import load_dataset
from bitintent.benchmarks.reproducing import Request, Table
from bitintent.text.ngrams.encoder import NgramEncoder
from bitintent.text.ngrams.vectorizer import HDVectorizer

_FORMS = ("float", "signs", "packed")


class NumpyEncoder:
    """For ASCII text. It has int8 items, rotated beforehand, and takes all of a text's trigrams at once."""

    def __init__(self, encoder: NgramEncoder) -> None:
        bits = np.unpackbits(encoder.items().array()[:, None], axis=1, bitorder="little").reshape(-1, encoder.dim)
        self._items = [np.roll(1 - 2 * bits.astype(np.int8), turn, axis=1) for turn in range(3)]

    def encode(self, texts: Sequence[str], form: str) -> np.ndarray:
        sums = np.stack([self.bundle(text) for text in texts])
        if form == "float":
            floats = sums.astype(np.float32)
            return floats * (sums.shape[1] ** 0.5 / np.maximum(np.linalg.norm(floats, axis=1, keepdims=True), 1))
        return np.packbits(sums < 0, axis=1, bitorder="little") if form == "packed" else 1 - 2 * (sums < 0).astype("f4")

    def bundle(self, text: str) -> np.ndarray:
        wrapped = "\0".join(["", *re.findall("[a-z0-9]+", text.lower()), ""])
        symbols = np.frombuffer(wrapped.encode(), np.uint8) % len(self._items[0])
        middles = np.flatnonzero(symbols)
        left, middle, right = (items[symbols[middles + turn - 1]] for turn, items in enumerate(self._items))
        return (left * middle * right).sum(axis=0, dtype=np.int16)


def make_table(request: Request) -> Table:
    texts = [example.text for example in load_dataset("banking77", "test", request.data)]
    rows = []
    for dim in [request.dim] if request.dim else [512, 4096, 16384]:
        for form in _FORMS:
            vectorizer = HDVectorizer(dim, form=form).fit(texts)
            ours = _microseconds(partial(vectorizer.transform, texts)) / len(texts)
            plain = _microseconds(partial(NumpyEncoder(vectorizer.encoder_).encode, texts, form)) / len(texts)
            rows.append([form, str(dim), f"{ours:.2f}", f"{plain:.1f}", f"{plain / ours:.0f}"])
    title = f"Microseconds a sentence on one core, over Banking77's {len(texts)} test sentences. The best of five runs."
    return Table(title, ["form", "d", "HDVectorizer", "NumPy", "times faster"], rows)


def _microseconds(job: Callable[[], object]) -> float:
    return 1e6 * min(timeit.repeat(job, number=1, repeat=5))
