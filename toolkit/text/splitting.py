"""Where a text's words are, for showing them to a user."""

from bitintent.core.predictor import to_utf8
from bitintent.text.fold.building import build_fold_table
from bitintent.text.fold.table import MAX_BYTES
from bitintent.text.words import WordFinder


def word_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each word, in code points, whatever its script."""
    data = to_utf8(text)
    words = WordFinder(build_fold_table([text], MAX_BYTES, compact=True))(data)
    return [(len(data[: word.start].decode()), len(data[: word.end].decode(errors="ignore"))) for word in words]
