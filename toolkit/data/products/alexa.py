"""An Alexa skill's interaction model, whose samples have `{slot}` where a value goes."""

import re
from collections.abc import Iterator

from bitintent.data.dataset import Row
from bitintent.data.documents import Entry
from bitintent.data.reading import NO_EXAMPLES, Reading
from bitintent.data.templates.parts import Template
from bitintent.data.templates.sampling import PER_SAMPLE, expand
from bitintent.data.templates.syntax import Entities, parse_placeholders

FALLBACK = "AMAZON.FallbackIntent"
SLOT_REPLIES = "replies to a slot's prompt"  # a reason for `Reading.leave_out`
_LOCALE = re.compile(r"[a-z]{2}-[A-Z]{2}")  # a model's file is named for its locale


def recognises(document: Entry) -> bool:
    match _language_model(document).value:
        case {"intents": list(intents)}:
            return any(isinstance(intent, dict) and {"name", "samples"} <= set(intent) for intent in intents)
    return False


def _language_model(document: Entry) -> Entry:
    """Older versions of the file lack one or both of the outer objects."""
    for key in ("interactionModel", "languageModel"):
        if document.has(key):
            document = document[key]
    return document


def read(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    templates: list[Template] = []
    for model in map(_language_model, filter(recognises, documents)):
        stem = model.source.path.stem
        entities = Entities(reading, stem if _LOCALE.fullmatch(stem) else "")
        for slot_type in model["types"]:
            for value in slot_type["values"]:
                entities.add(slot_type["name"].text, value["name"]["value"].text, value["name"]["synonyms"].texts)
        for intent in model["intents"]:
            slot_types = {slot["name"].text: slot["type"].text for slot in intent["slots"]}
            for slot in intent["slots"]:
                reading.leave_out(SLOT_REPLIES, slot.place, len(slot["samples"].texts))
            templates += sample_templates(intent, list(intent["samples"]), slot_types, entities)
    return expand(templates, reading, PER_SAMPLE)


def sample_templates(
    intent: Entry, samples: list[Entry], slot_types: dict[str, str], entities: Entities
) -> Iterator[Template]:
    """The samples of one of Alexa's or Lex's intents. Amazon keeps the built-in intents' own samples to itself."""
    reading = entities.reading
    label = intent["name"].text
    if FALLBACK in (label, intent["parentIntentSignature"].text):
        label = reading.fallback_label(label)
    elif not samples and reading.wants(entities.language):
        reading.leave_out(NO_EXAMPLES, f"{intent.place} ({label:.60})")
    for sample in samples:
        part = parse_placeholders(sample.text, slot_types, entities)
        yield Template(sample.place, sample.text, part, label, entities.language)
