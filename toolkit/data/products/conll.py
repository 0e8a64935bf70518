"""CoNLL: a token and its tag on each line, and a blank line after each sentence.

The intent is in a comment (`# intent = ...`), in a column of its own, or alone on the sentence's first or last line.
"""

import io
import re
from collections.abc import Iterator
from itertools import groupby

from bitintent.core.errors import BitintentError
from bitintent.data.annotations import TAG, with_tags
from bitintent.data.dataset import Row
from bitintent.data.source import Source

_COMMENT = re.compile(r"#\s*([\w-]+)\s*[=:](.*)|#\s.*")


def recognises(source: Source) -> bool:
    if source.suffix in (".conll", ".conllu", ".bio"):
        return True
    opening = source.text[:5000].split("\n")[:-1]
    lines = [cells for line in opening if not _is_comment(line) and len(cells := line.split()) > 1]
    tags = [cells[-1] for cells in lines if len(cells) <= 4 and TAG.fullmatch(cells[-1])]
    return len(tags) > 0.9 * len(lines) and ("O" in tags or "NoLabel" in tags) and "" in opening


def _is_comment(line: str) -> bool:
    cells = line.split()
    is_hash_token = len(cells) == 2 and cells[0] == "#" and TAG.fullmatch(cells[1])
    return bool(_COMMENT.fullmatch(line)) and not is_hash_token


def read(source: Source) -> Iterator[Row]:
    lines = enumerate((line.lstrip("\ufeff").strip() for line in io.StringIO(source.text)), 1)
    for is_filled, block in groupby(lines, lambda numbered: bool(numbered[1])):
        if is_filled:
            yield _sentence([(f"{source.name}, line {number}", line) for number, line in block])


def _sentence(lines: list[tuple[str, str]]) -> Row:
    comments: dict[str, str] = {}
    rows = []
    for place, line in lines:
        if not _is_comment(line):
            rows.append((place, line.split("\t") if "\t" in line else line.split()))
        elif (comment := _COMMENT.fullmatch(line)) and comment[1]:
            if comment[1].lower() == "intent" and "intent" in comments:
                raise BitintentError(f"{place}: a second intent in one sentence. Put a blank line before it")
            comments[comment[1].lower()] = comment[2].strip()
    intent = comments.get("intent") or comments.get("label", "")
    for end in (-1, 0):
        if not intent and len(rows) > 1 and len(rows[end][1]) == 1:
            intent = rows.pop(end)[1][0]
    for place, cells in rows:
        if len(cells) < 2 or not TAG.fullmatch(cells[-1].strip()):
            raise BitintentError(f"{place}: expected a token and then its tag, such as O or B-city, not {cells!r:.60}")

    table = [cells for _, cells in rows]
    if all(len(cells) > 2 and cells[0].isdecimal() for cells in table):  # the tokens are numbered
        table = [cells[1:] for cells in table]
    middles = {cells[1] if len(cells) == 3 else "" for cells in table}
    if not intent and len(middles) == 1:
        intent = middles.pop()
    row = Row(lines[0][0], comments.get("text", ""), intent)
    return with_tags(row, [cells[0] for cells in table], [cells[-1].strip() for cells in table]) if table else row
