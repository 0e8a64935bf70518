"""The tables of formats. A new format is a module in `products`, and a line in one of the three tables here."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from bitintent.data.dataset import Row
from bitintent.data.documents import JSON_SUFFIXES, YAML_SUFFIXES, Entry, parse_documents
from bitintent.data.products import (
    alexa,
    botpress,
    clu,
    conll,
    dialogflow,
    dialogflow_cx,
    fasttext,
    home_assistant,
    lex,
    luis,
    mycroft,
    rasa,
    rasa_markdown,
    rhasspy,
    seq_in,
    snips,
    watson,
    wit,
)
from bitintent.data.reading import Reading
from bitintent.data.source import Files, Source
from bitintent.data.tables import delimited, records

# JSON or YAML. If a format recognises one document, its reader is given all those of the file or the folder.
DOCUMENT_FORMATS = {
    "Rasa YAML": (rasa.recognises_yaml, rasa.read_yaml),
    "Rasa JSON": (rasa.recognises_json, rasa.read_json),
    "Snips YAML": (snips.recognises_yaml, snips.read_yaml),
    "Snips JSON": (snips.recognises_json, snips.read_json),
    "a LUIS export": (luis.recognises, luis.read),
    "a CLU export": (clu.recognises, clu.read),
    "a Dialogflow agent": (dialogflow.recognises, dialogflow.read),
    "a Dialogflow CX agent": (dialogflow_cx.recognises, dialogflow_cx.read),
    "an Alexa skill": (alexa.recognises, alexa.read),
    "a Lex bot": (lex.recognises, lex.read),
    "a Watson skill": (watson.recognises, watson.read),
    "a Wit app": (wit.recognises, wit.read),
    "a Botpress bot": (botpress.recognises, botpress.read),
    "Home Assistant's templates": (home_assistant.recognises, home_assistant.read),
}
# One file of lines.
LINE_FORMATS = {
    "Rasa Markdown": (rasa_markdown.recognises, rasa_markdown.read),
    "fastText lines": (fasttext.recognises, fasttext.read),
    "CoNLL": (conll.recognises, conll.read),
}
# Files that are known by their names, and are read together.
FOLDER_FORMATS = {
    "seq.in folders": (seq_in.recognises, seq_in.read),
    "Mycroft's templates": (mycroft.recognises, mycroft.read),
    "Rhasspy's templates": (rhasspy.recognises, rhasspy.read),
}

_JSON_OPENING = re.compile(r'\[?\s*(\{\s*"|\[\s*")')
_YAML_OPENING = re.compile(r"^(nlu:|type: intent|intents:) *$", re.MULTILINE)


def read_text_file(source: Source, companions: Files) -> Iterable[Row]:
    """The rows of a text file of any format. `companions` are the files beside it that its format may need."""
    if (rows := read_named_files({PurePosixPath(source.path.name): source} | companions)) is not None:
        return rows
    opening = source.text[:5000].lstrip()
    if source.suffix in JSON_SUFFIXES or (source.suffix not in YAML_SUFFIXES and _JSON_OPENING.match(opening)):
        return _read_documents(source, {}, is_yaml=False)
    if source.suffix in YAML_SUFFIXES or _YAML_OPENING.search(opening):
        return _read_documents(source, companions, is_yaml=True)
    return read_lines(source)


def read_lines(source: Source) -> Iterable[Row]:
    for name, (recognises, read) in LINE_FORMATS.items():
        if recognises(source):
            source.note(name)
            return read(source)
    return delimited.read(source)


def _read_documents(source: Source, companions: Files, *, is_yaml: bool) -> Iterable[Row]:
    documents = parse_documents(source, is_yaml=is_yaml)
    # The lines of JSON Lines are records. Asking every product about each would only be slow.
    if products_of(documents if is_yaml else documents[:1]):
        for companion in companions.values():
            documents += parse_documents(companion, is_yaml=is_yaml)
        return read_products(documents, source.reading)
    source.note("YAML" if is_yaml else "JSON" if len(documents) == 1 else "JSON Lines")
    return records.read(documents, source.reading)


def products_of(documents: list[Entry]) -> dict[str, Entry]:
    """Each format that recognises one of `documents`, and the first such document."""
    found = {name: next(filter(recognises, documents), None) for name, (recognises, _) in DOCUMENT_FORMATS.items()}
    return {name: document for name, document in found.items() if document is not None}


def read_products(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    for name, document in products_of(documents).items():
        document.source.note(name)
        yield from DOCUMENT_FORMATS[name][1](documents, reading)


def read_named_files(files: Files) -> Iterable[Row] | None:
    for name, (recognises, read) in FOLDER_FORMATS.items():
        if recognises(files):
            next(iter(files.values())).reading.formats[name] = None
            return read(files)
    return None
