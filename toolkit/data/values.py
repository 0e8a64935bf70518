"""Gives each slot the values and the range of the entities that it takes."""

from collections import defaultdict
from collections.abc import Iterable

from bitintent.data.dataset import Row
from bitintent.data.reading import Reading


def slot_values(
    rows: Iterable[Row], reading: Reading
) -> tuple[dict[str, dict[str, str]], dict[str, tuple[float, float]]]:
    """For the slots that `rows` mark: the canonical value of each way to say one, and the ranges of numbers."""
    marked: defaultdict[str, set[str]] = defaultdict(set)
    given: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        for span in row.spans:
            said = row.text[span.start : span.end]
            marked[span.name].add(said)
            if span.value is not None:
                given[span.name].setdefault(said, span.value)

    values, ranges = {}, {}
    for slot in sorted(marked):
        entities = reading.slot_entities.get(slot) or [slot]
        listed: dict[str, str] = {}
        for entity in entities:
            listed = reading.entity_values.get(entity, {}) | listed
        listed |= given[slot]
        listed |= _synonyms_of(marked[slot] | set(listed.values()), reading)
        if listed:
            values[slot] = listed
        if limits := [reading.entity_ranges[entity] for entity in entities if entity in reading.entity_ranges]:
            ranges[slot] = (min(low for low, _ in limits), max(high for _, high in limits))
    return values, ranges


def _synonyms_of(known: set[str], reading: Reading) -> dict[str, str]:
    """Rasa's synonyms name no entity. They go to each slot that is known to take one of their forms."""
    folded = {words.casefold() for words in known}
    found: dict[str, str] = {}
    for value, synonyms in reading.synonyms.items():
        forms = [value, *synonyms]
        if any(form.casefold() in folded for form in forms):
            found |= dict.fromkeys(forms, value)
    return found
