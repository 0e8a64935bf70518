"""Rasa's older Markdown: sections such as `## intent:greet`, each with a list."""

import re
from collections.abc import Iterator

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row
from bitintent.data.products.rasa import KINDS, read_section
from bitintent.data.source import Source

_INTENT = re.compile(r"^ {0,8}## *intent *:", re.MULTILINE)
_COMMENT = re.compile(r"(<!--|-->)")


def recognises(source: Source) -> bool:
    return bool(_INTENT.search(source.text))


def read(source: Source) -> Iterator[Row]:
    sections: list[tuple[str, str, list[tuple[str, str]]]] = [(source.name, "", [])]
    for place, line in _without_comments(source):
        if line.startswith("##"):
            sections.append((place, line.lstrip("#"), []))
        elif not line.startswith("#"):
            sections[-1][2].append((place, line))

    for place, heading, lines in sections:
        kind, _, name = heading.partition(":")
        kind = kind.strip()
        items = [(at, line[1:]) for at, line in lines if line.startswith(("-", "*", "+"))]
        loose = [at for at, line in lines if not line.startswith(("-", "*", "+"))]
        if loose and kind == "intent":
            raise BitintentError(f"{loose[0]}: an example must begin with a dash")
        if loose and kind == "lookup":
            source.reading.leave_out("lookup tables in another file", loose[0])
        if kind in KINDS:
            yield from read_section(place, kind, name, items, source.reading)
        else:
            source.reading.leave_out("lines under a heading that is not Rasa's", place, len(items))


def _without_comments(source: Source) -> Iterator[tuple[str, str]]:
    in_comment = False
    for place, whole in source.lines():
        kept = []
        for piece in _COMMENT.split(whole):
            if piece == ("-->" if in_comment else "<!--"):
                in_comment = not in_comment
            elif not in_comment:
                kept.append(piece)
        if line := "".join(kept).strip():
            yield place, line
