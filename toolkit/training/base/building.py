"""Makes a base table: rows whose sum points where a sentence encoder puts the sentence."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath, check_output, write_file
from bitintent.core.progress import bar
from bitintent.data.examples import Sentences, read_sentences
from bitintent.models.scoring import unit
from bitintent.text.fold.building import build_fold_table
from bitintent.training.base.table import BASE_DIM, Table
from bitintent.training.corpus import draw, known_words, make_up
from bitintent.training.encoder.finding import find_encoder
from bitintent.training.features import Bags, hash_features
from bitintent.training.network import Network, Samples, Schedule
from bitintent.training.options import TEACHER
from bitintent.training.projection import rotation

_MAX_BYTES = 512
_BATCH = 512
_EPOCHS = (1, 4)  # with every candidate feature, and with the chosen ones


def build_base(
    corpora: Iterable[Sentences],
    output: StrPath,
    *,
    teacher: StrPath = TEACHER,
    exclude: Iterable[Sentences] = (),
    sentences: int = 300_000,
    features: int = 64_000,
    seed: int = 0,
    progress: bool = False,
) -> int:
    """Write a table for `train --base`, and give its size. Sentences in `exclude`, such as tests, are left out.

    `sentences` caps how many are drawn, evenly from the corpora. As many again are made up from those.
    """
    corpora, exclude = list(corpora), list(exclude)
    check_output(output, *corpora, *exclude)
    barred = {_letters(text) for part in exclude for text in read_sentences(part)}

    def allowed(texts: list[str]) -> list[str]:
        return [text for text in texts if _letters(text) not in barred]

    lines = allowed(draw(corpora, sentences, seed))
    if len(lines) < BASE_DIM:
        raise BitintentError(f"a base table needs at least {BASE_DIM} sentences, and the corpus has {len(lines)}")
    encoder = find_encoder(teacher, "name another --teacher", quick=True)
    words = allowed(known_words(lines, encoder.vocabulary()))
    embed = partial(encoder.embed, in_batches=True)
    word_vectors = unit(embed(words, progress))
    phrases = lines + allowed(make_up(lines, words, word_vectors, len(lines), seed))
    texts = phrases + words
    hashes = hash_features(texts, build_fold_table(texts, _MAX_BYTES))
    targets = _reduce(np.concatenate([unit(embed(phrases, progress)), word_vectors]), seed)

    keys, totals = np.unique(hashes.values, return_counts=True)
    kept = (totals >= 5) | np.isin(keys, hashes.values[hashes.starts[len(phrases)] :])
    keys = keys[kept]
    frequencies = totals[kept] / len(texts)
    rows = _learn(hashes.among(keys), len(keys), targets, _EPOCHS[0], seed, progress)
    worth = frequencies * np.einsum("ij,ij->i", rows, rows)  # what a feature adds to an average sentence
    best = np.sort(np.argsort(-worth, kind="stable")[:features])
    rows = _learn(hashes.among(keys[best]), len(best), targets, _EPOCHS[1], seed, progress)
    data = Table.of(keys[best], rows, frequencies[best]).to_bytes({"sentences": len(lines), "words": len(words)})
    write_file(output, data)
    return len(data)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _reduce(vectors: np.ndarray, seed: int) -> np.ndarray:
    """The principal components, turned at random."""
    vectors -= vectors.mean(axis=0)
    components = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :BASE_DIM]
    return unit(vectors @ (components @ rotation(BASE_DIM, seed)[: components.shape[1]]).astype(np.float32))


def _learn(bags: Bags, features: int, targets: np.ndarray, epochs: int, seed: int, progress: bool) -> np.ndarray:
    """A row for each of `features`, such that a bag's sum points at its target and has a length of about 1."""
    steps = epochs * -(-len(bags) // _BATCH)
    rows = 0.001 * np.random.default_rng(seed).standard_normal((features, BASE_DIM), np.float32)
    schedule = Schedule(steps, _BATCH, row_rate=0.2, dropout=0.0, damping=0.003, decay=0.007)
    with bar("base table", steps, progress) as shown:
        Network(rows, None, schedule, seed).fit(Samples(bags, targets), range(steps), shown.update)
    lengths = np.linalg.norm(bags.subset(np.arange(0, len(bags), 50)).sums(rows), axis=1)
    return rows / lengths.mean()
