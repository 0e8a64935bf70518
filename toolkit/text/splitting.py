"""Where a text's words are, for showing them to a user."""

import re


def word_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each word, in code points."""
    return [word.span() for word in re.finditer(r"\w+(?:['’]\w+)*", text)]
