"""Parses the template syntaxes that several products share."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.data.reading import Reading
from bitintent.data.templates.parts import AnyOrder, Choice, Meaning, Part, Reference, Series, Slot, StandIn

MAX_LENGTH = 20_000  # characters of one template
MAX_DEPTH = 50  # of groups and rules inside one another
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Entities:
    """The parts that say a value of each entity that `reading` has recorded."""

    def __init__(self, reading: Reading, language: str = "") -> None:
        self.reading = reading
        self.language = language
        self.choices: dict[str, Choice] = {}

    def add(self, entity: str, value: str, synonyms: list[str], *, is_said: bool = True) -> None:
        """Record a value. `is_said` is whether people say the canonical value too, and not only its synonyms."""
        self.reading.add_value(entity, value, synonyms, self.language)
        choice = self.choices.setdefault(entity, Choice([]))
        forms = [value, *synonyms] if is_said else synonyms
        choice.parts += [Meaning(said, value) for said in dict.fromkeys(forms) if said.strip()]

    def slot(self, name: str, entity: str) -> Slot:
        """The slot `name`, said with one of the entity's values, or with a stand-in if it lists none."""
        self.reading.add_slot(name, entity)
        choice = self.choices.get(entity)
        return Slot(name, choice if choice and choice.parts else StandIn((entity, name)))


def parse_placeholders(text: str, slot_types: Mapping[str, str], entities: Entities) -> Part:
    """A sentence with `{slot}` where a value goes, as Alexa and Lex write it. `{words|slot}` gives the value."""
    parts: list[Part] = []
    for index, piece in enumerate(_PLACEHOLDER.split(text)):
        words, _, name = map(str.strip, piece.rpartition("|"))
        if index % 2 == 0:
            parts.append(piece)
        else:
            parts.append(Slot(name, words) if words else entities.slot(name, slot_types.get(name, name)))
    return Series(parts)


def parse_hassil(
    place: str, text: str, slot_of: Callable[[Any], Part], find_rule: Callable[[str], Part | None]
) -> Part:
    """Home Assistant's syntax: `(a|b)`, `[optional]`, `(any;order)`, `<rule>` and `{list:slot}`.

    `slot_of` makes the part for one of hassil's `ListReference` objects.
    """
    if not any(mark in text for mark in "()[]{}<>|\\"):
        return text
    from hassil import expression
    from hassil.parse_expression import parse_sentence
    from hassil.parser import ParseError

    def convert(node: Any) -> Part:
        match node:
            case expression.TextChunk():
                return node.original_text
            case expression.ListReference():
                return slot_of(node)
            case expression.RuleReference():
                return Reference(node.rule_name, find_rule)
            case expression.Alternative():
                return Choice(list(map(convert, node.items)))
            case expression.Permutation():
                return AnyOrder(list(map(convert, node.items)))
        return Series(list(map(convert, node.items)))

    check_brackets(place, text)
    try:
        parsed = parse_sentence(text).expression
    except (ParseError, AssertionError, ValueError, IndexError) as error:  # hassil checks some syntax by assert
        raise BitintentError(f"{place}: {text!r:.60} is not a valid template") from error
    return convert(parsed)


def as_hassil(text: str) -> str:
    """A template of a product that has hassil's groups and slots, but in which a semicolon is only punctuation."""
    return re.sub(r"\{\{(.*?)\}\}", r"{\1}", text).replace(";", ",")


def check_brackets(place: str, text: str) -> None:
    """Refuse a template that is too long or too deep, or whose brackets do not pair up."""
    if len(text) > MAX_LENGTH:
        raise BitintentError(f"{place}: a template longer than the limit of {MAX_LENGTH} characters")
    expected: list[str] = []
    for mark in re.findall(r"\\.|[()\[\]{}]", text):
        if mark in _CLOSERS:
            expected.append(_CLOSERS[mark])
        elif len(mark) == 1 and (not expected or expected.pop() != mark):
            raise BitintentError(f"{place}: the {mark!r} in {text!r:.60} closes nothing")
        if len(expected) > MAX_DEPTH:
            raise BitintentError(f"{place}: a template nested past the limit of {MAX_DEPTH} levels")
    if expected:
        raise BitintentError(f"{place}: {text!r:.60} lacks a {expected[-1]!r}")
