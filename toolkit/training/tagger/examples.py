"""A task's examples as the tagger learns from them: words with tags, and the values that they make known."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bitintent.core.predictor import to_utf8
from bitintent.data.dataset import Row
from bitintent.models.tagger.spec import MAX_PHRASE, MAX_WORDS, OUTSIDE
from bitintent.text.words import MASK, PHRASE_KEY, Word, WordFinder, hash_phrase

# What a value adds to the scores of its words' tags where it has never been seen as anything else, in BONUS_STEPs.
LISTED_BONUS = 96
_SEEN_BONUSES = (24, 32)  # for one word, and for several
_LEAST_SHARE = 0.25  # of a seen value's appearances that must be as that slot, for it to be kept


class Mark(NamedTuple):
    """A slot in a sentence, counted in words."""

    slot: int
    first: int
    end: int
    said: str


class Tagged(NamedTuple):
    intent: str
    data: bytes
    words: list[Word]
    marks: list[Mark]

    def tags(self) -> list[int]:
        tags = [OUTSIDE] * len(self.words)
        for slot, first, end, _ in self.marks:
            tags[first:end] = [1 + 2 * slot] + [2 + 2 * slot] * (end - first - 1)
        return tags


def tag_row(row: Row, slots: dict[str, int], find: WordFinder) -> Tagged:
    """A span takes each word that it touches. One that touches none, or a word that is taken, is left out."""
    data = to_utf8(row.text)
    words = find(data)[:MAX_WORDS]
    marks: list[Mark] = []
    for span in row.spans:
        start, end = len(to_utf8(row.text[: span.start])), len(to_utf8(row.text[: span.end]))
        touched = [place for place, word in enumerate(words) if word.start < end and word.end > start]
        if touched and span.name in slots and (not marks or marks[-1].end <= touched[0]):
            marks.append(Mark(slots[span.name], touched[0], touched[-1] + 1, row.text[span.start : span.end]))
    return Tagged(row.label, data, words, marks)


def phrases_of(words: Sequence[Word], longest: int) -> Iterator[tuple[int, int, int]]:
    """The hash, the first word and the end of every run of at most `longest` words."""
    hashes = [word.hash for word in words]
    for first in range(len(hashes)):
        total = 0
        for end, word in enumerate(hashes[first : first + longest], first + 1):
            total = (total * PHRASE_KEY + word) & MASK
            yield total, first, end


class KnownValues:
    """The values that are listed or marked, each with a bonus by how often its words are that slot in the examples."""

    def __init__(self, sentences: Sequence[Tagged], listed: Sequence[tuple[int, list[Word]]]) -> None:
        """`listed` has a slot and the words of one of its values."""
        self._listed = {(hash_phrase(words), slot) for slot, words in listed if 0 < len(words) <= MAX_PHRASE}
        self._lengths = {hash_phrase(words): len(words) for _, words in listed if 0 < len(words) <= MAX_PHRASE}
        self._marked: Counter[tuple[int, int]] = Counter()
        self._slots_of_intent: defaultdict[str, set[int]] = defaultdict(set)
        for sentence in sentences:
            for slot, first, end, _ in sentence.marks:
                self._slots_of_intent[sentence.intent].add(slot)
                if end - first <= MAX_PHRASE:
                    key = hash_phrase(sentence.words[first:end])
                    self._marked[key, slot] += 1
                    self._lengths[key] = end - first
        self.longest = max(self._lengths.values(), default=0)
        self._slots: defaultdict[int, list[int]] = defaultdict(list)
        for key, slot in sorted({*self._marked, *self._listed}):
            self._slots[key].append(slot)
        self._matches = list(map(self._match, sentences))
        self._appeared = Counter((key, slot) for matches in self._matches for key, slot, _, _ in matches)

    def entries(self) -> list[tuple[int, int, int]]:
        """Each value's hash, slot and bonus, by rising hash."""
        entries = ((key, slot, self._bonus(key, slot, 0, 0)) for key, slots in self._slots.items() for slot in slots)
        return [entry for entry in entries if entry[2] > 0]

    def bonuses(self, index: int, sentence: Tagged) -> Iterator[tuple[int, int, int]]:
        """The word, tag and bonus of each match in an example, as if that were a sentence never seen."""
        marked = {mark[:3] for mark in sentence.marks}
        for key, slot, first, end in self._matches[index]:
            if bonus := self._bonus(key, slot, (slot, first, end) in marked, 1):
                yield first, 1 + 2 * slot, bonus
                yield from ((word, 2 + 2 * slot, bonus) for word in range(first + 1, end))

    def _match(self, sentence: Tagged) -> list[tuple[int, int, int, int]]:
        allowed = self._slots_of_intent[sentence.intent]
        found = (phrase for phrase in phrases_of(sentence.words, self.longest) if phrase[0] in self._slots)
        return [(key, slot, first, end) for key, first, end in found for slot in self._slots[key] if slot in allowed]

    def _bonus(self, key: int, slot: int, marks_left_out: int, appearances_left_out: int) -> int:
        marked = self._marked[key, slot] - marks_left_out
        appeared = self._appeared[key, slot] - appearances_left_out
        if (key, slot) in self._listed:
            return round(LISTED_BONUS * (marked + 1) / (appeared + 1))
        share = marked / (appeared + 0.5)
        return round(_SEEN_BONUSES[self._lengths[key] > 1] * share) if share >= _LEAST_SHARE else 0
