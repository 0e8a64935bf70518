"""A project exported from Microsoft's Conversational Language Understanding, which followed LUIS."""

from collections.abc import Iterator

from bitintent.data.dataset import Row
from bitintent.data.documents import Entry
from bitintent.data.products.luis import utterance_row
from bitintent.data.reading import NO_EXAMPLES, Reading
from bitintent.data.selection import split_named
from bitintent.data.values import mark_listed_values


def recognises(document: Entry) -> bool:
    return document.has("assets") and document["assets"].has("utterances")


def read(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    for project in filter(recognises, documents):
        assets = project["assets"]
        listed = [entity for entity in assets["entities"] if entity["list"]]
        for entity in listed:
            for value in entity["list"]["sublists"]:
                for synonyms in value["synonyms"]:
                    said = synonyms["values"].texts
                    reading.add_value(entity["category"].text, value["listKey"].text, said, synonyms["language"].text)
        used = {"None"} | {utterance["intent"].text for utterance in assets["utterances"]}
        for intent in assets["intents"]:
            if intent["category"].text not in used:
                reading.leave_out(NO_EXAMPLES, intent.place)
        rows = []
        for utterance in assets["utterances"]:
            row = utterance_row(utterance, utterance["language"].text or project["metadata"]["language"].text, reading)
            rows.append(row._replace(split=split_named(utterance["dataset"].text)))
        yield from mark_listed_values(rows, [entity["category"].text for entity in listed], reading)
