"""Reading users' files, and writing them so that a failure loses nothing."""

import os
from pathlib import Path

from bitintent.core.errors import BitintentError

StrPath = str | os.PathLike[str]

_OUTPUT_SUFFIXES = (".bit", ".tflite", ".html")  # never read as data, so an earlier output may lie among the inputs


def read_file(path: StrPath, limit: int) -> bytes:
    """The bytes of a file that holds at least one and at most `limit`."""
    data = bytearray()
    try:
        with Path(path).open("rb") as file:
            # A pipe has no size to ask for, so the limit is also checked while reading.
            size = os.fstat(file.fileno()).st_size
            while size <= limit and (block := file.read(1 << 16)):
                data += block
                size = len(data)
    except OSError as error:
        raise BitintentError(f"cannot read {path}: {error.strerror}") from error
    if size > limit:
        raise BitintentError(f"{path} is larger than the limit of {limit // 10**6} MB")
    if not data:
        raise BitintentError(f"{path} is empty")
    return bytes(data)


def check_output(path: StrPath, *inputs: object) -> None:
    """Refuse an output that cannot be written, or that would replace one of `inputs` or a file in one.

    Call it before long work. Inputs that are not paths are passed over.
    """
    target = Path(os.path.realpath(path))
    if target.exists():
        if not target.is_file():
            raise BitintentError(f"cannot write {path}: it is not a regular file")
        sources = [Path(source) for source in inputs if isinstance(source, str | os.PathLike)]
        if any(source.exists() and target.samefile(source) for source in sources):
            raise BitintentError(f"cannot write {path}: it is also an input")
        for folder in sources:
            if folder.is_dir() and target.suffix not in _OUTPUT_SUFFIXES and _holds(folder, Path(path)):
                raise BitintentError(f"cannot write {path}: it is a file of the input folder {folder}")
    if not target.parent.is_dir():
        raise BitintentError(f"cannot write {path}: the folder {Path(path).parent} does not exist")
    if not all(os.access(part, os.W_OK) for part in (target.parent, target) if part.exists()):
        raise BitintentError(f"cannot write {path}: permission denied")


def _holds(folder: Path, path: Path) -> bool:
    """Whether `path` is in or under `folder`, itself or through the link that it is."""
    parents = [*path.resolve().parents, *(path.parent.resolve() / path.name).parents]
    return any(map(folder.samefile, parents))


def write_file(path: StrPath, data: bytes) -> None:
    """Write all of `data`, or leave `path` as it was."""
    check_output(path)
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".bitintent-{os.urandom(6).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                temporary.chmod(target.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise BitintentError(f"cannot write {path}: {error.strerror}") from error
    finally:
        temporary.unlink(missing_ok=True)
