"""Adds values and intents to a tagger that exists. Its network stays as it is."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from statistics import fmean

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.modelfile import Tensor
from bitintent.core.predictor import to_utf8
from bitintent.data.dataset import Dataset
from bitintent.models.tagger.spec import MAX_INTENT_SLOTS, MAX_PHRASE
from bitintent.models.tagger.tagger import IntentSlots, Tagger, Use
from bitintent.text.fold.building import build_fold_table
from bitintent.text.words import WordFinder, hash_phrase
from bitintent.training.tagger.examples import LISTED_BONUS
from bitintent.training.tagger.slot_types import choose_stand_in, with_canonical_forms
from bitintent.training.tagger.trainer import has_slots, train_tagger

_ADDED_BONUS = 2 * LISTED_BONUS  # the network has not learned to expect these values


def add_values(tagger: Tagger | None, name: str, values: Mapping[str, str] | Iterable[str]) -> Tagger:
    """A tagger whose slot `name` lists `values` too. A mapping gives the canonical value of each way to say one."""
    if tagger is None:
        raise BitintentError("the model has no slots: mark some in its examples, as in [hall](room), and train it")
    if name not in tagger.slot_names:
        raise BitintentError(f"there is no slot {name!r}: choose {' or '.join(tagger.slot_names)}")
    if isinstance(values, str):
        raise TypeError("expected a list of values, not one value")
    given = dict(values) if isinstance(values, Mapping) else {value: value for value in values}
    if not all(isinstance(text, str) for pair in given.items() for text in pair):
        raise TypeError("values must be str")
    given = {to_utf8(said).decode(): to_utf8(value).decode() for said, value in given.items()}
    find = WordFinder(build_fold_table(given, tagger.fold.max_bytes, start=tagger.fold))
    for said in given:
        if not 0 < len(find(said)) <= MAX_PHRASE or len(said.encode()) >= tagger.fold.max_bytes:
            raise BitintentError(f"a value must have from 1 to {MAX_PHRASE} words, which {said[:60]!r} has not")
    return _with_values(tagger, tagger.slot_names.index(name), given, ())


def _with_values(tagger: Tagger, slot: int, listed: dict[str, str], seen: Iterable[str]) -> Tagger:
    """The `seen` values are favoured as the listed ones are, but are given as their text."""
    old = tagger.slots[slot]
    # The kernel takes the first spelling that matches, so the new ones go first, but for their canonical forms.
    values = listed | {said: value for said, value in old.values.items() if said not in listed}
    values |= {said: value for said, value in with_canonical_forms(listed).items() if said not in values}
    texts = [*with_canonical_forms(listed), *seen]
    fold = build_fold_table(texts, tagger.fold.max_bytes, start=tagger.fold)
    phrases = [words for words in map(WordFinder(fold), texts) if 0 < len(words) <= MAX_PHRASE]

    stored = zip(tagger.ints("phrase_keys"), tagger.tensors["phrase_bonuses"].array().tolist(), strict=True)
    bonuses = {(key, its_slot): bonus for key, (its_slot, bonus) in stored}
    bonuses |= {(hash_phrase(words), slot): _ADDED_BONUS for words in phrases}
    entries = np.array([(*entry, bonuses[entry]) for entry in sorted(bonuses)], np.int32).reshape(-1, 3)
    tables = {"phrase_keys": Tensor.of(entries[:, 0]), "phrase_bonuses": Tensor.of(entries[:, 1:].astype(np.uint8))}
    return replace(
        tagger,
        fold=fold,
        tensors=tagger.tensors | tables,
        slots=(*tagger.slots[:slot], old._replace(values=values), *tagger.slots[slot + 1 :]),
        longest_phrase=max([tagger.longest_phrase, *map(len, phrases)]),
    )


def teach_tagger(tagger: Tagger | None, lesson: Dataset, max_bytes: int) -> Tagger | None:
    """The tagger of a model that has learned `lesson`, whose intents gain the slots that it marks."""
    if not has_slots(lesson):
        return tagger
    if tagger is None:
        return train_tagger(lesson, max_bytes)
    said: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in lesson.rows:
        for span in row.spans:
            said[span.name][row.label].append(row.text[span.start : span.end])
    if unknown := sorted(said.keys() - set(tagger.slot_names)):
        warnings.warn(f"a lesson cannot add a slot: train the model again to learn {', '.join(unknown)}", stacklevel=2)
    for slot, name in enumerate(tagger.slot_names):
        for intent, texts in sorted(said[name].items()):
            tagger = _with_use(tagger, intent, slot, texts)
        if said[name]:
            is_text = tagger.slots[slot].kind == "text"
            seen = [text for texts in said[name].values() for text in texts] if is_text else []
            tagger = _with_values(tagger, slot, lesson.values.get(name, {}), seen)
    return tagger


def _with_use(tagger: Tagger, intent: str, slot: int, texts: list[str]) -> Tagger:
    """A tagger in which `intent` has `slot`, with the mean of the biases that other intents have for it."""
    own = tagger.intents.get(intent, IntentSlots(0, ()))
    if any(use.slot == slot for use in own.uses):
        return tagger
    if len(own.uses) >= MAX_INTENT_SLOTS:
        raise BitintentError(f"the intent {intent!r} would have more than the limit of {MAX_INTENT_SLOTS} slots")
    others = [use for slots in tagger.intents.values() for use in slots.uses if use.slot == slot] or [Use(0, 0, 0, "")]
    opening = round(fmean(use.opening for use in others))
    continuing = round(fmean(use.continuing for use in others))
    uses = sorted([*own.uses, Use(slot, opening, continuing, choose_stand_in(texts))])
    return replace(tagger, intents=tagger.intents | {intent: own._replace(uses=tuple(uses))})
