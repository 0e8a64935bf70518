"""Trains a slot tagger on the spans of a data set. It needs only NumPy, and the same data gives the same bytes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from bitintent.core.errors import BitintentError
from bitintent.core.modelfile import Tensor, pack
from bitintent.core.predictor import is_intent_name
from bitintent.data.dataset import Dataset
from bitintent.models.tagger.spec import (
    BONUS_STEP,
    CLASSES,
    HALF_MORE,
    MAX_INTENT_SLOTS,
    MAX_SLOTS,
    NUMBER_CLASS,
    OUTSIDE,
    POINT,
    TRIGRAM_ROWS,
    UNIT,
    UNIT_CLASS,
    WIDTH,
)
from bitintent.models.tagger.tagger import IntentSlots, Tagger, Use
from bitintent.text.fold.building import build_fold_table
from bitintent.text.words import Word, WordFinder
from bitintent.training.tagger.context_file import load_context
from bitintent.training.tagger.examples import KnownValues, Tagged, tag_row
from bitintent.training.tagger.fitting import Lesson, Settings, TaskNetwork
from bitintent.training.tagger.network import Corpus, Network
from bitintent.training.tagger.number_words import Meaning, guess_languages, number_words
from bitintent.training.tagger.packing import pack_network
from bitintent.training.tagger.slot_types import choose_stand_in, describe_slots
from bitintent.training.tagger.variants import number_variants

DEFAULT_SIZE = 500_000
_SMALL_SIZE, _TINY_SIZE = 160_000, 80_000  # below these, words are worth more than trigrams
_WORD_BYTES = 4 + WIDTH // 8
_LEAST_WORDS = 200
_FOREIGN_WORDS = 2000  # of the context network's English ones, that a task in another language keeps
_NEW_SPREAD = 0.05  # of the floats behind a new word's bits
_OPENING_SHARE = 0.3  # of a word's appearances that must open an example, for it to open a command


def has_slots(dataset: Dataset) -> bool:
    return any(row.spans for row in dataset.rows)


def size_of(tagger: Tagger) -> int:
    """The bytes that it adds to a model's file, or a few more."""
    return len(pack(*tagger.parts()))


def train_tagger(
    dataset: Dataset,
    max_bytes: int,
    *,
    size: int = DEFAULT_SIZE,
    seed: int = 0,
    progress: bool = False,
    settings: Settings = Settings(),  # noqa: B008 - immutable
) -> Tagger | None:
    """A tagger that keeps as many words as fit in `size` bytes, or None if no span of the data marks a word."""
    rows = sorted(dataset.rows, key=lambda row: (row.text, row.label, [span[:3] for span in row.spans]))
    listed_texts = [said for values in dataset.values.values() for pair in values.items() for said in pair]
    fold = build_fold_table([row.text for row in rows] + listed_texts, max_bytes, compact=size < _SMALL_SIZE)
    find = WordFinder(fold)
    names = sorted({span.name for row in rows for span in row.spans})
    _check_names(names)
    numbering = {name: slot for slot, name in enumerate(names)}
    everything = [tag_row(row, numbering, find) for row in rows]
    said = _said_by_intent(everything)
    if not said:
        return None

    languages = guess_languages([sentence.words for sentence in everything], find)
    numbers = number_words(languages, find)
    texts = {name: [text for own in said.values() for text in own.get(slot, ())] for slot, name in enumerate(names)}
    slots = describe_slots(texts, dataset, fold, numbers, languages)
    variants = [tag_row(row, numbering, find) for row in number_variants(rows, slots, languages[0], seed)]
    sentences = [sentence for sentence in everything + variants if _is_learnable(sentence, said)]
    known = KnownValues(sentences, [(slot, find(text)) for slot, about in enumerate(slots) for text in about.values])
    entries = np.array(known.entries(), np.int32).reshape(-1, 3)
    tables: dict[str, np.ndarray] = {
        "phrase_keys": entries[:, 0],
        "phrase_bonuses": entries[:, 1:].astype(np.uint8),
        "number_keys": np.array(list(numbers), np.int32),
        "number_meanings": np.array(list(numbers.values()), np.int32),
        "opener_keys": np.array(_openers(everything), np.int32),
    }

    trigram_rows = TRIGRAM_ROWS if size >= _SMALL_SIZE else TRIGRAM_ROWS // (4 if size >= _TINY_SIZE else 16)

    def finish(tuned: TaskNetwork) -> Tagger:
        tensors = {name: Tensor.of(array) for name, array in (pack_network(tuned, trigram_rows) | tables).items()}
        return Tagger(fold, tensors, slots, _intent_slots(said, tuned), languages, known.longest)

    context = load_context()
    context.rows[:trigram_rows] = context.rows[:TRIGRAM_ROWS].reshape(-1, trigram_rows, WIDTH).mean(axis=0)
    lesson = _lesson(sentences, said, len(names), numbers, known)
    empty = Network(context.keys[:0], context.rows[:TRIGRAM_ROWS], context.layers)
    room = (size - size_of(finish(TaskNetwork(empty, lesson, settings, seed))) - 200) // _WORD_BYTES
    network = _with_task_words(context, sentences, "en" in languages, max(room, _LEAST_WORDS), seed)
    corpus = lesson.corpus.with_rows([sentence.words for sentence in sentences], network.keys, trigram_rows)
    tuned = TaskNetwork(network, replace(lesson, corpus=corpus), settings, seed)
    with threadpool_limits(1):  # the sums of several threads would depend on their number
        tuned.fit(progress)
    return finish(tuned)


