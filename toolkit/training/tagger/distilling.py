"""Distils the context network: it learns to give each word of a sentence the state that a transformer gives it."""

from collections.abc import Iterable, Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath, check_output, write_file
from bitintent.core.progress import bar
from bitintent.data.examples import Sentences
from bitintent.models.tagger.spec import WIDTH
from bitintent.text.fold.building import build_fold_table
from bitintent.text.words import WordFinder
from bitintent.training.corpus import draw
from bitintent.training.options import TEACHER
from bitintent.training.tagger.context_file import context_bytes
from bitintent.training.tagger.lessons import Lessons, prepare_lessons
from bitintent.training.tagger.loops import Parameter
from bitintent.training.tagger.network import Batch, Corpus, Network, Rates
from bitintent.training.tagger.teacher import WordTeacher

_MAX_BYTES = 512
_TEACHER_LAYERS = 3
_BATCH = 48
_RATES = Rates(words=0.15, trigrams=0.3, weights=0.006, gains=0.003)
_HIDDEN_COMMON, _HIDDEN_RARE = 0.02, 0.2  # the chances that a word is read without its own row
_COMMON_WORDS = 1000


def build_context(
    corpora: Iterable[Sentences],
    output: StrPath,
    *,
    teacher: StrPath = TEACHER,
    sentences: int = 150_000,
    words: int = 24_000,
    epochs: int = 12,
    seed: int = 0,
    progress: bool = False,
) -> float:
    """Write a context network, after each epoch anew, and give its last mean cosine with the teacher.

    `sentences` caps how many are drawn, evenly from the corpora, and `words` how many get a row of their own.
    """
    corpora = list(corpora)
    check_output(output, *corpora)
    lines = draw(corpora, sentences, seed)
    if len(lines) < WIDTH:
        raise BitintentError(f"a context network needs at least {WIDTH} sentences, and the corpus has {len(lines)}")
    find = WordFinder(build_fold_table(lines, _MAX_BYTES))
    lessons = prepare_lessons(lines, WordTeacher(teacher, _TEACHER_LAYERS), find, words, WIDTH, seed, progress)
    with threadpool_limits(1):
        for network, cosine in distil(lessons, find, epochs, seed, progress):
            write_file(output, context_bytes(network, {"sentences": len(lines), "cosine": round(cosine, 3)}))
    return cosine


def distil(
    lessons: Lessons, find: WordFinder, epochs: int, seed: int, progress: bool
) -> Iterator[tuple[Network, float]]:
    """After each epoch, the network and the mean cosine of its states with their targets."""
    random = np.random.default_rng(seed)
    keys = np.array([find(word)[0].hash for word in lessons.vocabulary], np.int32)
    alone = lessons.alone.astype(np.float32)
    alone -= alone.mean(axis=0)
    network = Network.untrained(keys, 0.3 * alone / alone.std(), random)
    corpus = Corpus.of(list(map(find, lessons.texts)), keys)
    head = Parameter(np.eye(WIDTH))
    steps = -(-len(lessons.texts) // _BATCH)
    with bar("context network", epochs * steps, progress) as shown:
        for epoch in range(epochs):
            cosines = []
            for step, sentences in enumerate(np.array_split(random.permutation(len(lessons.texts)), steps)):
                batch = Batch(corpus, sentences)
                is_common = batch.rows < len(network.rows) - len(keys) + _COMMON_WORDS
                batch.hide_words(np.where(is_common, _HIDDEN_COMMON, _HIDDEN_RARE), random)
                left = 1 - (epoch + step / steps) / epochs
                cosines.append(_imitate(network, head, batch, lessons.targets[batch.words].astype(np.float32), left))
                shown.update()
            yield network, float(np.mean(cosines))


def _imitate(network: Network, head: Parameter, batch: Batch, targets: np.ndarray, left: float) -> float:
    """One step up the mean cosine, which it gives. `left` is the share of training that remains."""
    states = network.embed(batch)
    for block in network.blocks:
        states = block.forward(states, batch)
    outputs = states @ head.value
    lengths = np.sqrt(np.einsum("ij,ij->i", outputs, outputs))[:, None]
    cosines = np.einsum("ij,ij->i", outputs, targets)[:, None] / lengths
    gradient = (outputs * (cosines / lengths) - targets) / lengths
    rates = _RATES.times(left)
    of_states = gradient @ head.value.T
    head.step(states.T @ gradient, 0.3 * rates.gains)
    network.learn_rows(network.learn_blocks(of_states, batch, rates), batch, _RATES.times(left**0.5))
    return float(cosines.mean())
