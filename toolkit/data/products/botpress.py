"""A Botpress bot, up to version 12: a JSON file for each intent, entity and question."""

from collections.abc import Iterator

from bitintent.data.dataset import Row
from bitintent.data.documents import Entry
from bitintent.data.reading import NO_EXAMPLES, Reading
from bitintent.data.spans import read_markup

_QUESTION = "__qna__"  # begins the name of the intent that Botpress makes from a question


def recognises(document: Entry) -> bool:
    match document.value:
        case {"name": _, "utterances": dict()} | {"name": _, "utterances": list(), "contexts": _}:
            return True
        case {"id": _, "data": {"questions": _}} | {"qnas": list()}:
            return True
    return False


def read(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    intents: dict[str, Entry] = {}  # a question may be there twice, as itself and as an intent
    for document in documents:
        if document.has("name", "occurrences") or document.has("name", "occurences"):  # as version 11 spelled it
            for value in document["occurrences"] or document["occurences"]:
                reading.add_value(document["name"].text, value["name"].text, value["synonyms"].texts)
        elif recognises(document) and document.has("utterances"):
            name = document["name"].text
            if not name.startswith(_QUESTION):
                yield from _rows(name, document["utterances"], reading)
            else:
                intents.setdefault(name.removeprefix(_QUESTION), document["utterances"])
            for slot in document["slots"]:
                for entity in slot["entities"].texts or slot["entity"].texts:
                    reading.add_slot(slot["name"].text, entity)
        elif recognises(document):
            for question in document["qnas"] if document.has("qnas") else [document]:
                if question["data"]["enabled"].value is False:
                    reading.leave_out("disabled questions", question.place)
                else:
                    intents[question["id"].text] = question["data"]["questions"]
    for name, utterances in intents.items():
        yield from _rows(name, utterances, reading)


def _rows(intent: str, utterances: Entry, reading: Reading) -> Iterator[Row]:
    by_language = dict(utterances.pairs()) if utterances.has() else {"": utterances}
    if not any(by_language.values()):
        reading.leave_out(NO_EXAMPLES, utterances.place)
    label = reading.fallback_label(intent) if intent == "none" else intent
    for language, texts in by_language.items():
        for text in texts:
            yield read_markup(Row(text.place, text.text, label, language=language), reading, certain=True)
