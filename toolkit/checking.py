"""Finds what in a user's examples would spoil a model."""

import string
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from bitintent.data.source import Row
from bitintent.examples import Data, Sentences, read_data
from bitintent.fold.table import MAX_BYTES
from bitintent.head import MAX_INTENTS
from bitintent.predictor import to_utf8

T = TypeVar("T")

_THIN = 5
_CASES = 10
_PUNCTUATION = str.maketrans(string.punctuation, " " * len(string.punctuation), "'’")


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    count: int
    cases: list[str]  # the first few


@dataclass(frozen=True)
class Report:
    intents: int
    examples: int  # as read, duplicates included
    formats: list[str]
    per_intent: dict[str, int]
    samples: dict[str, str]
    findings: list[Finding]


def check(data: Data, *, test: Sentences | None = None) -> Report:
    """What is read from `data`, and what is wrong with it. Sentences are alike whatever their case and punctuation."""
    rows, formats = read_data(data)
    counts, alike = Counter(row.label for row in rows), _groups(rows, lambda row: _plain(row.text))
    repeats = [group for group in alike.values() if len(group) > 1]
    cases = {
        ("duplicates", "Repeated sentences"): [
            f"{_show(row)} repeats {same[0].place}"
            for group in repeats
            for same in _groups(group, lambda row: row.label).values()
            for row in same[1:]
        ],
        ("conflicts", "Sentences under more than one intent"): [
            f"{_show(group[0])} is under {' and '.join(sorted(labels))}"
            for group in repeats
            if len(labels := {row.label for row in group}) > 1
        ],
        ("similar_labels", "Labels that differ only by case or punctuation"): [
            " and ".join(group) for key, group in _groups(counts, _plain).items() if key and len(group) > 1
        ],
        ("thin_intents", f"Intents with fewer than {_THIN} examples"): [
            f"{intent} has {count}" for intent, count in counts.items() if count < _THIN
        ],
        ("too_long", f"Sentences past the {MAX_BYTES} bytes that a model reads"): [
            _show(row) for row in rows if len(to_utf8(row.text)) > MAX_BYTES
        ],
        ("no_words", "Sentences with no words"): [_show(row) for row in alike.get("", ())],
        ("intent_count", f"Training needs from 2 to {MAX_INTENTS} intents"): [f"there are {len(counts)}"]
        * (not 2 <= len(counts) <= MAX_INTENTS),
    }
    if test is not None:
        tested = read_data(test, labelled=False)[0]
        cases["overlap", "Test sentences that are also training sentences"] = [
            _show(row) for row in tested if _plain(row.text) in alike
        ]
    findings = [Finding(*kind, len(found), found[:_CASES]) for kind, found in cases.items() if found]
    samples = {row.label: row.text[:100] for row in reversed(rows)}
    return Report(
        len(counts), len(rows), formats, dict(sorted(counts.items())), dict(sorted(samples.items())), findings
    )


def _groups(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _plain(text: str) -> str:
    return " ".join(text.casefold().translate(_PUNCTUATION).split())


def _show(row: Row) -> str:
    return f"{row.place}: {row.text[:60]!r}"
