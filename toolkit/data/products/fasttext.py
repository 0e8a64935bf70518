"""fastText's lines, in which any word that begins with `__label__` is a label."""

from collections.abc import Iterator

from bitintent.data.dataset import Row
from bitintent.data.source import Source

_PREFIX = "__label__"


def recognises(source: Source) -> bool:
    first_line = source.text[:5000].lstrip().partition("\n")[0]
    return any(word.startswith(_PREFIX) for word in first_line.split())


def read(source: Source) -> Iterator[Row]:
    for place, line in source.lines():
        words = line.split()
        labels = [word.removeprefix(_PREFIX) for word in words if word.startswith(_PREFIX)]
        text = " ".join(word for word in words if not word.startswith(_PREFIX))
        yield Row(place, text, source.reading.one_label(place, list(dict.fromkeys(labels))) or "")
