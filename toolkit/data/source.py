"""A data file's bytes and text, wherever it lies: by itself, gzipped, in a folder or in a zip archive."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath, read_file
from bitintent.data import DataFile
from bitintent.data.reading import MAX_BYTES, MAX_FILES, Reading

_SKIPPED_FOLDERS = ("__MACOSX", "__pycache__", "node_modules", "venv")


@dataclass
class Source:
    name: str
    read: Callable[[], bytes]
    reading: Reading

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    @cached_property
    def data(self) -> bytes:
        try:
            data = self.read()
            if data.startswith(b"\x1f\x8b"):
                data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (EOFError, OSError, ValueError, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
            raise BitintentError(f"cannot unzip {self.name}: {error}") from error
        self.reading.spend(len(data))
        return data

    @cached_property
    def encoding(self) -> str:
        if not self.reading.options.encoding and b"\0" not in self.data:
            with suppress(UnicodeError):
                return "ascii" if self.data.decode().isascii() else "utf-8"
        import chardet

        # The encodings left out spell other scripts in ASCII, which plain text can resemble.
        detect = partial(chardet.detect, exclude_encodings=("utf-7", "hz"), prefer_superset=True)
        encoding = self.reading.options.encoding or detect(self.data, max_bytes=len(self.data) + 1)["encoding"]
        if not encoding:
            raise BitintentError(
                f"{self.name} is not text, an xlsx workbook or a zip archive. If it is text, give --encoding"
            )
        return "ascii" if self.data.isascii() and encoding == "Windows-1252" else encoding

    @cached_property
    def text(self) -> str:
        """With no byte-order mark, and every line ended by a line feed."""
        try:
            return io.StringIO(self.data.decode(self.encoding).removeprefix("\ufeff"), newline=None).read()
        except LookupError as error:
            raise BitintentError(f"there is no text encoding {self.encoding!r}") from error
        except UnicodeError as error:
            line = self.data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise BitintentError(f"{self.name}, line {line}: not {self.encoding} text. Give its --encoding") from error

    def note(self, form: str) -> None:
        """Record the format that this file is read as."""
        encoding = vars(self).get("encoding", "ascii")
        self.reading.formats[form if encoding == "ascii" else f"{form} in {encoding}"] = None

    def lines(self) -> Iterator[tuple[str, str]]:
        """The place and text of each line that is not blank."""
        for number, line in enumerate(io.StringIO(self.text), 1):
            if not line.isspace():
                yield f"{self.name}, line {number}", line.strip()


def open_file(path: StrPath, reading: Reading) -> Source:
    return Source(os.fspath(path), partial(read_file, path, MAX_BYTES), reading)


def read_text(path: StrPath) -> str:
    return open_file(path, Reading(DataFile(path))).text


def list_folder(folder: StrPath, reading: Reading) -> dict[PurePosixPath, Source]:
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = filter(_is_wanted, folders)
        for path in (Path(parent, name) for name in filter(_is_wanted, names)):
            if path.is_file() and path.stat().st_size:
                files[PurePosixPath(path.relative_to(folder).as_posix())] = open_file(path, reading)
        _check_count(len(files), os.fspath(folder))
    return dict(sorted(files.items()))


def list_archive(source: Source) -> dict[PurePosixPath, Source]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(source.data))
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise BitintentError(f"cannot unzip {source.name}: {error}") from error
    entries = archive.infolist()
    _check_count(len(entries), source.name)
    source.reading.spend(sum(entry.file_size for entry in entries))
    source.reading.size = 0  # each member counts again as it is read

    def read(entry: zipfile.ZipInfo) -> bytes:
        return archive.open(entry).read(entry.file_size + 1)  # read() alone would unzip past a false size

    files = {PurePosixPath(entry.filename): entry for entry in entries if entry.file_size}
    return {
        path: Source(f"{source.name}/{path}", partial(read, entry), source.reading)
        for path, entry in sorted(files.items())
        if all(map(_is_wanted, path.parts))
    }


def _is_wanted(name: str) -> bool:
    return not name.startswith(".") and name not in _SKIPPED_FOLDERS


def _check_count(count: int, name: str) -> None:
    if count > MAX_FILES:
        raise BitintentError(f"{name} holds more than the limit of {MAX_FILES} files")
