"""A skill exported from IBM's Watson Assistant, with a dialog or with actions."""

import re
from collections.abc import Iterator

from bitintent.data.dataset import Row, Span
from bitintent.data.documents import Entry
from bitintent.data.reading import NO_EXAMPLES, NO_INTENT, REGEXES, Reading
from bitintent.data.templates.parts import Part, Series, Slot, Template
from bitintent.data.templates.sampling import PER_SAMPLE, expand
from bitintent.data.templates.syntax import Entities
from bitintent.data.values import mark_listed_values

_ENTITY = re.compile(r"(?<!\w)@([\w-]+)(?::\(([^()]+)\)|:([\w-]+))?")  # @city, @city:Paris or @city:(New York)


def recognises(document: Entry) -> bool:
    skill = _skill(document)
    match skill.value:
        case {"intents": [{"intent": _, "examples": [] | [{"text": _}, *_]}, *_]}:
            return True
    return skill.has("intents", "counterexamples")


def _skill(document: Entry) -> Entry:
    return document["workspace"] if document.has("workspace") else document


def read(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    for skill in map(_skill, filter(recognises, documents)):
        language = skill["language"].text
        entities = Entities(reading, language)
        for entity in skill["entities"]:
            for value in entity["values"]:
                if value["patterns"]:
                    reading.leave_out(REGEXES, value.place, len(value["patterns"].texts))
                else:
                    entities.add(entity["entity"].text, value["value"].text, value["synonyms"].texts)
        # An action's intent has a number for a name, and the action has the title that the user gave.
        titles = {action["condition"]["intent"].text: action["title"].text for action in skill["actions"]}
        declared = {entity["entity"].text for entity in skill["entities"]}
        rows, templates = [], []
        for intent in skill["intents"]:
            label = titles.get(intent["intent"].text) or intent["intent"].text
            if not intent["examples"]:
                reading.leave_out(NO_EXAMPLES, intent.place)
            for example in intent["examples"]:
                text = example["text"].text
                if part := _parse_references(text, declared, entities):
                    templates.append(Template(example.place, text, part, label, language))
                else:
                    spans = tuple(map(_mention, example["mentions"]))
                    rows.append(Row(example.place, text, label, spans, language=language))
        # The entities that Watson makes for the options of an action's step are replies, not slots.
        yield from mark_listed_values(rows, [] if titles else list(entities.choices), reading)
        yield from expand(templates, reading, PER_SAMPLE)
        for example in skill["counterexamples"]:
            yield Row(example.place, example["text"].text, NO_INTENT, language=language)


def _mention(mention: Entry) -> Span:
    offsets = [offset.integer for offset in mention["location"]]
    if len(offsets) != 2:
        raise mention.error("expected a location with a start and an end")
    return Span(mention["entity"].text, offsets[0], offsets[1])


def _parse_references(text: str, declared: set[str], entities: Entities) -> Part | None:
    """The template for an example that names an entity in the place of its value."""
    parts: list[Part] = []
    end = 0
    for match in _ENTITY.finditer(text):
        name, words = match[1], match[2] or match[3]
        if name in declared:
            parts += [text[end : match.start()], Slot(name, words) if words else entities.slot(name, name)]
            end = match.end()
    return Series([*parts, text[end:]]) if parts else None
