"""A language's word lists. To add a language, add a folder of such lists under `languages`. See docs/verifier.md."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).with_name("languages")


class Language:
    """Words are in lower case, without apostrophes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.roles: dict[str, str] = {}  # of function words
        self.parts_of_speech: dict[str, str] = {}  # of the others
        self.lemmas: dict[str, str] = {}  # each inflected word's base form
        self.forms: dict[str, list[str]] = defaultdict(list)  # each base form's inflections
        self._synonyms: dict[str, list[str]] = defaultdict(list)
        self._opposites: dict[str, list[str]] = defaultdict(list)
        self._read_roles()
        self._read_parts_of_speech()
        self._read_inflections()
        self._read_meanings()

    def synonyms(self, lemma: str) -> list[str]:
        return self._synonyms.get(lemma, [])

    def opposites(self, lemma: str) -> list[str]:
        """Those that are listed, and a verb with a reversing prefix put on or taken off."""
        found = list(self._opposites.get(lemma, ()))
        for prefix in self._prefixes:
            if lemma in self._verbs:
                found.append(prefix + lemma)
            if lemma.startswith(prefix) and lemma.removeprefix(prefix) in self._verbs:
                found.append(lemma.removeprefix(prefix))
        return found

    def _lines(self, name: str) -> Iterator[str]:
        lines = (self._folder / f"{name}.txt").read_text("utf-8").splitlines()
        return (line for line in lines if line and not line.startswith("#"))

    def _words(self, name: str) -> list[str]:
        return " ".join(self._lines(name)).split()

    def _read_roles(self) -> None:
        for line in self._lines("function_words"):
            role, words = line.split(":")
            self.roles.update(dict.fromkeys(words.split(), role))
        self.roles.update((str(number), "number") for number in (*range(100), *range(100, 1001, 50)))

    def _read_parts_of_speech(self) -> None:
        self._nouns = dict.fromkeys(self._words("nouns"), "noun")
        self._verbs = dict.fromkeys(self._words("verbs"), "verb")
        both = {word: "noun_or_verb" for word in self._verbs if word in self._nouns}
        self.parts_of_speech = self._nouns | dict.fromkeys(self._words("adjectives"), "adjective") | self._verbs | both

    def _read_inflections(self) -> None:
        for line in self._lines("irregular"):
            lemma, *forms = line.split()
            for form in forms:
                if form not in self._verbs:
                    self._add_form(form, lemma, "past" if lemma in self._verbs else "plural")
        done: dict[str, set[str]] = defaultdict(set)  # by part of speech, the lemmas that an earlier rule has taken
        for line in self._lines("endings"):
            part, pattern, *endings = line.split()
            lemmas = "\n".join(self._nouns if part == "plural" else self._verbs)
            for match in re.finditer(rf"^(.*){pattern}$", lemmas, re.MULTILINE):
                if match[0] not in done[part]:
                    done[part].add(match[0])
                    for ending in endings:
                        self._add_form(match[1] + ending.replace("+", match[1][-1:]), match[0], part)

    def _add_form(self, form: str, lemma: str, part: str) -> None:
        if form not in self.lemmas:
            self.lemmas[form] = lemma
            self.forms[lemma].append(form)
        if self.parts_of_speech.get(form, "adjective") == "adjective":  # a participle is often listed as one
            self.parts_of_speech[form] = part

    def _read_meanings(self) -> None:
        self._prefixes = self._words("reversing_prefixes")
        for line in self._lines("synonyms"):
            for word in line.split():
                self._synonyms[word] += line.split()
        for line in self._lines("opposites"):
            left, right = (side.split() for side in line.split("|"))
            for word in left:
                self._opposites[word] += right
            for word in right:
                self._opposites[word] += left


def language_names() -> list[str]:
    return sorted(folder.name for folder in _FOLDER.iterdir() if folder.is_dir())


@cache
def load_language(name: str) -> Language:
    return Language(_FOLDER / name)
