"""Decides from a task's sentences which accents and punctuation marks count."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

_ACCENTS = re.compile("[\u0300-\u036f]")  # those of Latin, Greek and Cyrillic. Other scripts' marks always count
_STROKED = str.maketrans("đĐłŁøØħĦ", "dDlLoOhH")  # Unicode does not decompose these
_SIGNS = "#*/\\@&-"  # punctuation to Unicode, but also parts of names and sums
_PAIRED_SHARE = 0.25  # of the sentences with a mark, those that another intent must have without it
_TYPICAL_SHARE = 1 / 3  # of an intent's sentences, those that must have a sign


class Spelling(NamedTuple):
    """How a fold table departs from the usual, which keeps accents and reads punctuation as a space."""

    drops_accents: bool = False
    symbols: str = ""  # marks that are words by themselves


def choose_spelling(texts: Sequence[str], labels: Sequence[int]) -> Spelling:
    """Drop accents if they tell no words apart, and keep the marks that tell intents apart.

    Example:
        >>> choose_spelling(["learn C", "learn C#", "bật đèn"], [0, 1, 2])
        Spelling(drops_accents=True, symbols='#')
    """
    return Spelling(_are_accents_redundant(texts, labels), telling_marks(texts, labels))


def without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text))).translate(_STROKED)


def _are_accents_redundant(texts: Sequence[str], labels: Sequence[int]) -> bool:
    """Whether some words have accents, and any two that differ only by them are used by the same intents."""
    if all(without_accents(text) == text for text in texts if not text.isascii()):
        return False
    users = defaultdict(set)
    for text, label in zip(texts, labels, strict=True):
        for word in re.findall("[\\w\u0300-\u036f]+", unicodedata.normalize("NFD", text.casefold())):
            users[word].add(label)
    first_users: dict[str, set[int]] = {}
    return all(first_users.setdefault(without_accents(word), own) == own for word, own in users.items())


def telling_marks(texts: Sequence[str], labels: Sequence[int]) -> str:
    """The marks that alone tell sentences of two intents apart, and the signs that are typical of some intents."""
    whole = "\0".join(text.replace("\0", " ") for text in texts).lower()
    marks = "".join(sorted(filter(_is_mark, set(whole))))
    if not marks:
        return ""
    signs = [mark for mark in marks if mark in _SIGNS or unicodedata.category(mark)[0] == "S"]
    sizes = Counter(labels)
    typical = {sign for sign in signs if _is_typical(sign, texts, labels, sizes)}
    bare = re.sub(f"[{re.escape(marks)}]", "", whole.replace(" ", "")).split("\0")
    return "".join(sorted(typical | _paired(marks, texts, bare, labels)))


def _is_mark(character: str) -> bool:
    category = unicodedata.category(character)
    return category[0] == "P" or category in ("Sm", "Sk")


def _is_typical(sign: str, texts: Sequence[str], labels: Sequence[int], sizes: Counter[int]) -> bool:
    """Whether some intents often have `sign` and others do not. Between two letters it only joins words."""
    escaped = re.escape(sign)
    loose = re.compile(rf"(?<![^\W\d]){escaped}|{escaped}(?![^\W\d])")
    uses = Counter(label for text, label in zip(texts, labels, strict=True) if sign in text and loose.search(text))
    often = sum(count >= max(2, _TYPICAL_SHARE * sizes[label]) for label, count in uses.items())
    return 0 < often < len(sizes)


def _paired(marks: str, texts: Sequence[str], bare: list[str], labels: Sequence[int]) -> set[str]:
    """The marks whose sentences are often another intent's but for that mark. `bare` is `texts` with no marks.

    A few such pairs among many uses are mislabelled copies, and no reason to heed a question mark or a comma.
    """
    first_labels = dict(zip(bare, labels, strict=True))
    disputed = {key for key, label in zip(bare, labels, strict=True) if first_labels[key] != label}
    groups = defaultdict(set)
    for key, text, label in zip(bare, texts, labels, strict=True):
        if key in disputed:
            groups[key].add((label, frozenset(text).intersection(marks)))
    pairs: Counter[str] = Counter()
    for group in groups.values():
        for label, own in group:
            shared = own.intersection(*(theirs for other, theirs in group if other != label))
            pairs.update(own - shared)
    return {mark for mark, count in pairs.items() if count >= _PAIRED_SHARE * sum(mark in text for text in texts)}
