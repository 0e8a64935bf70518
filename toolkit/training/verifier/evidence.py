"""What a task's examples say about words: each word's class, its relation to each intent, and the intents' traits."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from bitintent.models.verifier import codes
from bitintent.models.verifier.tables import KEY_MASK, salt
from bitintent.training.verifier.lexicon import Lexicon

Sentence = Sequence[int]  # its words' hashes
Entries = dict[int, int]  # each key's code

_TRAIT_SCALE = 32
_LOG_EXAMPLES = 1  # its place among the traits
_EXPANDED = 60  # an intent's commonest words, whose forms, synonyms and opposites get entries
_SAMPLE = 200  # examples that give an intent's traits


class Intent(NamedTuple):
    name: str
    examples: list[Sentence]  # those that have words
    name_words: Sentence  # its name as a sentence, if that says anything


class Evidence:
    def __init__(self, intents: Sequence[Intent], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._intents = intents
        self._counts = [self._count_lemmas(intent) for intent in intents]
        commonest = {lemma for counts in self._counts for lemma, _ in counts.most_common(_EXPANDED)}
        self._relatives = lexicon.relatives(commonest)

    def classes(self, has_lexicon: bool) -> Entries:
        """The class of every word of the examples, of the function words and, if it `has_lexicon`, of all others."""
        lexicon = self._lexicon
        spreads = Counter(chain.from_iterable(self._counts))
        own = {word for intent in self._intents for words in (*intent.examples, intent.name_words) for word in words}
        own.update(chain.from_iterable(forms for forms, _, _ in self._relatives.values()))
        plain = {name: codes.class_code(name) for name in (*codes.ROLES, *codes.PARTS_OF_SPEECH)}
        entries = {word & KEY_MASK: plain[name] for word, name in lexicon.classes.items()}
        if not has_lexicon:
            entries = {key: code for key, code in entries.items() if codes.role_of(code)}
        for word in own:
            spread = spreads[lexicon.lemmas.get(word, word)]
            entries[word & KEY_MASK] = codes.class_code(lexicon.classes.get(word, "unknown"), spread)
        return entries | {0: codes.END}

    def relations(self, number: int) -> Entries:
        """The entries for one intent. Where a word has several relations, a later one here replaces an earlier."""
        intent, counts, lemmas = self._intents[number], self._counts[number], self._lexicon.lemmas
        grades = {lemma: _grade(count, len(intent.examples) + 1) for lemma, count in counts.items()}
        named = {lemmas.get(word, word) for word in intent.name_words}
        expanded = [lemma for lemma, _ in reversed(counts.most_common(_EXPANDED)) if lemma in self._relatives]
        related: dict[int, int] = {}
        for lemma in expanded:
            code = codes.OPPOSITE + grades[lemma] + codes.GRADES * (lemma in named)
            related.update(dict.fromkeys(self._relatives[lemma][2], code))
        for lemma in expanded:
            for word in self._relatives[lemma][1]:
                # A word that is both the opposite of a common word and the like of a rare one counts as the opposite.
                if (
                    related.get(word, 0) < codes.OPPOSITE
                    or (related[word] - codes.OPPOSITE) % codes.GRADES <= grades[lemma]
                ):
                    related[word] = codes.SYNONYM + grades[lemma]
        for lemma in expanded:
            related.update(dict.fromkeys(self._relatives[lemma][0], codes.INFLECTION + grades[lemma]))
        openers = {words[0] for words in intent.examples}
        for word in set(chain(intent.name_words, *intent.examples)):
            lemma = lemmas.get(word, word)
            related[word] = (
                codes.SEEN + grades[lemma] + codes.OPENS * (word in openers) + codes.NAMED * (lemma in named)
            )
        return for_intent(intent.name, related)

    def traits(self, number: int, intents: int, has_surplus: bool) -> np.ndarray:
        """int8 numbers that describe the examples of one intent, in a model with so many `intents`."""
        lexicon, counts = self._lexicon, self._counts[number]
        examples = self._intents[number].examples or [[0]]
        sample = examples[:: 1 + len(examples) // _SAMPLE]
        classes = [[lexicon.classes.get(word) for word in words] for words in sample]
        content = [(lemma, count) for lemma, count in counts.most_common() if lexicon.classes.get(lemma) not in _ROLES]
        shares = [count / (len(examples) + 1) for _, count in content[:2]] + [0, 0]
        nouns = (count for lemma, count in content if lexicon.classes.get(lemma, "noun") == "noun")

        def share(tests: Iterable[bool]) -> float:
            return math.sqrt(sum(tests) / len(sample))

        traits = [
            lexicon.has_language,
            math.log(len(examples)) / 2 - 1.2,
            math.log(intents) / 2 - 1,
            math.log(sum(map(len, sample)) / len(sample)) - 1.5,
            math.log(min(map(len, sample))),
            math.log(sum(count == 1 for _, count in content) / len(examples) + 0.1),  # how often a word will be new
            *shares[:2],
            lexicon.has_language * next(nouns, 0) / (len(examples) + 1),
            share(not _NEGATIONS.isdisjoint(names) for names in classes),
            share(names[0] in codes.QUESTION_WORDS for names in classes),
            share(names[0] in codes.AUXILIARIES for names in classes),
            share(names[0] in codes.SUBJECTS for names in classes),
            share("number" in names for names in classes),
            has_surplus,
        ]
        return np.rint(_TRAIT_SCALE * np.clip(traits, -2.5, 3)).astype(np.int8)

    def _count_lemmas(self, intent: Intent) -> Counter[int]:
        """In how many of an intent's examples each base form is. Its name counts as one."""
        lemma_of = self._lexicon.lemmas.get
        sentences = (*intent.examples, intent.name_words)
        return Counter(chain.from_iterable(dict.fromkeys(map(lemma_of, words, words)) for words in sentences))


