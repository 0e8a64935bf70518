"""A bot exported from Amazon Lex: one file in version 1, and a file for each intent, slot and type in version 2."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from bitintent.data.dataset import Row
from bitintent.data.documents import Entry
from bitintent.data.products.alexa import SLOT_REPLIES, sample_templates
from bitintent.data.reading import Reading
from bitintent.data.templates.parts import Template
from bitintent.data.templates.sampling import PER_SAMPLE, expand
from bitintent.data.templates.syntax import Entities


def recognises(document: Entry) -> bool:
    match _resource(document).value:
        case {"name": _, "sampleUtterances": _} | {"name": _, "slotTypeName": _}:
            return True
        case {"intents": list(intents)}:
            return any(isinstance(intent, dict) and {"name", "sampleUtterances"} <= set(intent) for intent in intents)
    return False


def _resource(document: Entry) -> Entry:
    return document["resource"] if document.has("resource") else document


def read(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    by_locale: defaultdict[str, list[Entry]] = defaultdict(list)
    for document in map(_resource, documents):
        if document.has():
            by_locale[document["locale"].text or _locale(document.source.path)].append(document)
    templates = [each for locale, parts in by_locale.items() for each in _templates(parts, Entities(reading, locale))]
    return expand(templates, reading, PER_SAMPLE)


def _locale(path: PurePosixPath) -> str:
    return next((folder.name for folder in path.parents if folder.parent.name == "BotLocales"), "")


def _templates(documents: list[Entry], entities: Entities) -> Iterator[Template]:
    slot_files: defaultdict[PurePosixPath, list[Entry]] = defaultdict(list)  # by their intent's folder
    for document in documents:
        if document.has("slotTypeName"):  # Intents/NAME/Slots/NAME/Slot.json
            slot_files[document.source.path.parent.parent.parent].append(document)
        for slot_type in document["slotTypes"] or [document]:
            for value in slot_type["enumerationValues"]:
                entities.add(slot_type["name"].text, value["value"].text, value["synonyms"].texts)
            for value in slot_type["slotTypeValues"]:
                synonyms = [synonym["value"].text for synonym in value["synonyms"]]
                entities.add(slot_type["name"].text, value["sampleValue"]["value"].text, synonyms)

    for document in filter(recognises, documents):
        for intent in [] if document.has("slotTypeName") else document["intents"] or [document]:
            slots = [*intent["slots"], *slot_files[document.source.path.parent]]
            for slot in slots:
                replies = slot["sampleUtterances"] or slot["valueElicitationSetting"]["sampleUtterances"]
                entities.reading.leave_out(SLOT_REPLIES, slot.place, len(replies.each()))
            slot_types = {slot["name"].text: slot["slotType"].text or slot["slotTypeName"].text for slot in slots}
            samples = [each["utterance"] if each.has() else each for each in intent["sampleUtterances"]]
            yield from sample_templates(intent, samples, slot_types, entities)
