"""A language's word lists by hash, since a model knows words only as hashes."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from bitintent.core.predictor import Text
from bitintent.models.judged import Words
from bitintent.training.verifier.language import Language, language_names, load_language

ReadWords = Callable[[Sequence[Text]], Words]  # a model's `words`

_KNOWN_SHARE = 0.5  # of the words in a task's examples, which a language's lists must have to be used


class Lexicon:
    """With no language it knows no word."""

    def __init__(self, read_words: ReadWords, language: Language | None) -> None:
        self._read_words = read_words
        self._language = language
        self._hashes: dict[str, int] = {}
        self.classes: dict[int, str] = {}  # each word's role or part of speech
        self.lemmas: dict[int, int] = {}
        self._spellings: dict[int, str] = {}
        if language:
            classes = language.parts_of_speech | language.roles
            self._hash(classes)
            hashes = self._hashes
            self._spellings = {hashed: word for word, hashed in hashes.items()}
            self.classes = {hashed: classes[word] for word, hashed in hashes.items()}
            pairs = language.lemmas.items()
            self.lemmas = {hashes[form]: hashes[lemma] for form, lemma in pairs if form in hashes and lemma in hashes}

    @classmethod
    def fitting(cls, read_words: ReadWords, hashes: np.ndarray) -> "Lexicon":
        """That of the language which knows most of `hashes`, the words of a task's examples, if any knows enough."""
        counts = Counter(hashes[:: 1 + len(hashes) // 20_000].tolist())

        def known(lexicon: Lexicon) -> int:
            return sum(count for hashed, count in counts.items() if hashed in lexicon.classes)

        best = max(cls.of_each_language(read_words), key=known)
        return best if known(best) >= _KNOWN_SHARE * counts.total() else cls(read_words, None)

    @classmethod
    def of_each_language(cls, read_words: ReadWords) -> list["Lexicon"]:
        return [cls(read_words, load_language(name)) for name in language_names()]

    @property
    def has_language(self) -> bool:
        return self._language is not None

    def relatives(self, lemmas: Iterable[int]) -> dict[int, tuple[list[int], list[int], list[int]]]:
        """For each of `lemmas` that the lists have: its own forms, its synonyms' and its opposites'."""
        language = self._language
        if not language:
            return {}
        spelled = {}
        for lemma in lemmas:
            if word := self._spellings.get(lemma):
                groups = ([word], language.synonyms(word), language.opposites(word))
                spelled[lemma] = [
                    [form for base in group for form in (base, *language.forms.get(base, ()))] for group in groups
                ]
        hashes = self._hashes
        self._hash(
            {word: None for groups in spelled.values() for group in groups for word in group if word not in hashes}
        )

        def hashed(group: list[str]) -> list[int]:
            return [hashes[word] for word in group if word in hashes]

        return {
            lemma: (hashed(own), hashed(same), hashed(opposite)) for lemma, (own, same, opposite) in spelled.items()
        }

    def _hash(self, spellings: Iterable[str]) -> None:
        """Add to `_hashes` those of `spellings` that the model reads as one word."""
        spellings = list(spellings)
        words = self._read_words(spellings)
        single = np.flatnonzero(np.diff(words.starts) == 1)
        hashes = words.hashes[words.starts[single]].tolist()
        self._hashes.update(zip([spellings[index] for index in single.tolist()], hashes, strict=True))
