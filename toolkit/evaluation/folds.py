"""Deals sentences into folds, so that no sentence is judged by a model that has seen a copy of it."""

import random
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Sequence

from bitintent.data.dataset import Row

NEVER_HELD_OUT = -1


class _WithoutPunctuation(dict[int, str]):
    """A table for `str.translate` that turns punctuation into spaces, and drops apostrophes."""

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        is_punctuation = unicodedata.category(letter).startswith("P")
        self[code] = "" if letter in "'’" else " " if is_punctuation else letter
        return self[code]


_WITHOUT_PUNCTUATION = _WithoutPunctuation()


def plain_form(text: str) -> str:
    """What copies of a sentence share: it has no case, no punctuation and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_WITHOUT_PUNCTUATION).split())


def group_rows(rows: Sequence[Row]) -> list[int]:
    """Each row's group, as the number of its first row. Copies share a group, as do the expansions of a template."""
    parents = list(range(len(rows)))  # a union-find forest, since a copy may join two templates

    def root(number: int) -> int:
        while parents[number] != number:
            parents[number] = parents[parents[number]]
            number = parents[number]
        return number

    firsts: dict[Hashable, int] = {}
    for number, row in enumerate(rows):
        keys = [("text", plain_form(row.text))]
        if row.group:
            keys.append(("template", row.group))
        for key in keys:
            earlier, later = sorted((root(firsts.setdefault(key, number)), root(number)))
            parents[later] = earlier
    return list(map(root, range(len(rows))))


def deal(rows: Sequence[Row], groups: Sequence[int], folds: int, seed: int) -> list[int]:
    """Each row's fold. Each intent's groups are spread evenly, and the order of the rows makes no difference.

    An intent that would lie wholly in one fold is NEVER_HELD_OUT, since no model of the other folds could know it.
    """
    members = defaultdict(list)
    for row, group in zip(rows, groups, strict=True):
        members[group].append((row.label, row.text))
    order = sorted(members, key=lambda group: min(members[group]))
    random.Random(seed).shuffle(order)
    order.sort(key=lambda group: min(members[group])[0])
    fold_of = {group: turn % folds for turn, group in enumerate(order)}

    folds_of_intent = defaultdict(set)
    for row, group in zip(rows, groups, strict=True):
        if plain_form(row.text):  # a sentence with no words teaches nothing
            folds_of_intent[row.label].add(fold_of[group])
    for row, group in zip(rows, groups, strict=True):
        if row.label and len(folds_of_intent[row.label]) < 2:
            fold_of[group] = NEVER_HELD_OUT
    return [fold_of[group] for group in groups]
