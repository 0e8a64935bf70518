"""A folder with a text file for each intent, a sentence a line."""

import re
from collections.abc import Iterator

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row
from bitintent.data.reading import NO_EXAMPLES
from bitintent.data.source import Files, Source

_LICENCE = re.compile(r"copyright|permission is hereby|terms and conditions|warrant(y|ies)|creative commons", re.I)
_PACKAGE = re.compile(r"[#-].*|[\w.\[\],-]+ *([<>=~!@;].*)?")


def recognises(files: Files) -> bool:
    return any(source.suffix == ".txt" and not _is_about_the_project(source) for source in files.values())


def read(files: Files) -> Iterator[Row]:
    texts = {}
    for path, source in files.items():
        if source.suffix == ".txt" and not _is_about_the_project(source):
            texts[path] = source
        else:
            source.reading.leave_out("files other than an intent's .txt", source.name)
    folders = sorted({str(path.parent) for path in texts})
    for source in texts.values():
        if len(folders) > 1:
            raise BitintentError(
                f"{source.reading.options} has text files in several folders, "
                f"such as {' and '.join(folders[:2])}: name one"
            )
        if not source.text.strip():
            source.reading.leave_out(NO_EXAMPLES, source.name)
        yield from (Row(place, line, source.path.stem) for place, line in source.lines())


def _is_about_the_project(source: Source) -> bool:
    """`license` and `requirements` are also good names for intents, so their contents decide."""
    name = source.path.stem.lower()
    if name in ("license", "licence"):
        return source.path.stem.isupper() or len(_LICENCE.findall(source.text)) > 1
    if name == "requirements":
        return all(_PACKAGE.fullmatch(line) for _, line in source.lines())
    return name == "readme"
