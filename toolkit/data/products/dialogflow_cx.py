"""A Dialogflow CX agent's JSON package: `intents/NAME/NAME.json` and `intents/NAME/trainingPhrases/LANGUAGE.json`.

The APIs of CX and ES give an intent as one object with the same keys, which is read too.
"""

from collections.abc import Iterator

from bitintent.data.dataset import Row
from bitintent.data.documents import Entry
from bitintent.data.reading import NO_EXAMPLES, Reading
from bitintent.data.spans import Piece, join_pieces


def recognises(document: Entry) -> bool:
    match document.value:
        case {"trainingPhrases": [{"parts": _}, *_]}:
            return True
        case {"intents": list(intents)}:
            return any(isinstance(each, dict) and {"displayName", "trainingPhrases"} <= set(each) for each in intents)
    return False


def read(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    # A folder's name has some characters escaped, so names come from the file that describes the folder.
    described = {document.source.path.parent: document for document in documents if document.has("displayName")}
    with_phrases = set()
    for document in documents:
        path = document.source.path
        folder = path.parent.parent
        owner = described.get(folder, Entry({"displayName": folder.name}, document.place, document.source))
        if path.parent.name == "entities" and document.has("entities"):
            for entity in document["entities"]:
                reading.add_value(owner["displayName"].text, entity["value"].text, entity["synonyms"].texts, path.stem)
        elif recognises(document) and path.parent.name == "trainingPhrases":
            with_phrases.add(folder)
            yield from _phrases(owner, document["trainingPhrases"], path.stem, reading)
        elif recognises(document):
            with_phrases.add(path.parent)
            for intent in document["intents"] or [document]:
                yield from _phrases(intent, intent["trainingPhrases"], "", reading)
    for folder, intent in described.items():
        if folder.parent.name == "intents" and folder not in with_phrases and not intent["isFallback"]:
            reading.leave_out(NO_EXAMPLES, intent.place)


def _phrases(intent: Entry, phrases: Entry, language: str, reading: Reading) -> Iterator[Row]:
    name = intent["displayName"].text
    label = reading.fallback_label(name) if intent["isFallback"] else name
    if not phrases and not intent["isFallback"]:
        reading.leave_out(NO_EXAMPLES, intent.place)
    for parameter in intent["parameters"]:
        reading.add_slot(parameter["id"].text, parameter["entityType"].text.removeprefix("@"))
    for phrase in phrases:
        pieces = [Piece(part["text"].text, part["parameterId"].text or part["alias"].text) for part in phrase["parts"]]
        text, spans = join_pieces(pieces)
        yield Row(phrase.place, text, label, spans, language=phrase["languageCode"].text or language)
