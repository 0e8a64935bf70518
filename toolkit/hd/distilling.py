"""Makes a base table: rows whose sum points where a sentence encoder puts the sentence."""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from bitintent.encoders.finding import find_encoder
from bitintent.errors import BitintentError
from bitintent.examples import Sentences, read_sentences
from bitintent.files import StrPath, check_output, write_file
from bitintent.fold.building import build_fold_table
from bitintent.hd.features import Bags, hash_features
from bitintent.hd.space import rotation
from bitintent.hd.table import BASE_DIM, Table
from bitintent.options import TEACHER
from bitintent.progress import bar
from bitintent.scoring import unit

_PER_CORPUS = 45_000  # lines, so that no large corpus drowns the others
_MAX_BYTES = 512
_BATCH = 512
_EPOCHS = (2, 5)  # with every candidate feature, and with the chosen ones


def build_base(
    corpora: Iterable[Sentences],
    output: StrPath,
    *,
    teacher: StrPath = TEACHER,
    exclude: Iterable[Sentences] = (),
    features: int = 64_000,
    seed: int = 0,
    progress: bool = False,
) -> int:
    """Write a table for `train --base`, and give its size. Sentences in `exclude`, such as tests, are left out."""
    corpora, exclude = list(corpora), list(exclude)
    check_output(output, *corpora, *exclude)
    lines, encoder = _sample(corpora, seed), find_encoder(teacher, "name another --teacher")
    counts = Counter(word for line in lines for word in line.lower().split() if word.isalpha())
    words = sorted({*encoder.words(), *(word for word, count in counts.items() if count > 1)})
    barred = {_letters(text) for sentences in exclude for text in read_sentences(sentences)}
    lines, words = ([text for text in texts if _letters(text) not in barred] for texts in (lines, words))
    if len(lines) < BASE_DIM:
        raise BitintentError(f"a base table needs at least {BASE_DIM} sentences, and the corpus has {len(lines)}")
    texts = lines + words
    hashes, targets = (
        hash_features(texts, build_fold_table(texts, _MAX_BYTES)),
        _reduce(unit(encoder.embed(texts, progress, in_batches=True)), seed),
    )

    keys, totals = np.unique(hashes.values, return_counts=True)
    kept = (totals >= 5) | np.isin(keys, hashes.values[hashes.starts[len(lines)] :])
    table = Table(keys[kept], np.empty(0), totals[kept] / len(texts))
    table = _learn(table, hashes, targets, _EPOCHS[0], seed, progress)
    best = np.sort(np.argsort(-table.worth(), kind="stable")[:features])
    table = _learn(
        Table(table.keys[best], np.empty(0), table.frequencies[best]), hashes, targets, _EPOCHS[1], seed, progress
    )
    data = table.to_bytes({"sentences": len(lines), "words": len(words)})
    write_file(output, data)
    return len(data)


def _sample(corpora: list[Sentences], seed: int) -> list[str]:
    rng, parts = random.Random(seed), [sorted(set(read_sentences(corpus))) for corpus in corpora]
    most = max(_PER_CORPUS, 10 * _PER_CORPUS // max(len(parts), 1))
    return [line for part in parts for line in rng.sample(part, min(len(part), most))]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _reduce(vectors: np.ndarray, seed: int) -> np.ndarray:
    """The principal components, turned at random."""
    vectors -= vectors.mean(axis=0)
    components = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :BASE_DIM]
    return unit(vectors @ (components @ rotation(BASE_DIM, seed)[: components.shape[1]]).astype(np.float32))


def _learn(table: Table, hashes: Bags, targets: np.ndarray, epochs: int, seed: int, progress: bool) -> Table:
    from bitintent.hd.network import Lesson, Network, Schedule

    bags, steps = hashes.among(table.keys), epochs * -(-len(hashes) // _BATCH)
    start = 0.001 * np.random.default_rng(seed).standard_normal((len(table.keys), BASE_DIM), np.float32)
    network = Network(
        start, None, Schedule(steps, _BATCH, row_rate=0.2, dropout=0.0, imitation=1.0, damping=0.003), seed
    )
    with bar("base table", steps, progress) as shown:
        network.fit(Lesson(bags, targets), range(steps), shown.update)
    rows = network.rows.numpy()
    lengths = np.linalg.norm(bags.subset(np.arange(0, len(bags), 50)).sums(rows), axis=1)
    return replace(table, rows=rows / lengths.mean())
