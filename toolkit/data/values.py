"""Gives each slot the values and the range of the entities that it takes, and finds values in sentences."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from bitintent.data.dataset import Row, Span
from bitintent.data.reading import Reading

Values = dict[str, dict[str, str]]
Ranges = dict[str, tuple[float, float]]

# A word, or one character of a script that has no spaces (Thai to Myanmar, Khmer, kana and Han), or one symbol.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_TOKEN = f"(?:(?![{_UNSPACED}])[\\w\u0300-\u036f\u0900-\u0dff])+(?:['’]\\w+)?|\\S"
_LONGEST_VALUE = 12  # tokens


def slot_values(rows: Iterable[Row], reading: Reading) -> tuple[Values, Ranges]:
    """For each slot: the canonical value of each way to say one, and the range of its numbers.

    A list that no marked slot takes is kept under its own name.
    """
    marked: defaultdict[str, set[str]] = defaultdict(set)
    given: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        for span in row.spans:
            said = row.text[span.start : span.end]
            marked[span.name].add(said)
            if span.value is not None:
                given[span.name].setdefault(said, span.value)

    values: Values = {}
    ranges: Ranges = {}
    taken = {entity for slot in marked for entity in reading.slot_entities.get(slot, ())}
    unused = [entity for entity in reading.entity_values if entity not in taken and not entity.startswith("{")]
    for slot in sorted({*marked, *unused}):
        entities = [*reading.slot_entities.get(slot, ()), slot]
        listed: dict[str, str] = {}
        for entity in entities:
            listed = reading.entity_values.get(entity, {}) | listed
        listed |= given[slot]
        listed |= _synonyms_of(marked[slot] | set(listed.values()), reading)
        if listed:
            values[slot] = listed
        if limits := [reading.entity_ranges[entity] for entity in entities if entity in reading.entity_ranges]:
            ranges[slot] = (min(low for low, _ in limits), max(high for _, high in limits))

    canonical = {value for listed in values.values() for value in listed.values()}
    for value, synonyms in reading.synonyms.items():
        if value not in canonical:
            reading.leave_out("synonyms of a value that no slot takes", f"{value!r:.60}", len(synonyms))
    return values, ranges


def _synonyms_of(known: set[str], reading: Reading) -> dict[str, str]:
    """Rasa's synonyms name no entity. They go to each slot that is known to take one of their forms."""
    folded = {words.casefold() for words in known}
    found: dict[str, str] = {}
    for value, synonyms in reading.synonyms.items():
        forms = list(filter(None, [value, *synonyms]))
        if any(form.casefold() in folded for form in forms):
            found |= dict.fromkeys(forms, value)
    return found


class ValueFinder:
    """Finds slots' known values in sentences, as whole words and whatever their case."""

    def __init__(self, said: Iterable[tuple[str, str]]) -> None:
        """`said` has a slot's name and the words of a value. Of slots with the same words, the first is found."""
        self.slots: dict[tuple[str, ...], str] = {}
        for slot, words in said:
            self.slots.setdefault(tuple(re.findall(_TOKEN, words.casefold())), slot)
        self.first_tokens = {tokens[0] for tokens in self.slots if tokens}

    def unmarked(self, row: Row) -> Iterator[Span]:
        """The longest values in `row`, from left to right, that touch none of its spans."""
        matches = list(re.finditer(_TOKEN, row.text))
        tokens = tuple(match[0].casefold() for match in matches)
        free_from = 0
        for first, token in enumerate(tokens):
            if first < free_from or token not in self.first_tokens:
                continue
            for after in range(min(len(tokens), first + _LONGEST_VALUE), first, -1):
                slot = self.slots.get(tokens[first:after])
                start, end = matches[first].start(), matches[after - 1].end()
                if slot and not any(span.start < end and start < span.end for span in row.spans):
                    yield Span(slot, start, end)
                    free_from = after
                    break


def mark_listed_values(rows: list[Row], entities: list[str], reading: Reading) -> list[Row]:
    """Mark the values of those `entities` that no row marks. Some products find a list's values by themselves."""
    marked = {span.name for row in rows for span in row.spans}
    marked |= {entity for slot in marked for entity in reading.slot_entities.get(slot, ())}
    unmarked = [entity for entity in entities if entity not in marked]
    finder = ValueFinder((entity, words) for entity in unmarked for words in reading.entity_values.get(entity, ()))
    return [row._replace(spans=(*row.spans, *finder.unmarked(row))) for row in rows] if finder.slots else rows
