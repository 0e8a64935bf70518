"""A Dialogflow ES agent: `intents/NAME.json`, with its phrases in `NAME_usersays_LANGUAGE.json`.

Version 1 kept the phrases inside the intent, under `userSays` or, at first, `templates`.
Entities are laid out in the same two ways.
"""

import re
from collections.abc import Iterator

from bitintent.data.dataset import Row
from bitintent.data.documents import Entry
from bitintent.data.reading import NO_EXAMPLES, Reading
from bitintent.data.spans import Piece, join_pieces
from bitintent.data.templates.parts import Part, Series, Template
from bitintent.data.templates.sampling import expand
from bitintent.data.templates.syntax import Entities

_COMPANION = re.compile(r"(?P<owner>.+)_(?P<kind>usersays|entries)_(?P<language>[\w-]+)")
_ENTITY = re.compile(r"@([\w.-]*\w)(?::([\w-]+))?")  # in a template: @sys.date:when


def recognises(document: Entry) -> bool:
    is_inline = document.has("userSays") or document.has("name", "templates", "responses")
    return is_inline or bool(_COMPANION.fullmatch(document.source.path.stem))


def read(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    by_path = {document.source.path: document for document in documents}
    agents = [document for path, document in by_path.items() if path.name == "agent.json"]
    default_language = agents[0]["language"].text if agents else ""
    entities = Entities(reading)
    intents = []  # each with its name, a list of its phrases, and their language
    for path, document in by_path.items():
        if companion := _COMPANION.fullmatch(path.stem):
            owner = by_path.get(path.with_stem(companion["owner"]), Entry(None, document.place, document.source))
            name = owner["name"].text or companion["owner"]
            if companion["kind"] == "usersays":
                intents.append((owner, name, document, companion["language"]))
            elif reading.wants(companion["language"]):
                _add_entries(entities, name, document)
        elif document.has("entries"):
            _add_entries(entities, document["name"].text, document["entries"])
        elif recognises(document) or (document.has("name") and path.parent.name == "intents"):
            phrases = document["userSays"] or document["templates"]
            intents.append((document, document["name"].text or path.stem, phrases, default_language))

    with_phrases = {name for _, name, phrases, _ in intents if phrases}
    for name, intent in {name: intent for intent, name, _, _ in intents}.items():
        if name not in with_phrases and not intent["fallbackIntent"]:
            reading.leave_out(NO_EXAMPLES, intent.place)
    templates = []
    for intent, name, phrases, language in intents:
        label = reading.fallback_label(name) if intent["fallbackIntent"] else name
        for phrase in phrases:
            pieces = [_piece(piece, reading) for piece in phrase["data"]] if phrase.has() else [Piece(phrase.text)]
            text, spans = join_pieces(pieces)
            if not phrase.has() or phrase["isTemplate"]:
                templates.append(Template(phrase.place, text, _parse_template(text, entities), label, language))
            else:
                yield Row(phrase.place, text, label, spans, language=language)
    yield from expand(templates, reading, most=1)


def _add_entries(entities: Entities, name: str, entries: Entry) -> None:
    for entry in entries:
        if "@" in entry["value"].text:
            entities.reading.leave_out("entries of a composite entity", entry.place)
        else:
            entities.add(name, entry["value"].text, entry["synonyms"].texts, is_said=not entry["synonyms"])


def _piece(piece: Entry, reading: Reading) -> Piece:
    entity = piece["meta"].text.removeprefix("@")
    if entity in ("", "sys.ignore"):
        return Piece(piece["text"].text)
    slot = piece["alias"].text or entity.removeprefix("sys.")
    reading.add_slot(slot, entity)
    return Piece(piece["text"].text, slot)


def _parse_template(text: str, entities: Entities) -> Part:
    first, *rest = _ENTITY.split(text)
    parts: list[Part] = [first]
    for entity, alias, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        parts += [entities.slot(alias or entity.removeprefix("sys."), entity), after]
    return Series(parts)