def _check_names(names: Sequence[str]) -> None:
    if len(names) > MAX_SLOTS:
        raise BitintentError(f"the data has {len(names)} slots, and the limit is {MAX_SLOTS}")
    for name in names:
        if not is_intent_name(name):
            raise BitintentError(f"the slot name {name[:40]!r} is empty, or holds a line break or a control character")


def _said_by_intent(sentences: Sequence[Tagged]) -> dict[str, dict[int, list[str]]]:
    """For each intent with slots, and each of those, the text of every span."""
    said: defaultdict[str, defaultdict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for sentence in sentences:
        for mark in sentence.marks:
            said[sentence.intent][mark.slot].append(mark.said)
    for intent, slots in said.items():
        if len(slots) > MAX_INTENT_SLOTS:
            raise BitintentError(f"the intent {intent!r} has {len(slots)} slots, and the limit is {MAX_INTENT_SLOTS}")
    return {intent: dict(sorted(said[intent].items())) for intent in sorted(said)}


def _is_learnable(sentence: Tagged, said: dict[str, dict[int, list[str]]]) -> bool:
    """Whether a sentence has words, and an intent that has slots, among which are all of the sentence's."""
    slots = said.get(sentence.intent)
    return bool(sentence.words and slots and all(mark.slot in slots for mark in sentence.marks))


def _openers(sentences: Sequence[Tagged]) -> list[int]:
    """The words that often open an example, outside any slot."""
    everywhere = Counter(word.hash for sentence in sentences for word in sentence.words)
    opening = Counter(each.words[0].hash for each in sentences if each.words and each.tags()[0] == OUTSIDE)
    return sorted(key for key, count in opening.items() if count >= _OPENING_SHARE * everywhere[key])


def _word_class(word: Word, data: bytes, numbers: dict[int, Meaning]) -> int:
    """As the kernel's `_word_class`."""
    role = numbers[word.hash][0] if word.hash in numbers else UNIT + 1
    if data[word.start : word.start + 1].isdigit() or role <= HALF_MORE:
        return NUMBER_CLASS
    return UNIT_CLASS if role == UNIT else -1


def _lesson(
    sentences: Sequence[Tagged],
    said: dict[str, dict[int, list[str]]],
    slot_count: int,
    numbers: dict[int, Meaning],
    known: KnownValues,
) -> Lesson:
    """Its words have no rows of their own yet."""
    allowed = np.zeros((len(said), 1 + 2 * slot_count), bool)
    allowed[:, OUTSIDE] = True
    for index, slots in enumerate(said.values()):
        allowed[index, [tag for slot in slots for tag in (1 + 2 * slot, 2 + 2 * slot)]] = True
    intent_numbers = {intent: index for index, intent in enumerate(said)}
    scale = np.array([1, 1, BONUS_STEP])
    return Lesson(
        Corpus.of([sentence.words for sentence in sentences], np.empty(0)),
        np.array([intent_numbers[sentence.intent] for sentence in sentences], np.int32),
        allowed,
        np.array([tag for sentence in sentences for tag in sentence.tags()]),
        np.array([_word_class(word, sentence.data, numbers) for sentence in sentences for word in sentence.words]),
        [np.array(list(known.bonuses(*pair)), int).reshape(-1, 3) * scale for pair in enumerate(sentences)],
    )


def _with_task_words(context: Network, sentences: Sequence[Tagged], is_english: bool, room: int, seed: int) -> Network:
    """The network with rows for at most `room` words: its own commonest, and those that the task has often."""
    counts = Counter(word.hash for sentence in sentences for word in sentence.words)
    ranks = {key: rank for rank, key in enumerate(context.keys.tolist())}
    # By Zipf's law, a word's rank gives about how often it would come in as many words as the task has.
    worth = {
        key: 0.1 * counts.total() / (rank + 100) for key, rank in ranks.items() if is_english or rank < _FOREIGN_WORDS
    }
    for key, count in counts.items():
        if count > 1 or key in worth:  # a row that is learned from one example only misleads
            worth[key] = worth.get(key, 0) + count
    keys = sorted(worth, key=lambda key: (-worth[key], key))[:room]
    sources = np.array([ranks.get(key, -1) for key in keys], int)
    rows = context.rows[TRIGRAM_ROWS + sources]
    is_new = sources < 0
    rows[is_new] = np.random.default_rng(seed).uniform(-_NEW_SPREAD, _NEW_SPREAD, (is_new.sum(), WIDTH))
    return Network(np.array(keys, np.int32), np.concatenate([context.rows[:TRIGRAM_ROWS], rows]), context.layers)


def _intent_slots(said: dict[str, dict[int, list[str]]], tuned: TaskNetwork) -> dict[str, IntentSlots]:
    intents = {}
    for index, (intent, slots) in enumerate(said.items()):
        biases = np.rint(POINT * tuned.biases.value[index]).astype(int).tolist()
        uses = (
            Use(slot, biases[1 + 2 * slot], biases[2 + 2 * slot], choose_stand_in(own)) for slot, own in slots.items()
        )
        intents[intent] = IntentSlots(1 + CLASSES + index, tuple(uses))
    return intents
