"""An app exported from Wit.ai: `utterances/*.json` and `entities/*.json`, or before 2020 `expressions.json`."""

import re
from collections.abc import Iterator

from bitintent.data.annotations import from_utf16
from bitintent.data.dataset import Row, Span
from bitintent.data.documents import Entry
from bitintent.data.reading import NO_INTENT, Reading


def recognises(document: Entry) -> bool:
    match document.value:
        case {"utterances": [{"text": _, "traits": _}, *_]}:
            return True
        case {"data": [{"text": _}, *_]}:
            return document.source.path.stem.startswith("expressions")
    return False


def read(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    for document in documents:
        if recognises(document):
            for utterance in document["utterances"] or document["data"]:
                row = _row(utterance, reading)
                if row.label or not reading.labelled:
                    yield row
                elif utterance.has("traits") and not row.spans:  # Wit now takes such an utterance to be out of scope
                    yield row._replace(label=NO_INTENT)
                else:
                    reading.leave_out("examples with no intent", row.place)
        elif document.has("name", "keywords"):
            for keyword in document["keywords"]:
                reading.add_value(document["name"].text, keyword["keyword"].text, keyword["synonyms"].texts)
        elif document.has("data") and document["data"].has("name", "values"):
            name = document["data"]["name"].text
            for value in document["data"]["values"] if name != "intent" else ():
                reading.add_value(name, value["value"].text, value["expressions"].texts)


def _row(utterance: Entry, reading: Reading) -> Row:
    text = utterance["text"].text
    label = utterance["intent"].text
    spans = []
    for entity in utterance["entities"]:
        name, _, role = entity["entity"].text.partition(":")
        if name == "intent":  # older apps had the intent as an entity, whose value is quoted
            label = entity["value"].text.strip('"')
        elif entity.has("start", "end"):
            slot = (role or entity["role"].text or name).removeprefix("wit$")
            reading.add_slot(slot, name)
            spans.append(Span(slot, *_offsets(text, entity)))
    return Row(utterance.place, text, label, tuple(spans))


def _offsets(text: str, entity: Entry) -> tuple[int, int]:
    """Wit trims a text's spaces after it has counted them, so the entity's `body` is surer than its offsets."""
    start, end = from_utf16(text, entity["start"].integer, entity["end"].integer)
    body = entity["body"].text.strip()
    found = [match.span() for match in re.finditer(re.escape(body), text)] if body else []
    return min(found, key=lambda span: abs(span[0] - start), default=(start, end))
