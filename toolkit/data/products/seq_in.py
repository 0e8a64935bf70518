"""The folders of ATIS and SNIPS: sentences in `seq.in`, intents in `label` and tags in `seq.out`, line for line."""

from collections.abc import Iterator

from bitintent.core.errors import BitintentError
from bitintent.data.annotations import with_tags
from bitintent.data.dataset import Row
from bitintent.data.selection import split_named
from bitintent.data.source import Files, Source


def recognises(files: Files) -> bool:
    return any(path.name == "seq.in" for path in files)


def read(files: Files) -> Iterator[Row]:
    """Each folder with a `seq.in` is a split, under the folder's name."""
    paths = [path for path in files if path.name == "seq.in"]
    for path in paths:
        source = files[path]
        texts = _lines(source)
        labels = _beside(source, files.get(path.with_name("label")), len(texts))
        tags = _beside(source, files.get(path.with_name("seq.out")), len(texts))
        folder = str(path.parent)
        is_sibling = len({other.parent.parent for other in paths}) == 1
        split = "" if len(paths) == 1 else (is_sibling and split_named(path.parent.name)) or folder
        for number, (text, label, tagged) in enumerate(zip(texts, labels, tags, strict=True), 1):
            row = Row(f"{source.name}, line {number}", text, label, split=split)
            yield with_tags(row, text.split(), tagged.split()) if tagged.strip() else row


def _lines(source: Source) -> list[str]:
    return source.text.rstrip().split("\n")


def _beside(sentences: Source, source: Source | None, count: int) -> list[str]:
    lines = _lines(source) if source else [""] * count
    if source and len(lines) != count:
        raise BitintentError(f"{source.name} has {len(lines)} lines, but {sentences.name} has {count}")
    return lines
