"""Formats that are known and not read, so that a refusal can name the real cause."""

import re

from bitintent.core.errors import BitintentError
from bitintent.data.source import Source

_AS_TABLE = "Save its sentences as CSV, with the columns text and label"
_BINARY = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected workbook: save it as xlsx or CSV",
    rb"PK\x03\x04.{26}mimetypeapplication/vnd\.oasis": "an OpenDocument file: save it as xlsx or CSV",
    rb".{257}ustar[\0 ]": "a tar archive: unpack it, and name the folder",
    rb"BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "compressed, and not by zip or gzip: unpack it",
    rb"ARROW1|\xff\xff\xff\xff.{3}\0": "an Arrow file: save it as Parquet",
    rb"SQLite format 3\0": f"an SQLite database. {_AS_TABLE}",
    rb"\x80[\x04\x05]\x95|\x80[\x02\x03][\]}c]": f"a Python pickle, which could run code. {_AS_TABLE}",
    rb"%PDF-[12]\.": f"a PDF. {_AS_TABLE}",
}
_BY_SUFFIX = {
    ".lu": "LUIS's .lu format: export the app as JSON",
    ".blob": "Dialogflow CX's binary export: export the agent as a JSON package",
    ".bpz": f"an export of Botpress Cloud. {_AS_TABLE}",
    ".chatito": "a Chatito grammar: generate Rasa's JSON from it",
    ".chatette": "a Chatette grammar: generate Rasa's JSON from it",
    ".aiml": f"AIML. {_AS_TABLE}",
    ".jsgf": "a JSGF grammar: write it as Rhasspy's sentences.ini",
    ".gram": "a JSGF grammar: write it as Rhasspy's sentences.ini",
    ".docx": f"a Word document. {_AS_TABLE}",
    ".numbers": "a spreadsheet of Apple's Numbers: export it as xlsx or CSV",
}
_TEXT = {
    r"version https://git-lfs": "a pointer to a file in Git LFS: run `git lfs pull`",
    r"(?i:<!doctype html|<html)": "a web page. If it shows the data, download the raw file",
    r"<\?xml ": f"XML. {_AS_TABLE}",
    r"context:\s+expressions:": "a Picovoice Rhino context: write it as Rhasspy's sentences.ini",
    r"BOS .* EOS\s": f"ATIS's .iob format. {_AS_TABLE}, or use its seq.in folders",
}


def refuse_binary(source: Source) -> None:
    """Raise if the file's first bytes or its suffix are those of a format that is not read."""
    found = (what for start, what in _BINARY.items() if re.match(start, source.data, re.DOTALL))
    if what := next(found, _BY_SUFFIX.get(source.suffix)):
        raise BitintentError(f"{source.name} is {what}")


def refuse_text(source: Source) -> None:
    """Raise if the file's text begins like a format that is not read."""
    opening = source.text[:1000].lstrip()
    for start, what in _TEXT.items():
        if re.match(start, opening):
            raise BitintentError(f"{source.name} is {what}")
