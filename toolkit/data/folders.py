"""Decides which files of a folder or an archive hold its examples, and counts those that are passed over."""

import re
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import PurePosixPath

from bitintent.core.errors import BitintentError
from bitintent.data.catalogue import products_of, read_lines, read_named_files, read_products
from bitintent.data.dataset import Row
from bitintent.data.documents import YAML_SUFFIXES, Entry, parse_documents
from bitintent.data.products import (
    rasa_markdown,
    text_files,
)
from bitintent.data.reading import Reading
from bitintent.data.selection import split_of_file
from bitintent.data.source import Files, Source
from bitintent.data.tables import delimited

_TABLE_SUFFIXES = (*delimited.SUFFIXES, ".xlsx", ".parquet", ".jsonl", ".ndjson", ".conll", ".conllu")
# A key with a list of sentences, or one record's sentence just before its intent.
_SENTENCES_KEY = re.compile(
    r'\b(utterances|examples?|patterns|sentences)"? *:\s*(\[\s*[^\s\]]|[|-])|"text": *"[^"]*",\s*"(intent|label)"'
)


def read_folder(files: Files, reading: Reading, read_file: Callable[[Source], Iterable[Row]]) -> Iterable[Row]:
    """The rows of a product's files, of a file for each split, or of a text file for each intent."""
    files = _training_files(files, reading)
    if (rows := read_named_files(files)) is not None:
        return rows
    if splits := _split_files(files):
        _leave_out_tables([source for path, source in files.items() if path not in splits])
        return (row._replace(split=split) for path, split in splits.items() for row in read_file(files[path]))
    documents = [
        document
        for source in files.values()
        if source.suffix in (".json", *YAML_SUFFIXES)
        for document in parse_documents(source, is_yaml=source.suffix != ".json")
    ]
    markdown = [source for source in files.values() if source.suffix == ".md" and rasa_markdown.recognises(source)]
    if markdown or products_of(documents):
        _leave_out_tables(files.values())
        _leave_out_unknown(documents)
        return chain(read_products(documents, reading), *map(read_lines, markdown))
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
    if len(splits) == 1 and any(suffix in (".json", ".txt") for _, suffix in kinds):
        return {}  # `train` by itself may as well be an intent about railways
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
    known = {document.source.name for document in documents if products_of([document])}
    for source in {document.source.name: document.source for document in documents}.values():
        is_dialogue = re.search(r"^(stories|rules|responses):", source.text, re.MULTILINE)
        if source.name not in known and not is_dialogue and _SENTENCES_KEY.search(source.text):
            source.reading.leave_out("files of no known format", source.name)
