"""Tells what kind of file or folder the data is, and hands it to its reader.

Readers are imported when they are needed, since importing all would take longer than reading a small table.
"""

from collections.abc import Iterable
from functools import partial
from pathlib import Path, PurePosixPath

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row
from bitintent.data.products import (
    fasttext,
)
from bitintent.data.reading import Reading
from bitintent.data.source import Files, Source, list_archive, list_folder, open_file
from bitintent.data.tables import delimited
from bitintent.data.unread import refuse_binary, refuse_text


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
    elif path.suffix == ".yaml" and path.name != "_common.yaml":
        beside = [path.with_name("_common.yaml")]  # Home Assistant's rules and lists
    elif path.suffix == ".ini":
        slots = list_folder(path.with_name("slots"), reading)
        return {"slots" / name: source for name, source in slots.items()}
    else:
        return {}
    return {PurePosixPath(file.name): open_file(file, reading) for file in beside if file.is_file()}


def _read_file(source: Source, companions: Files, *, in_archive: bool = False) -> Iterable[Row]:
    refuse_binary(source)
    if source.data.startswith(b"PAR1") and (source.data.endswith(b"PAR1") or source.suffix == ".parquet"):
        from bitintent.data.tables import parquet

        return parquet.read(source)
    if source.data.startswith(b"PK\x03\x04"):
        return _read_archive(source, in_archive)
    if source.reading.labelled:  # a corpus may hold any text
        refuse_text(source)
    if source.suffix in delimited.SUFFIXES and not fasttext.recognises(source):
        return delimited.read(source)
    from bitintent.data.catalogue import read_text_file

    return read_text_file(source, companions)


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


def _read_folder(files: Files, reading: Reading) -> Iterable[Row]:
    from bitintent.data.folders import read_folder

    return read_folder(files, reading, partial(_read_file, companions={}, in_archive=True))
