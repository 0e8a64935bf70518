"""Slots as data sets write them beside a sentence: offsets, a tag for each token, or MASSIVE's brackets."""

import re
from collections.abc import Iterator, Sequence

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row, Span
from bitintent.data.documents import Entry
from bitintent.data.spans import Piece, join_pieces, slot_name

TAG = re.compile(r"O|NoLabel|[BIESLU]-\S+")  # outside a slot, or a token's position in one and the slot's name
_BRACKETS = re.compile(r"\[([^\[\]:]+) : ([^\[\]]+)\]")
_NAME_KEYS = ("name", "entity", "category", "slot", "label", "type")


def are_tags(tags: Sequence[object]) -> bool:
    """Whether these tag a sentence's tokens, and are not keywords such as "E-mail"."""
    if not tags or not all(isinstance(tag, str) and TAG.fullmatch(tag) for tag in tags):
        return False
    return "O" in tags or "NoLabel" in tags or str(tags[0]).startswith("B-")


def with_tags(row: Row, tokens: Sequence[str], tags: Sequence[str]) -> Row:
    """`row` with the slots that BIO or BILOU tags give. Its text is the tokens, unless it already spells them."""
    if len(tokens) != len(tags):
        raise BitintentError(f"{row.place}: {len(tokens)} words, but {len(tags)} tags")
    pieces: list[Piece] = []
    for token, tag in zip(tokens, tags, strict=True):
        position, _, name = tag.partition("-")
        if name and position in ("I", "E", "L") and pieces and pieces[-1].name == name:
            pieces[-1] = Piece(f"{pieces[-1].text} {token}", name)
        else:
            pieces += [Piece(" "), Piece(token, name)]
    return _aligned(row, pieces[1:])


def with_brackets(row: Row, annotated: str) -> Row:
    """`row` with the slots of a text such as `wake me at [time : five am]`."""
    first, *rest = _BRACKETS.split(annotated)
    pieces = [Piece(first)]
    for name, words, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        pieces += [Piece(words.strip(), name), Piece(after)]
    return _aligned(row, pieces) if rest else row


def _aligned(row: Row, pieces: list[Piece]) -> Row:
    """Annotation adds spaces, before punctuation and in unspaced scripts. The row's own spacing is kept."""
    text, spans = join_pieces(pieces)
    own = [index for index, character in enumerate(row.text) if not character.isspace()]
    annotated = [index for index, character in enumerate(text) if not character.isspace()]
    if "".join(row.text.lower().split()) != "".join(text.lower().split()) or len(own) != len(annotated):
        return row._replace(text=text, spans=spans)
    moved = dict(zip(annotated, own, strict=True))
    placed = (span for span in spans if span.start in moved and span.end - 1 in moved)
    return row._replace(spans=tuple(Span(span.name, moved[span.start], moved[span.end - 1] + 1) for span in placed))


def read_offsets(text: str, slots: Entry) -> tuple[Span, ...]:
    """The spans in a list of objects that each have a name and offsets, under the keys of any known product."""
    return tuple(span for slot in slots for span in _spans_of(text, slot))


def _spans_of(text: str, slot: Entry) -> Iterator[Span]:
    reading = slot.source.reading
    name = next((slot[key].text for key in _NAME_KEYS if slot.has(key)), "")
    if name and slot["children"]:  # LUIS nests the parts of an entity, which are the slots
        for child in slot["children"]:
            yield from _spans_of(text, child)
        return
    if name and slot.has("start", "end") and slot["start"].text.lstrip("-").isdecimal():
        start, end = slot["start"].integer, slot["end"].integer
    elif name and slot.has("startPos", "endPos"):  # LUIS, whose end is the last character
        start, end = from_utf16(text, slot["startPos"].integer, slot["endPos"].integer + 1)
    elif name and slot.has("offset", "length"):  # CLU
        start, end = from_utf16(text, slot["offset"].integer, slot["offset"].integer + slot["length"].integer)
    else:
        reading.leave_out("slots with no name or offsets", slot.place)
        return
    words = slot["text"].value
    if isinstance(words, str) and words.strip().casefold() != text[start:end].strip().casefold():
        reading.leave_out("slots whose offsets miss their words", slot.place)  # as where they count tokens
        return
    value = slot["value"].value
    is_canonical = isinstance(value, str) and value != text[start:end]
    yield Span(slot_name(reading, name, slot["role"].text), start, end, str(value) if is_canonical else None)


def find_words(text: str, slots: Entry) -> Iterator[Span]:
    """The spans for an object that gives each slot's words, where those stand just once in `text`."""
    for name, words in slots.pairs():
        pattern = rf"(?<![A-Za-z0-9]){re.escape(str(words.value))}(?![A-Za-z0-9])"
        found = list(re.finditer(pattern, text, re.IGNORECASE)) if words and isinstance(words.value, str) else []
        if len(found) == 1:
            yield Span(name, *found[0].span())
        elif words:
            slots.source.reading.leave_out("slots whose words are not once in the text", words.place)


def from_utf16(text: str, start: int, end: int) -> tuple[int, int]:
    """Offsets in UTF-16 code units as offsets in code points. An emoji is two of the former."""
    units = text.encode("utf-16-le", "surrogatepass")
    if len(units) == 2 * len(text) or not 0 <= start <= end <= len(units) // 2:
        return start, end
    return len(units[: 2 * start].decode("utf-16-le", "replace")), len(units[: 2 * end].decode("utf-16-le", "replace"))
