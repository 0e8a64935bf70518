"""Copies of a task's examples with other numbers in them, so that a few examples teach every way to say one."""

import random
from collections import Counter
from collections.abc import Sequence

from bitintent.data.dataset import Row, Span
from bitintent.models.tagger.tagger import SlotType
from bitintent.training.tagger.number_words import numerals, unit_words

_ENOUGH = 40  # examples of a slot, with which it needs no copies


def number_variants(rows: Sequence[Row], slots: Sequence[SlotType], language: str, seed: int) -> list[Row]:
    """A copy of each row that has a rare slot for numbers or durations, with new values in those."""
    rng = random.Random(seed)
    counts = Counter(span.name for row in rows for span in row.spans)
    kinds = {slot.name: slot.kind for slot in slots if slot.kind != "text" and counts[slot.name] < _ENOUGH}
    variants = []
    for row in rows:
        if not any(span.name in kinds for span in row.spans):
            continue
        text = ""
        copied = 0
        spans = []
        for span in row.spans:
            said = row.text[span.start : span.end]
            if span.name in kinds:
                said = _number(language, rng) if kinds[span.name] == "number" else _duration(language, rng)
            text += row.text[copied : span.start]
            spans.append(Span(span.name, len(text), len(text) + len(said)))
            text += said
            copied = span.end
        variants.append(row._replace(text=text + row.text[copied:], spans=tuple(spans)))
    return variants


def _number(language: str, rng: random.Random) -> str:
    spelled, number = rng.choice([numeral for numeral in numerals(language) if 1 < numeral[1] < 100])
    return rng.choice((spelled, str(number)))


def _duration(language: str, rng: random.Random) -> str:
    second, minute, hour = (rng.choice(unit_words(language, seconds)) for seconds in (1, 60, 3600))
    simple = f"{_number(language, rng)} {rng.choice((second, minute, hour))}"
    compound = f"{_number(language, rng)} {hour} {_number(language, rng)} {minute}"
    terse = f"{rng.randrange(2, 60)}{rng.choice(('s', 'min', 'h', 'h30'))}"
    return rng.choice((simple, simple, compound, terse))
