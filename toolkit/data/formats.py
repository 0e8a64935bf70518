"""Tells the format of a file or a folder from its contents, and hands it to its reader.

A new format is a module in `products`, and a line in one of the three tables here.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path, PurePosixPath

from bitintent.core.errors import BitintentError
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
    text_files,
    watson,
    wit,
)
from bitintent.data.reading import Reading
from bitintent.data.selection import split_of_file
from bitintent.data.source import Files, Source, list_archive, list_folder, open_file
from bitintent.data.tables import delimited, parquet, records
from bitintent.data.unread import refuse_binary, refuse_text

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

_TABLE_SUFFIXES = (*delimited.SUFFIXES, ".xlsx", ".parquet", ".jsonl", ".ndjson", ".conll", ".conllu")
_JSON_OPENING = re.compile(r'\[?\s*(\{\s*"|\[\s*")')
_YAML_OPENING = re.compile(r"^(nlu:|type: intent|intents:) *$", re.MULTILINE)
# A key with a list of sentences, or one record's sentence just before its intent.
_SENTENCES_KEY = re.compile(
    r'\b(utterances|examples?|patterns|sentences)"? *:\s*(\[\s*[^\s\]]|[|-])|"text": *"[^"]*",\s*"(intent|label)"'
)


def read_rows(reading: Reading) -> Iterable[Row]:
    """The rows of the file or folder that `reading` names, as they are written."""
    path = Path(reading.options.path)
    if path.is_dir():
        return _read_folder(list_folder(reading.options.path, reading), reading)
    source = open_file(reading.options.path, reading)
    return _read_file(source, _companions(path, reading))


def _companions(path: Path, reading: Reading) -> Files:
    """The files beside `path` that its format needs: its labels and tags, or its slots' values."""
    if path.name == "seq.in":
        beside = [path.with_name("label"), path.with_name("seq.out")]
    elif path.suffix == ".intent":
        beside = sorted(path.parent.glob("*.entity"))
    elif path.suffix == ".ini":
        slots = list_folder(path.with_name("slots"), reading)
        return {"slots" / name: source for name, source in slots.items()}
    else:
        return {}
    return {PurePosixPath(file.name): open_file(file, reading) for file in beside if file.is_file()}


def _read_file(source: Source, companions: Files, *, in_archive: bool = False) -> Iterable[Row]:
    refuse_binary(source)
    if source.data.startswith(b"PAR1") and (source.data.endswith(b"PAR1") or source.suffix == ".parquet"):
        return parquet.read(source)
    if source.data.startswith(b"PK\x03\x04"):
        return _read_archive(source, in_archive)
    if source.reading.labelled:  # a corpus may hold any text
        refuse_text(source)
    if source.suffix in delimited.SUFFIXES:
        return _read_lines(source) if fasttext.recognises(source) else delimited.read(source)
    if (rows := _read_named_files({PurePosixPath(source.path.name): source} | companions)) is not None:
        return rows
    opening = source.text[:5000].lstrip()
    if source.suffix in JSON_SUFFIXES or (source.suffix not in YAML_SUFFIXES and _JSON_OPENING.match(opening)):
        return _read_documents(source, is_yaml=False)
    if source.suffix in YAML_SUFFIXES or _YAML_OPENING.search(opening):
        return _read_documents(source, is_yaml=True)
    return _read_lines(source)


def _read_archive(source: Source, in_archive: bool) -> Iterable[Row]:
    files = list_archive(source)
    if PurePosixPath("xl/workbook.xml") in files:
        from bitintent.data.tables import workbook

        return workbook.read(source)
    if in_archive:
        raise BitintentError(f"{source.name} is an archive inside another: unpack it")
    if len(files) == 1:
        return _read_file(next(iter(files.values())), {}, in_archive=True)
    return _read_folder(files, source.reading)


def _read_lines(source: Source) -> Iterable[Row]:
    for name, (recognises, read) in LINE_FORMATS.items():
        if recognises(source):
            source.note(name)
            return read(source)
    return delimited.read(source)


def _read_documents(source: Source, *, is_yaml: bool) -> Iterable[Row]:
    documents = parse_documents(source, is_yaml=is_yaml)
    # The lines of JSON Lines are records. Asking every product about each would only be slow.
    if _products_of(documents if is_yaml else documents[:1]):
        return _read_products(documents, source.reading)
    source.note("YAML" if is_yaml else "JSON" if len(documents) == 1 else "JSON Lines")
    return records.read(documents, source.reading)


