"""An app exported from Microsoft's LUIS."""

from collections.abc import Iterator
from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.data.annotations import read_offsets
from bitintent.data.dataset import Row
from bitintent.data.documents import Entry
from bitintent.data.reading import NO_EXAMPLES, REGEXES, Reading
from bitintent.data.spans import slot_name
from bitintent.data.templates.parts import Part, Template
from bitintent.data.templates.sampling import PER_SAMPLE, expand
from bitintent.data.templates.syntax import Entities, as_hassil, parse_hassil
from bitintent.data.values import mark_listed_values


def recognises(document: Entry) -> bool:
    return document.has("luis_schema_version", "utterances")


def read(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    for app in filter(recognises, documents):
        language = app["culture"].text
        entities = Entities(reading, language)
        for entity in app["closedLists"]:
            for value in entity["subLists"]:
                entities.add(entity["name"].text, value["canonicalForm"].text, value["list"].texts)
        for regex in app["regex_entities"]:
            reading.leave_out(REGEXES, regex.place)
        used = {"None"} | {example["intent"].text for example in [*app["utterances"], *app["patterns"]]}
        for intent in app["intents"]:
            if intent["name"].text not in used:
                reading.leave_out(NO_EXAMPLES, intent.place)
        rows = [utterance_row(utterance, language, reading) for utterance in app["utterances"]]
        yield from mark_listed_values(rows, list(entities.choices), reading)
        yield from expand(_patterns(app, entities), reading, PER_SAMPLE)


def utterance_row(utterance: Entry, language: str, reading: Reading) -> Row:
    text = utterance["text"].text
    spans = read_offsets(text, utterance["entities"])
    return Row(utterance.place, text, _label(utterance, reading), spans, language=language)


def _label(example: Entry, reading: Reading) -> str:
    intent = example["intent"].text
    return reading.fallback_label(intent) if intent == "None" else intent


def _patterns(app: Entry, entities: Entities) -> Iterator[Template]:
    """A pattern is a template, such as `(book|get) [me] a flight to {city:destination}`."""
    reading = entities.reading

    def slot_of(reference: Any) -> Part:
        entity = reference.list_name.removeprefix("@")
        role = "" if reference.slot_name == reference.list_name else reference.slot_name.lstrip(":")
        return entities.slot(slot_name(reading, entity, role), entity)

    for pattern in app["patterns"]:
        text = pattern["pattern"].text
        try:
            part = parse_hassil(pattern.place, as_hassil(text).replace("<", r"\<"), slot_of, lambda _: None)
        except BitintentError:
            reading.leave_out("patterns that could not be parsed", pattern.place)
        else:
            yield Template(pattern.place, text, part, _label(pattern, reading), entities.language)
