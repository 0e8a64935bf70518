"""Finds what in a user's examples would spoil a model."""

import string
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import TypeVar

from bitintent.core.predictor import to_utf8
from bitintent.data.examples import Data, Dataset, Row, Sentences, Span, collection_paused, read_dataset
from bitintent.data.spans import OVERLAPPING
from bitintent.data.values import ValueFinder
from bitintent.models.head import MAX_INTENTS
from bitintent.text.fold.spelling import telling_marks
from bitintent.text.fold.table import MAX_BYTES

T = TypeVar("T")
K = TypeVar("K")

_THIN = 5  # examples
_CASES = 10
_SLOT_SAMPLES = 3
_SEPARATORS = f"{string.punctuation}\t\n\r".encode()
_PLAIN_ASCII = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS)).lower()


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    count: int
    cases: list[str]  # the first few


@dataclass(frozen=True)
class SlotSummary:
    examples: int  # how often it is marked
    samples: list[str]  # its commonest words
    values: int  # canonical values that the data lists
    synonyms: int  # other ways to say them
    range: tuple[float, float] | None


@dataclass(frozen=True)
class Report:
    intents: int
    examples: int  # as read, duplicates included
    formats: list[str]
    per_intent: dict[str, int]
    samples: dict[str, str]
    findings: list[Finding]
    negatives: int  # sentences that should get no intent
    slots: dict[str, SlotSummary]
    left_out: dict[str, int]  # by reason


def check(data: Data, *, test: Sentences | None = None) -> Report:
    """Say what is read from `data`, and what is wrong with it.

    Args:
        data: The training examples.
        test: Sentences for testing, which should not be among the examples.

    Returns:
        Counts by intent and by slot, and the findings. Sentences count as alike whatever their case and punctuation,
        but for marks that a model would tell apart.

    Example:
        >>> [finding.kind for finding in check([("hi", "greet"), ("Hi!", "bye")]).findings]
        ['conflicts', 'thin_intents']
    """
    with collection_paused():
        return _report(read_dataset(data), [] if test is None else read_dataset(test, test=True, labelled=False).rows)


def _report(dataset: Dataset, tested: list[Row]) -> Report:
    rows = dataset.rows
    counts = Counter(map(attrgetter("label"), rows))
    slots = _summarise_slots(dataset)
    findings = [*_sentence_findings(rows + dataset.negatives, tested), *_intent_findings(counts)]
    if slots or dataset.values:
        findings += _slot_findings(dataset)
    firsts = dict(map(attrgetter("label", "text"), reversed(rows)))
    return Report(
        intents=len(counts),
        examples=len(rows),
        formats=dataset.formats,
        per_intent=dict(sorted(counts.items())),
        samples={intent: firsts[intent][:100] for intent in sorted(firsts)},
        findings=[finding for finding in findings if finding.count],
        negatives=len(dataset.negatives),
        slots=slots,
        left_out={reason: left_out.rows for reason, left_out in dataset.left_out.items()},
    )


def _sentence_findings(rows: list[Row], tested: list[Row]) -> list[Finding]:
    texts = list(map(attrgetter("text"), rows))
    keys = _plain(texts)
    firsts: dict[bytes, Row] = {}
    alike: dict[bytes, list[Row]] = {}
    for key, row in zip(keys, rows, strict=True):
        first = firsts.setdefault(key, row)
        if first is not row:
            alike.setdefault(key, [first]).append(row)
    repeated = [same for group in alike.values() for same in _groups(group, attrgetter("label")).values()]
    # Two templates may well give one sentence, which is no slip of the user's.
    repeats = [(row, same[0]) for same in repeated for row in same[1:] if not row.group]
    conflicts = _conflicts(list(alike.values()), rows)
    may_be_long = 4 * max(map(len, texts)) > MAX_BYTES
    too_long = [row for row in rows if len(to_utf8(row.text)) > MAX_BYTES] if may_be_long else []
    wordless = [row for key, row in zip(keys, rows, strict=True) if not key] if b"" in firsts else []
    tested_keys = _plain([row.text for row in tested])
    overlap = [row for row, key in zip(tested, tested_keys, strict=True) if key in firsts]
    return [
        _finding("duplicates", "Repeated sentences", repeats, lambda pair: f"{_show(pair[0])} repeats {pair[1].place}"),
        _finding("conflicts", "Sentences under more than one intent", conflicts, _show_conflict),
        _finding("too_long", f"Sentences past the {MAX_BYTES} bytes that a model reads", too_long, _show),
        _finding("no_words", "Sentences with no words", wordless, _show),
        _finding("overlap", "Test sentences that are also training sentences", overlap, _show),
    ]


def _conflicts(alike: list[list[Row]], rows: list[Row]) -> list[list[Row]]:
    """The groups with several intents, unless a mark that training keeps parts them, as the plus of "B+" does."""

    def is_disputed(group: list[Row]) -> bool:
        return len({row.label for row in group}) > 1

    def parted(group: list[Row], marks: str) -> list[list[Row]]:
        return list(_groups(group, lambda row: frozenset(row.text).intersection(marks)).values())

    disputed = list(filter(is_disputed, alike))
    if all(len(parted(group, string.punctuation)) == 1 for group in disputed):
        return disputed
    numbers = {label: number for number, label in enumerate({row.label for row in rows})}
    kept = telling_marks([row.text for row in rows], [numbers[row.label] for row in rows])
    return [part for group in disputed for part in parted(group, kept) if is_disputed(part)]


