"""A data file's bytes and text, wherever it lies: by itself, gzipped, in a folder or in a zip archive."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath, read_file
from bitintent.data import DataFile
from bitintent.data.reading import MAX_BYTES, MAX_FILES, Reading

_SKIPPED_FOLDERS = ("__MACOSX", "__pycache__", "node_modules", "venv")
_REPLACEMENT = "\ufffd"


@dataclass
class Source:
    """One file, read when it is first needed."""

    name: str  # for messages
    read: Callable[[], bytes]
    reading: Reading

    @cached_property
    def path(self) -> PurePosixPath:
        """Its name as a path, without `.gz`."""
        return PurePosixPath(self.name.replace(os.sep, "/").removesuffix(".gz"))

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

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
        if self.reading.options.encoding:
            return self.reading.options.encoding
        if _is_mostly_utf8(self.data):
            return "ascii" if self.data.isascii() else "utf-8"
        import chardet

        # The encodings left out spell other scripts in ASCII, which plain text can resemble.
        detected = chardet.detect(
            self.data, max_bytes=len(self.data) + 1, exclude_encodings=("utf-7", "hz"), prefer_superset=True
        )
        if not detected["encoding"]:
            raise BitintentError(
                f"{self.name} is not text, an xlsx workbook or a zip archive. If it is text, give --encoding"
            )
        return detected["encoding"]

    @cached_property
    def text(self) -> str:
        """With no byte-order mark, and every line ended by a line feed."""
        try:
            text = self.data.decode(self.encoding).removeprefix("\ufeff")
        except LookupError as error:
            raise BitintentError(f"there is no text encoding {self.encoding!r}") from error
        except UnicodeError as error:
            line = self.data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            cure = "Mend that line, or give the file's --encoding"
            raise BitintentError(f"{self.name}, line {line}: not {self.encoding} text. {cure}") from error
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def note(self, form: str) -> None:
        """Record the format that this file is read as."""
        encoding = vars(self).get("encoding", "ascii")  # a binary file has none
        self.reading.formats[form if encoding == "ascii" else f"{form} in {encoding}"] = None

    def lines(self) -> Iterator[tuple[str, str]]:
        """The place and text of each line that is not blank."""
        for number, line in enumerate(io.StringIO(self.text), 1):
            if stripped := line.lstrip("\ufeff").strip():  # files joined end to end keep their byte-order marks
                yield f"{self.name}, line {number}", stripped


Files = dict[PurePosixPath, Source]  # by their paths inside a folder or an archive


def _is_mostly_utf8(data: bytes) -> bool:
    """Whether `data` is UTF-8, perhaps with some damage. In other encodings, most bytes past ASCII are not valid."""
    is_wide = data.count(0) > max(1, len(data) // 20)  # UTF-16 or UTF-32
    if is_wide or b"\x1b$" in data:  # that escape begins ISO 2022's Japanese and Korean
        return False
    if data.isascii():
        return True
    text = data.decode(errors="replace")
    if _REPLACEMENT not in text:
        return True
    damaged = text.count(_REPLACEMENT) - data.count(_REPLACEMENT.encode())
    past_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return 2 * damaged <= past_ascii


def open_file(path: StrPath, reading: Reading) -> Source:
    return Source(os.fspath(path), partial(read_file, path, MAX_BYTES), reading)


def read_text(path: StrPath) -> str:
    """The text of a file in any encoding."""
    return open_file(path, Reading(DataFile(path))).text


def list_folder(folder: StrPath, reading: Reading) -> Files:
    """The files in and under `folder`, but for hidden ones."""
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = filter(_is_wanted, folders)
        for name in filter(_is_wanted, names):
            path = Path(parent, name)
            if path.is_file():
                source = open_file(path, reading) if path.stat().st_size else Source(str(path), bytes, reading)
                files[PurePosixPath(path.relative_to(folder).as_posix())] = source
        _check_count(len(files), os.fspath(folder))
    return dict(sorted(files.items()))


def list_archive(source: Source) -> Files:
    """The files in a zip archive, but for hidden ones."""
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

    files = {}
    for entry in entries:
        path = PurePosixPath(entry.filename.replace("\\", "/"))  # as some of Windows's programs write it
        if not entry.filename.endswith(("/", "\\")) and all(map(_is_wanted, path.parts)):
            files[path] = Source(f"{source.name}/{path}", partial(read, entry), source.reading)
    return dict(sorted(files.items()))


def _is_wanted(name: str) -> bool:
    return not name.startswith(".") and name not in _SKIPPED_FOLDERS


def _check_count(count: int, name: str) -> None:
    if count > MAX_FILES:
        raise BitintentError(f"{name} holds more than the limit of {MAX_FILES} files")
