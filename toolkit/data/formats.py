"""Tells a data file's format from its contents, and hands it to its reader."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row
from bitintent.data.delimited import read_delimited
from bitintent.data.dialogflow import read_agent
from bitintent.data.json_data import parse_json, read_json, read_product
from bitintent.data.markup import FASTTEXT_PREFIX, RASA_SECTION, read_fasttext, read_markdown
from bitintent.data.reading import Reading
from bitintent.data.source import Source, list_archive, list_folder, open_file

Files = dict[PurePosixPath, Source]

_YAML = (".yml", ".yaml")
_TABLES = (".csv", ".tsv")
_NOT_INTENTS = ("readme", "license", "licence", "requirements")


def read_rows(reading: Reading) -> Iterable[Row]:
    path = reading.options.path
    if Path(path).is_dir():
        return _read_folder(str(path), list_folder(path, reading))
    return _read_file(open_file(path, reading))


def _read_file(source: Source, in_archive: bool = False) -> Iterable[Row]:
    if source.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BitintentError(f"{source.name} is an old or password-protected workbook: save it as xlsx or CSV")
    if source.data.startswith(b"PK\x03\x04") and not in_archive:
        files = list_archive(source)
        if PurePosixPath("xl/workbook.xml") in files:
            from bitintent.data.workbook import read_workbook

            return read_workbook(source)
        if len(files) == 1:
            return _read_file(next(iter(files.values())), in_archive=True)
        return _read_folder(source.name, files)
    opening = source.text[:5000].lstrip()
    if source.suffix in (".json", ".jsonl", ".ndjson") or (
        source.suffix not in _TABLES and re.match(r'\[?\s*(\{\s*"|\[\s*")', opening)
    ):
        return read_json(source)
    if source.suffix in _YAML or (
        source.suffix not in _TABLES and re.search(r"^(nlu:|type: intent) *$", opening, re.MULTILINE)
    ):
        return _read_yaml(source)
    if source.suffix not in _TABLES and RASA_SECTION.search(source.text):
        return read_markdown(source)
    if any(word.startswith(FASTTEXT_PREFIX) for word in opening.partition("\n")[0].split()):
        return read_fasttext(source)
    return read_delimited(source)


def _read_yaml(source: Source) -> Iterator[Row]:
    from bitintent.data.yaml_data import read_yaml

    return read_yaml(source)


def _read_folder(name: str, files: Files) -> Iterator[Row]:
    agents = [path for path in files if path.name == "agent.json"]
    if len(agents) > 1:
        raise BitintentError(f"{name} holds {len(agents)} Dialogflow agents: name one")
    if agents:
        yield from read_agent(files[agents[0]], _within(files, agents[0].parent / "intents", ".json"))
        return
    # A Rasa project keeps its examples in `data`, and may keep others, for testing, elsewhere.
    projects = [path.parent for path in files if path.name in ("domain.yml", "config.yml")]
    found = False
    for source in ((_within(files, projects[0] / "data", "") if projects else None) or files).values():
        for row in _read_if_product(source):
            found = True
            yield row
    if not found:
        yield from _read_intent_files(name, files)


def _within(files: Files, folder: PurePosixPath, suffix: str) -> Files:
    return {path: file for path, file in files.items() if folder in path.parents and path.name.endswith(suffix)}


def _read_if_product(source: Source) -> Iterable[Row]:
    if source.suffix in _YAML:
        return _read_yaml(source)
    if source.suffix == ".md" and RASA_SECTION.search(source.text):
        return read_markdown(source)
    if source.suffix == ".json":
        return [row for _, value in parse_json(source) for row in read_product(source, value) or ()]
    return ()


def _read_intent_files(name: str, files: Files) -> Iterator[Row]:
    texts = {
        path: file
        for path, file in files.items()
        if file.suffix in (".txt", ".intent") and path.stem.lower() not in _NOT_INTENTS
    }
    if not texts:
        raise BitintentError(
            f"{name} holds no Rasa, Snips or Dialogflow files, nor a text file for each intent. Name a table itself"
        )
    if len(folders := {str(path.parent) for path in texts}) > 1:
        raise BitintentError(
            f"{name} has text files in several folders, such as {' and '.join(sorted(folders)[:2])}: name one"
        )
    for path, source in texts.items():
        intent = PurePosixPath(path.name.removesuffix(".gz")).stem
        yield from (Row(place, line, intent) for place, line in source.lines())
        source.note("a text file for each intent")