def _intent_findings(counts: Counter[str]) -> list[Finding]:
    keys = dict(zip(counts, _plain(list(counts)), strict=True))
    similar = [group for key, group in _groups(counts, keys.get).items() if key and len(group) > 1]
    thin = [f"{intent} has {count}" for intent, count in counts.items() if count < _THIN]
    wrong_count = [] if 2 <= len(counts) <= MAX_INTENTS else [f"there are {len(counts)}"]
    return [
        _finding("similar_labels", "Labels that differ only by case or punctuation", similar, " and ".join),
        _finding("thin_intents", f"Intents with fewer than {_THIN} examples", thin, str),
        _finding("intent_count", f"Training needs from 2 to {MAX_INTENTS} intents", wrong_count, str),
    ]


def _slot_findings(dataset: Dataset) -> list[Finding]:
    marked = {span.name for row in filter(attrgetter("spans"), dataset.rows) for span in row.spans}
    unused = [f"{slot} has {len(values)}" for slot, values in dataset.values.items() if slot not in marked]
    findings = [
        _finding("unmarked_values", "Values left unmarked", _unmarked_values(dataset), _show_unmarked),
        _finding("unused_values", "Lists of values for a slot that no sentence marks", unused, str),
    ]
    if overlaps := dataset.left_out.get(OVERLAPPING):
        message = "Slots that overlap a shorter one, and are left out"
        findings.append(Finding("overlapping_slots", message, overlaps.rows, [overlaps.place]))
    return findings


def _unmarked_values(dataset: Dataset) -> list[tuple[Row, Span]]:
    """Plain words that are a known value of one of their intent's slots.

    Words that an intent leaves plain more often than they are marked anywhere are taken to be ordinary words.
    """
    marked = Counter((span.name, _words(row, span)) for row in dataset.rows for span in row.spans)
    known = {slot: list(values) for slot, values in dataset.values.items()}
    for slot, words in marked:
        known.setdefault(slot, []).append(words)

    @cache
    def finder_for(slots: frozenset[str]) -> ValueFinder:
        return ValueFinder((slot, words) for slot in sorted(slots) for words in known[slot])

    found = []
    for rows in _groups(dataset.rows, attrgetter("label")).values():
        finder = finder_for(frozenset(span.name for row in rows for span in row.spans))
        cases = [(row, span) for row in rows if finder.slots and not row.group for span in finder.unmarked(row)]
        plain = Counter((span.name, _words(row, span)) for row, span in cases)
        for row, span in cases:
            value = (span.name, _words(row, span))
            if plain[value] <= max(marked[value], 1):
                found.append((row, span))
    return found


def _summarise_slots(dataset: Dataset) -> dict[str, SlotSummary]:
    said: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in filter(attrgetter("spans"), dataset.rows):
        for span in row.spans:
            said[span.name][row.text[span.start : span.end]] += 1
    summaries = {}
    for slot, counts in sorted(said.items()):
        listed = dataset.values.get(slot, {})
        summaries[slot] = SlotSummary(
            examples=counts.total(),
            samples=[words[:100] for words, _ in counts.most_common(_SLOT_SAMPLES)],
            values=len(set(listed.values())),
            synonyms=sum(words != value for words, value in listed.items()),
            range=dataset.ranges.get(slot),
        )
    return summaries


def _finding(kind: str, message: str, cases: Sequence[T], show: Callable[[T], str]) -> Finding:
    return Finding(kind, message, len(cases), list(map(show, cases[:_CASES])))


def _groups(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _plain(texts: list[str]) -> list[bytes]:
    """Each text in lower case, with no punctuation and single spaces. It is much quicker on all of them joined."""
    texts = [text if text.isascii() and "\0" not in text else _folded(text) for text in texts]
    spaced = to_utf8("\0".join(texts)).translate(_PLAIN_ASCII, b"'")
    while b"  " in spaced:
        spaced = spaced.replace(b"  ", b" ")
    return list(map(bytes.strip, spaced.split(b"\0"))) if texts else []


def _folded(text: str) -> str:
    return text.casefold().replace("’", "").replace("\xa0", " ").replace("\0", " ")


def _words(row: Row, span: Span) -> str:
    return row.text[span.start : span.end].casefold()


def _show(row: Row) -> str:
    return f"{row.place}: {row.text[:60]!r}"


def _show_conflict(group: list[Row]) -> str:
    intents = sorted({row.label or "no intent" for row in group})
    return f"{_show(group[0])} is under {' and '.join(intents)}"


def _show_unmarked(case: tuple[Row, Span]) -> str:
    row, span = case
    return f"{_show(row)} leaves {row.text[span.start : span.end]!r:.40} unmarked, which may be {span.name}"
