"""Snips NLU's JSON, whose sentences are cut into pieces at their slots, and its YAML."""

import re
from collections.abc import Iterator

from bitintent.data.dataset import Row
from bitintent.data.documents import Entry
from bitintent.data.reading import NO_EXAMPLES, Reading
from bitintent.data.spans import Piece, join_pieces
from bitintent.data.templates.parts import Part, Series, Slot, Template
from bitintent.data.templates.sampling import expand
from bitintent.data.templates.syntax import Entities

_SLOT = re.compile(r"\[([^\[\]:]+)(?::([^\[\]]*))?\](?:\(([^()]*)\))?")  # [slot:entity](words), or [slot] alone


def recognises_json(document: Entry) -> bool:
    match document.value:
        case {"intents": dict(intents), "language": _}:
            return any(isinstance(intent, dict) and "utterances" in intent for intent in intents.values())
        case dict(intents) if intents:  # the form of Snips's benchmark
            return all(_begins_with_pieces(utterances) for utterances in intents.values())
    return False


def _begins_with_pieces(utterances: object) -> bool:
    match utterances:
        case [{"data": [{"text": _}, *_]}, *_]:
            return True
    return False


def read_json(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    for document in filter(recognises_json, documents):
        if document.has("language"):
            intents = {name: intent["utterances"] for name, intent in document["intents"].pairs()}
            for name, entity in document["entities"].pairs():
                for value in entity["data"]:
                    reading.add_value(name, value["value"].text, value["synonyms"].texts)
        else:
            intents = dict(document.pairs())
        for intent, utterances in intents.items():
            if not utterances:
                reading.leave_out(NO_EXAMPLES, utterances.place)
            for utterance in utterances:
                text, spans = join_pieces(_piece(piece, reading) for piece in utterance["data"])
                yield Row(utterance.place, text, intent, spans)


def _piece(piece: Entry, reading: Reading) -> Piece:
    slot = piece["slot_name"].text or piece["entity"].text
    if slot:
        reading.add_slot(slot, piece["entity"].text)
    return Piece(piece["text"].text, slot)


def recognises_yaml(document: Entry) -> bool:
    return document.has("type", "name") and document["type"].value in ("intent", "entity")


def read_yaml(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    """A slot that is given no words takes one of its entity's values."""
    documents = list(filter(recognises_yaml, documents))
    entities = Entities(reading)
    for document in documents:
        for value in document["values"]:
            first, *synonyms = value.texts or [""]
            entities.add(document["name"].text, first, synonyms)
    templates = []
    for document in documents:
        slot_types = {slot["name"].text: slot["entity"].text for slot in document["slots"]}
        if document["type"].text == "intent" and not document["utterances"]:
            reading.leave_out(NO_EXAMPLES, document.place)
        for utterance in document["utterances"]:
            if not isinstance(utterance.value, str):
                raise utterance.error("this utterance is not text. Put it in quotes")
            part = _parse(utterance.text, slot_types, entities)
            templates.append(Template(utterance.place, utterance.text, part, document["name"].text))
    return expand(templates, reading, most=1)


def _parse(text: str, slot_types: dict[str, str], entities: Entities) -> Part:
    parts: list[Part] = []
    end = 0
    for match in _SLOT.finditer(text):
        name, entity, words = match.groups()
        slot = entities.slot(name, entity or slot_types.get(name, name))
        parts += [text[end : match.start()], Slot(name, words) if words else slot]
        end = match.end()
    return Series([*parts, text[end:]])
