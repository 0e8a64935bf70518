"""Formats of marked lines: Rasa's Markdown, and fastText's."""

import re
from collections.abc import Iterator

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row
from bitintent.data.source import Source
from bitintent.data.spans import read_markup

RASA_SECTION = re.compile(r"^ {0,8}## *intent *:(.*)", re.MULTILINE)
FASTTEXT_PREFIX = "__label__"


def read_markdown(source: Source) -> Iterator[Row]:
    source.note("Rasa Markdown")
    intent, in_comment = None, False
    for place, whole in source.lines():
        line = ""
        for piece in re.split("(<!--|-->)", whole):
            if piece == ("-->" if in_comment else "<!--"):
                in_comment = not in_comment
            elif not in_comment:
                line += piece
        if line.startswith("##"):  # the other sections are synonyms, regexes and lookups
            intent = section[1] if (section := RASA_SECTION.match(line)) else None
        elif intent is not None and line.strip() and not line.startswith("#"):
            if not line.lstrip().startswith(("-", "*", "+")):
                raise BitintentError(f"{place}: an example must begin with a dash")
            yield read_markup(Row(place, line.lstrip()[1:], intent), source.reading, certain=True)


def read_fasttext(source: Source) -> Iterator[Row]:
    """Any word of a line that begins with the prefix is a label."""
    reading = source.reading
    source.note("fastText lines")
    for place, line in source.lines():
        words = line.lstrip("\ufeff").split()
        labels = [word.removeprefix(FASTTEXT_PREFIX) for word in words if word.startswith(FASTTEXT_PREFIX)]
        text = " ".join(word for word in words if not word.startswith(FASTTEXT_PREFIX))
        yield Row(place, text, reading.one_label(place, list(dict.fromkeys(labels))) or "")
