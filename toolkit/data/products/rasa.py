"""Rasa's YAML, whose `nlu` lists intents, synonyms, lookup tables and regexes, and its older JSON."""

from collections.abc import Iterable, Iterator

from bitintent.core.errors import BitintentError
from bitintent.data.annotations import read_offsets
from bitintent.data.dataset import Row
from bitintent.data.documents import Entry
from bitintent.data.reading import NO_EXAMPLES, REGEXES, Reading
from bitintent.data.spans import read_markup

KINDS = ("intent", "synonym", "lookup", "regex")
_FALLBACKS = ("out_of_scope", "nlu_fallback")


def recognises_yaml(document: Entry) -> bool:
    return document.has("nlu") and not isinstance(document["nlu"].value, dict)  # endpoints.yml has a server there


def read_yaml(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    for document in filter(recognises_yaml, documents):
        for entry in document["nlu"]:
            kinds = [kind for kind in KINDS if entry.has(kind)]
            if len(kinds) != 1 or not entry.has("examples"):
                keys = [key for key, _ in entry.pairs()]
                raise entry.error(f"expected 'examples' and one of {', '.join(KINDS)}, but the keys are {keys!r:.80}")
            examples = list(_examples(entry["examples"]))
            yield from read_section(entry.place, kinds[0], entry[kinds[0]].text, examples, reading)


def _examples(examples: Entry) -> Iterator[tuple[str, str]]:
    """The place and text of each example, from a block of dashed lines or from a list."""
    if not isinstance(examples.value, str):
        for item in examples.each():
            text = item["text"].text if item.has() else item.text
            if not text:
                raise item.error("this example has no text. Quote one that holds a colon")
            yield item.place, text
        return
    if getattr(examples.value, "style", "|") in ("", None, ">") and " - " in examples.text:
        raise examples.error("these examples run together. Write 'examples: |'")
    first = getattr(examples.value, "line", 0) + 1
    for number, line in enumerate(map(str.strip, examples.text.split("\n")), first):
        place = f"{examples.source.name}, line {number}"
        if line.startswith("-"):
            yield place, line[1:]
        elif line and not line.startswith("#"):
            raise BitintentError(f"{place}: an example must begin with a dash")


def read_section(place: str, kind: str, name: str, examples: list[tuple[str, str]], reading: Reading) -> Iterable[Row]:
    """The rows of an intent. A section of another kind adds to `reading`."""
    texts = [text.strip() for _, text in examples]
    if kind == "synonym":
        reading.synonyms[name.strip()] += texts
    elif kind == "lookup":
        for text in texts:
            reading.add_value(name.strip(), text)
    elif kind == "regex":
        reading.leave_out(REGEXES, place, len(texts))
    elif not examples:
        reading.leave_out(NO_EXAMPLES, place)
    else:
        return [read_markup(Row(at, text, _label(name, reading)), reading, certain=True) for at, text in examples]
    return []


def _label(intent: str, reading: Reading) -> str:
    """A retrieval intent's name has a second part, as in `out_of_scope/non_english`."""
    return reading.fallback_label(intent) if intent.strip().partition("/")[0] in _FALLBACKS else intent


def recognises_json(document: Entry) -> bool:
    return document.has("rasa_nlu_data")


def read_json(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    for document in filter(recognises_json, documents):
        data = document["rasa_nlu_data"]
        for synonym in data["entity_synonyms"]:
            reading.synonyms[synonym["value"].text] += synonym["synonyms"].texts
        for table in data["lookup_tables"]:
            if isinstance(table["elements"].value, str):
                reading.leave_out("lookup tables in another file", table.place)
                continue
            for element in table["elements"]:
                reading.add_value(table["name"].text, element.text)
        for regex in data["regex_features"]:
            reading.leave_out(REGEXES, regex.place)
        for example in [*data["common_examples"], *data["intent_examples"], *data["entity_examples"]]:
            text, intent = example["text"].text, example["intent"].text
            if intent or not reading.labelled:
                yield Row(example.place, text, _label(intent, reading), read_offsets(text, example["entities"]))
            else:  # Rasa lets an example show entities alone
                reading.leave_out("examples with no intent", example.place)
