"""Gives a model its verifier, when it is trained or taught."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from bitintent.core.modelfile import Tensor
from bitintent.models.hd.model import HdModel
from bitintent.models.head import Head
from bitintent.models.model import Model
from bitintent.models.verifier import codes
from bitintent.models.verifier.tables import Verifier, sentence_hash
from bitintent.training.task import OUTSIDE, Task
from bitintent.training.verifier.evidence import (
    Entries,
    Evidence,
    Intent,
    example_count,
    for_intent,
    warnings,
)
from bitintent.training.verifier.lexicon import Lexicon
from bitintent.training.verifier.packing import pack_entries, unpack_entries
from bitintent.training.verifier.room import Room, shared_network

_CROWDED = 1.5  # times its size, which a table would take if it were made anew
_SURE = 0.6  # the confidence under which one of the model's own examples gets a verdict
_RESEMBLED = 3  # the intents, the nearest first, for which a negative gets one


def with_head(model: Model, **changes: Any) -> Model:
    """A model like `model`, whose head has these `changes`."""
    return type(model)(model.encoder, replace(model.head, **changes), model.training)


def has_surplus(model: Model) -> bool:
    """Whether the model gives its verifier the cosine to an intent's centre. An encoder's is on another scale."""
    return isinstance(model, HdModel) and bool(model.head.centres)


class VerifierMaker:
    """Holds a task's words as `model` reads them. Any model that reads alike may then be given a verifier."""

    def __init__(self, task: Task, model: Model, room: Room, lexicon: Lexicon | None = None) -> None:
        self._task = task
        self._room = room
        words = model.words(task.texts)
        self._sentences = words.as_lists()
        self._labels = task.labels.tolist()
        self.lexicon = lexicon or Lexicon.fitting(model.words, words.hashes)

    def gather(self, model: Model, sentences: np.ndarray) -> tuple[Entries, np.ndarray]:
        """The entries and the intents' traits, from those of the task's `sentences` that `model` has learned."""
        evidence = Evidence(self._intents(sentences), self.lexicon)
        numbers = range(len(self._task.intents))
        entries: Entries = {}
        for number in numbers:
            entries |= evidence.relations(number)
        entries |= self._against_negatives(model, sentences, entries)
        entries |= evidence.classes(self._room.has_lexicon)
        return entries, np.stack(
            [evidence.traits(number, len(model.intents), has_surplus(model)) for number in numbers]
        )

    def make(self, model: Model, sentences: np.ndarray) -> Verifier:
        """The verifier of what `gather` finds."""
        entries, traits = self.gather(model, sentences)
        return Verifier(pack_entries(entries, self._room.for_entries), Tensor.of(traits), **shared_network())

    def extend(self, model: Model, earlier: Head) -> Verifier:
        """The verifier of `earlier`, for `model`, which has since been taught this task."""
        assert earlier.verifier
        everything = np.arange(len(self._labels))
        intents = self._intents(everything)
        evidence = Evidence(intents, self.lexicon)
        entries = unpack_entries(earlier.verifier.entries)
        traits = dict(zip(earlier.intents, earlier.verifier.traits.array(), strict=True))
        for number, intent in enumerate(intents):
            if intent.name not in traits or len(intent.examples) >= example_count(traits[intent.name]):
                traits[intent.name] = evidence.traits(number, len(model.intents), has_surplus(model))
                entries |= evidence.relations(number)
                continue
            # A few more examples cannot say how common a word is, only that it occurs.
            seen = for_intent(intent.name, {word: codes.SEEN for words in intent.examples for word in words})
            entries |= {
                key: code for key, code in seen.items() if not codes.SEEN <= entries.get(key, 0) < codes.SYNONYM
            }
        entries |= self._against_negatives(model, everything, entries)
        for key, code in evidence.classes(has_lexicon=False).items():
            entries[key] = min(code, entries.get(key, code))  # a wider spread has a lower code
        # The table grows only for a lesson that would crowd it, so that a small model stays small.
        size = len(earlier.verifier.entries.data)
        table = pack_entries(entries, max(size, self._room.for_entries))
        if len(table.data) < _CROWDED * size:
            table = pack_entries(entries, size, fills=True)
        return replace(
            earlier.verifier, entries=table, traits=Tensor.of(np.stack([traits[name] for name in model.intents]))
        )

    def give_verdicts(self, model: Model, corrects: bool = False) -> Verifier:
        """The model's verifier, which now accepts each of the task's examples that it doubted.

        If the task `corrects` the model, an example that still has a wrong top intent is refused for that intent.
        """
        verifier = model.head.verifier
        assert verifier
        task = self._task
        given = np.flatnonzero(task.is_given()).tolist()
        lenient = with_head(model, threshold=0.0, thresholds={})
        accepted: Entries = {}
        refused: Entries = {}
        for index, answer in zip(given, lenient.predict_many([task.texts[index] for index in given]), strict=True):
            intent = task.intents[self._labels[index]]
            if answer.intent == intent:
                if answer.confidence < max(_SURE, model.threshold_of(intent)):
                    accepted |= for_intent(intent, {sentence_hash(self._sentences[index]): codes.ACCEPTED})
            elif answer.intent and corrects:
                refused |= for_intent(answer.intent, {sentence_hash(self._sentences[index]): codes.REFUSED})
        if not accepted and not refused:
            return verifier
        entries = unpack_entries(verifier.entries) | refused | accepted
        return replace(verifier, entries=pack_entries(entries, len(verifier.entries.data), fills=True))

    def _intents(self, sentences: np.ndarray) -> list[Intent]:
        task = self._task
        intents = [Intent(name, [], []) for name in task.intents]
        for index in sentences.tolist():
            label, words = self._labels[index], self._sentences[index]
            if label == OUTSIDE or not words:
                continue
            if index < task.examples:
                intents[label].examples.append(words)
            else:
                intents[label] = intents[label]._replace(name_words=words)
        return intents

    def _against_negatives(self, model: Model, sentences: np.ndarray, entries: Entries) -> Entries:
        """A verdict for each negative, and a warning on the words that set it apart from the intent it resembles."""
        negatives = [index for index in sentences.tolist() if self._labels[index] == OUTSIDE]
        found: Entries = {}
        resembling = defaultdict(list)
        for start in range(0, len(negatives), 1024):
            chunk = negatives[start : start + 1024]
            scores = model.scores([self._task.texts[index] for index in chunk])
            for index, nearest in zip(chunk, np.argsort(-scores, kind="stable")[:, :_RESEMBLED].tolist(), strict=True):
                words = self._sentences[index]
                resembling[model.intents[nearest[0]]].append(words)
                for number in nearest:
                    found |= for_intent(model.intents[number], {sentence_hash(words): codes.REFUSED})
        for intent, similar in resembling.items():
            found |= warnings(intent, similar, entries, self.lexicon)
        return found


def lexicon_of(model: Model, verifier: Verifier) -> Lexicon:
    """That of the language whose function words `verifier` has, if any."""
    for lexicon in Lexicon.of_each_language(model.words):
        function_words = [word for word, name in lexicon.classes.items() if name in codes.NEGATIONS]
        found = [codes.role_of(verifier.find(word, codes.UNKNOWN)) for word in function_words]
        if 2 * sum(map(bool, found)) > len(found):
            return lexicon
    return Lexicon(model.words, None)
