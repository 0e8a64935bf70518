"""Finds what in a user's examples would spoil a model."""

import string
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TypeVar

from bitintent.core.predictor import to_utf8
from bitintent.data.examples import Data, Row, Sentences, read_dataset
from bitintent.models.head import MAX_INTENTS
from bitintent.text.fold.table import MAX_BYTES

T = TypeVar("T")

_THIN = 5
_CASES = 10
_PUNCTUATION = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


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
    dataset = read_dataset(data)
    rows, formats = dataset.rows, dataset.formats
    counts, alike = Counter(row.label for row in rows), _groups(rows, lambda row: _plain(row.text))
    repeated = [_groups(group, attrgetter("label")) for group in alike.values() if len(group) > 1]
    overlap = (
        []
        if test is None
        else [row for row in read_dataset(test, test=True, labelled=False).rows if _plain(row.text) in alike]
    )
    findings = [
        _finding(
            "duplicates",
            "Repeated sentences",
            [(row, same[0]) for by_label in repeated for same in by_label.values() for row in same[1:]],
            lambda pair: f"{_show(pair[0])} repeats {pair[1].place}",
        ),
        _finding(
            "conflicts",
            "Sentences under more than one intent",
            [by_label for by_label in repeated if len(by_label) > 1],
            lambda by_label: f"{_show(next(iter(by_label.values()))[0])} is under {' and '.join(sorted(by_label))}",
        ),
        _finding(
            "similar_labels",
            "Labels that differ only by case or punctuation",
            [group for key, group in _groups(counts, _plain).items() if key and len(group) > 1],
            " and ".join,
        ),
        _finding(
            "thin_intents",
            f"Intents with fewer than {_THIN} examples",
            [intent for intent, count in counts.items() if count < _THIN],
            lambda intent: f"{intent} has {counts[intent]}",
        ),
        _finding(
            "too_long",
            f"Sentences past the {MAX_BYTES} bytes that a model reads",
            [row for row in rows if 4 * len(row.text) > MAX_BYTES and len(to_utf8(row.text)) > MAX_BYTES],
            _show,
        ),
        _finding("no_words", "Sentences with no words", alike.get("", []), _show),
        _finding(
            "intent_count",
            f"Training needs from 2 to {MAX_INTENTS} intents",
            [] if 2 <= len(counts) <= MAX_INTENTS else [len(counts)],
            "there are {}".format,
        ),
        _finding("overlap", "Test sentences that are also training sentences", overlap, _show),
    ]
    firsts = {row.label: row.text for row in reversed(rows)}
    per_intent = dict(sorted(counts.items()))
    samples = {intent: firsts[intent][:100] for intent in sorted(firsts)}
    return Report(len(counts), len(rows), formats, per_intent, samples, [each for each in findings if each.count])


def _finding(kind: str, message: str, cases: Sequence[T], show: Callable[[T], str]) -> Finding:
    return Finding(kind, message, len(cases), list(map(show, cases[:_CASES])))


def _groups(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _plain(text: str) -> str:
    spaced = to_utf8(text.casefold().replace("’", "")).translate(_PUNCTUATION, b"'")  # quicker on bytes
    return " ".join(spaced.decode().split())


def _show(row: Row) -> str:
    return f"{row.place}: {row.text[:60]!r}"