_ROLES = frozenset(codes.ROLES)
# Roles whose words say nothing about why a sentence is a negative.
_FILLERS = frozenset("the a my me you can please thanks hello now to for".split())
_NEGATIONS = frozenset(codes.NEGATIONS)


def _grade(count: int, examples: int) -> int:
    """From 0 for a word that is in one example or hardly any, to 3 for one that is in most."""
    share = count / examples
    if share > 0.33:
        return 3 if share > 0.6 else 2
    return int(count > 1 and share > 0.04)


def example_count(traits: np.ndarray) -> float:
    """About how many examples an intent had."""
    return math.exp(2 * (traits[_LOG_EXAMPLES] / _TRAIT_SCALE + 1.2))


def for_intent(intent: str, by_hash: dict[int, int]) -> Entries:
    """Codes by hash, as entries that hold for `intent` alone."""
    added = salt(intent)
    return {hashed + added & KEY_MASK: code for hashed, code in by_hash.items()}


def warnings(intent: str, negatives: Iterable[Sentence], entries: Entries, lexicon: Lexicon) -> Entries:
    """Entries for the words that set `negatives`, which resemble `intent`, apart from its own examples."""
    added = salt(intent)

    def is_new(word: int) -> bool:
        code = entries.get(word + added & KEY_MASK, codes.UNRELATED)
        return codes.SYNONYM <= code < codes.OPPOSITE or code >= codes.WARNED

    def is_opposite(word: int) -> bool:
        return codes.OPPOSITE <= entries.get(word + added & KEY_MASK, 0) < codes.WARNED

    warned: dict[int, int] = {}
    for words in negatives:
        new = {word for word in words if is_new(word) and lexicon.classes.get(word) not in _FILLERS}
        is_telling = len(new) == 1 and not any(map(is_opposite, words))
        for word in new:
            warned[word] = max(warned.get(word, 0), codes.WARNED + is_telling)
    return for_intent(intent, warned)
