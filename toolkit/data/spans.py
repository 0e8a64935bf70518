"""Slots in sentences: from markup such as `[hall](room)`, from pieces of text, and from offsets."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row, Span
from bitintent.data.reading import Reading

# [words](entity), [words](entity:value), [words]{"entity": ...} and [words][{"entity": ...}, ...]
_MARKUP = re.compile(
    r"\[(?P<words>[^\[\]]+)\]"
    r"(?:[(（](?P<name>[^()（）:]+)(?::(?P<value>[^()（）]+))?[)）]"  # a Chinese or Japanese keyboard types wide ones
    r"|(?P<json>\{[^{}]+\}|\[\s*\{[^\[\]]*\]))"
)
_SLOT_NAME = re.compile(r"(?!\d)\w[^\x00-,./:-@\[-^`{-\x7f]*")  # no ASCII punctuation but `-` and `_`
_LINK_SCHEMES = ("http", "https", "ftp", "file", "mailto", "tel")
_BEFORE_CODE = re.compile(r"[A-Za-z0-9_!\]]")  # as in `handlers[name](event)`, and Markdown's `![image](file)`
OVERLAPPING = "slots overlapping another"  # a reason for `Reading.leave_out`
_LONGEST_COMMAND = 1000  # characters. A longer text is a document, whose brackets are its own


class Piece(NamedTuple):
    """A stretch of a sentence, which is a slot if it has a name."""

    text: str
    name: str = ""
    value: str | None = None


def join_pieces(pieces: Iterable[Piece]) -> tuple[str, tuple[Span, ...]]:
    """The sentence that `pieces` make, and its slots."""
    texts, spans = [], []
    length = 0
    for piece in pieces:
        if piece.name:
            spans.append(Span(piece.name, length, length + len(piece.text), piece.value))
        texts.append(piece.text)
        length += len(piece.text)
    return "".join(texts), tuple(spans)


def slot_name(reading: Reading, entity: str, role: str | None) -> str:
    """An entity in a role is the slot `entity.role`, which takes the entity's values."""
    if not role:
        return entity
    reading.add_slot(f"{entity}.{role}", entity)
    return f"{entity}.{role}"


def read_markup(row: Row, reading: Reading, *, certain: bool = False) -> Row:
    """`row` with Rasa's markup taken out of its text and made into spans.

    Unless the format makes it `certain` that this is markup, a link, a citation or a line of code stays as it is.
    """
    if not certain and len(row.text) > _LONGEST_COMMAND:
        return row
    pieces = []
    end = 0
    for match in _MARKUP.finditer(row.text):
        slot = _described_slot(row.place, match, reading) if match["json"] else _named_slot(match, certain)
        if slot:
            pieces += [Piece(row.text[end : match.start()]), slot]
            end = match.end()
        elif certain and match["json"]:
            raise BitintentError(f"{row.place}: {match['json']!r:.60} is not JSON that names an entity")
    if not pieces:
        return row
    text, spans = join_pieces([*pieces, Piece(row.text[end:])])
    return row._replace(text=text, spans=spans)


def _named_slot(match: re.Match[str], certain: bool) -> Piece | None:
    name = match["name"].strip()
    if name.lower() in _LINK_SCHEMES and match["value"]:
        return None
    in_code = match.start() > 0 and _BEFORE_CODE.match(match.string, match.start() - 1)
    if not certain and (in_code or not _SLOT_NAME.fullmatch(name)):
        return None
    return Piece(match["words"], name, match["value"] and match["value"].strip())


def _described_slot(place: str, match: re.Match[str], reading: Reading) -> Piece | None:
    try:
        described = json.loads(match["json"], parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return None
    first, *others = described if isinstance(described, list) else [described]
    if not isinstance(first.get("entity"), str):
        return None
    reading.leave_out(OVERLAPPING, place, len(others))
    role, value = first.get("role"), first.get("value")
    name = slot_name(reading, first["entity"], role if isinstance(role, str) else None)
    return Piece(match["words"], name, value if isinstance(value, str) else None)


def tidy_spans(row: Row, reading: Reading) -> Row:
    """`row` without the spaces around its text and its slots, which are put in order.

    Of slots that overlap, the shortest stays: a longer one is most often a group of several.
    """
    text = row.text.strip()
    margin = len(row.text) - len(row.text.lstrip())
    kept = []
    covered = bytearray(len(text))
    for span in sorted(dict.fromkeys(row.spans), key=lambda span: span.end - span.start):
        if not 0 <= span.start <= span.end <= len(row.text):
            raise BitintentError(
                f"{row.place}: the slot {span.name!r:.40} runs from {span.start} to {span.end}, "
                f"in a text of {len(row.text)} characters"
            )
        if not span.name.strip() or not span.name.isprintable():
            raise BitintentError(f"{row.place}: {span.name!r:.40} cannot be a slot's name")
        words = row.text[span.start : span.end]
        start = span.end - len(words.lstrip()) - margin
        end = start + len(words.strip())
        if start == end:
            reading.leave_out("slots with no words", row.place)
        elif any(covered[start:end]):
            reading.leave_out(OVERLAPPING, row.place)
        else:
            covered[start:end] = b"\1" * (end - start)
            kept.append(Span(span.name.strip(), start, end, span.value or None))
    return row._replace(text=text, spans=tuple(sorted(kept, key=lambda span: span.start)))
