"""Writes all of an export's files, or none: a new library beside an old header would be worse than no export."""

import os
import shutil
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from bitintent.core.errors import BitintentError
from bitintent.core.files import check_output


def write_all(files: Mapping[Path, bytes], *inputs: object) -> None:
    """Write `files`, making their folders. On any exception, every file and folder is left as it was.

    No file may be one of the paths among `inputs`.
    """
    path = None
    try:
        with ExitStack() as undo, ExitStack() as replacements:
            staged = {}
            for path, content in files.items():
                _make_folder(path.parent, undo)
                check_output(path, *inputs)
                staged[path] = _stage(path.resolve(), content, undo)
            # Nothing from here on needs room on the disk.
            backups = []
            for path, temporary in staged.items():
                backups.append(_swap(temporary, path.resolve(), replacements))
            replacements.pop_all()
            undo.pop_all()
            for backup in backups:
                backup.unlink(missing_ok=True)
    except OSError as error:
        raise BitintentError(f"cannot write {path}: {error.strerror}") from error


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.exists():
        _make_folder(folder.parent, undo)
        folder.mkdir(exist_ok=True)
        undo.callback(_remove_if_empty, folder)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _stage(path: Path, content: bytes, undo: ExitStack) -> Path:
    """Write `content` to a temporary file beside `path`, and return that file."""
    temporary = path.with_name(f".bitintent-{os.urandom(6).hex()}.tmp")
    undo.callback(temporary.unlink, missing_ok=True)
    with temporary.open("xb") as file:
        if path.exists():
            shutil.copymode(path, temporary)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    return temporary


def _swap(temporary: Path, path: Path, undo: ExitStack) -> Path:
    """Put `temporary` in the place of `path`. Returns where the earlier file, if there was one, now lies."""
    backup = temporary.with_suffix(".old")
    if path.exists():
        undo.callback(_restore, backup, path)
        path.replace(backup)
    else:
        undo.callback(path.unlink, missing_ok=True)
    temporary.replace(path)
    return backup


def _restore(backup: Path, path: Path) -> None:
    if backup.exists():
        backup.replace(path)