def _products_of(documents: list[Entry]) -> dict[str, Entry]:
    """Each format that recognises one of `documents`, and the first such document."""
    found = {name: next(filter(recognises, documents), None) for name, (recognises, _) in DOCUMENT_FORMATS.items()}
    return {name: document for name, document in found.items() if document is not None}


def _read_products(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    for name, document in _products_of(documents).items():
        document.source.note(name)
        yield from DOCUMENT_FORMATS[name][1](documents, reading)


def _read_named_files(files: Files) -> Iterable[Row] | None:
    for name, (recognises, read) in FOLDER_FORMATS.items():
        if recognises(files):
            next(iter(files.values())).reading.formats[name] = None
            return read(files)
    return None


def _read_folder(files: Files, reading: Reading) -> Iterable[Row]:
    files = _training_files(files, reading)
    if (rows := _read_named_files(files)) is not None:
        return rows
    if splits := _split_files(files):
        _leave_out_tables([source for path, source in files.items() if path not in splits])
        return (
            row._replace(split=split)
            for path, split in splits.items()
            for row in _read_file(files[path], {}, in_archive=True)
        )
    documents = [
        document
        for source in files.values()
        if source.suffix in (".json", *YAML_SUFFIXES)
        for document in parse_documents(source, is_yaml=source.suffix != ".json")
    ]
    markdown = [source for source in files.values() if source.suffix == ".md" and rasa_markdown.recognises(source)]
    if markdown or _products_of(documents):
        _leave_out_tables(files.values())
        _leave_out_unknown(documents)
        return chain(_read_products(documents, reading), *map(_read_lines, markdown))
    if text_files.recognises(files):
        reading.formats["a text file for each intent"] = None
        return text_files.read(files)
    raise BitintentError(
        f"{reading.options} holds no files of a known product, no train and test files, "
        "nor a text file for each intent. Name a table itself"
    )


def _training_files(files: Files, reading: Reading) -> Files:
    """Of a Dialogflow agent or a Rasa project, the files for training. Others are for testing, or are its code's."""
    agents = [path for path in files if path.name == "agent.json"]
    projects = [path for path in files if path.name in ("domain.yml", "config.yml")]
    if len(agents) > 1:
        raise BitintentError(f"{reading.options} holds {len(agents)} Dialogflow agents: name one")
    if agents:
        wanted = {agents[0].with_name(name) for name in ("agent.json", "intents", "entities", "entityTypes")}
    elif projects:
        wanted = {projects[0].with_name("data")}
    else:
        return files
    return {path: source for path, source in files.items() if wanted.intersection([path, *path.parents])} or files


def _split_files(files: Files) -> dict[PurePosixPath, str]:
    """The files that are named for a split, as `train.csv` is, if one is for training and all are of one kind."""
    splits = {path: split for path, source in files.items() if (split := split_of_file(source.path))}
    kinds = {(path.parent, files[path].suffix) for path in splits}
    if "train" not in splits.values() or not any(suffix in (*_TABLE_SUFFIXES, ".json", ".txt") for _, suffix in kinds):
        return {}
    others = [source for path, source in files.items() if path not in splits]
    if any(suffix in (".json", ".txt") for _, suffix in kinds):  # `train` may as well be an intent about railways
        is_intent = any(source.suffix == suffix for source in others for _, suffix in kinds)
        if is_intent or len(splits) == 1:
            return {}
    if len(kinds) > 1:
        names = " and ".join(str(path) for path, split in splits.items() if split == "train")
        raise BitintentError(f"the splits are in several folders or formats, as in {names:.200}: name one")
    return splits


def _leave_out_tables(sources: Iterable[Source]) -> None:
    for source in sources:
        if source.suffix in _TABLE_SUFFIXES:
            source.reading.leave_out("tables in the folder (name one to read it)", source.name)


def _leave_out_unknown(documents: list[Entry]) -> None:
    """Count the files that seem to hold sentences, and that no format recognises."""
    known = {document.source.name for document in documents if _products_of([document])}
    for source in {document.source.name: document.source for document in documents}.values():
        is_dialogue = re.search(r"^(stories|rules|responses):", source.text, re.MULTILINE)
        if source.name not in known and not is_dialogue and _SENTENCES_KEY.search(source.text):
            source.reading.leave_out("files of no known format", source.name)
