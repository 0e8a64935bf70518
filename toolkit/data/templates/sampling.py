"""Turns templates into rows: all of a small template's sentences, and an even sample of a large one's."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row, Span
from bitintent.data.reading import Reading
from bitintent.data.spans import Piece, join_pieces
from bitintent.data.templates.choosing import Evenly, InTurn
from bitintent.data.templates.parts import (
    AnyOrder,
    Choice,
    Meaning,
    Numbers,
    Part,
    Reference,
    Series,
    Slot,
    StandIn,
    Template,
)
from bitintent.data.templates.stand_ins import stand_ins
from bitintent.data.templates.syntax import MAX_DEPTH

PER_TEMPLATE = 50  # the most sentences that one template gives
PER_SAMPLE = 8  # the same, for a sentence in which only the slots' values vary
PER_INTENT = 300  # shared among an intent's templates
FEWEST = 3  # that a template gives, however many its intent has
MAX_PARTS = 5000  # in one sentence
MAX_TOTAL_PARTS = 10_000_000
_SPACES = re.compile(r"\s+")

Sentence = tuple[str, tuple[Span, ...]]


def expand(templates: Iterable[Template], reading: Reading, most: int = PER_TEMPLATE) -> Iterator[Row]:
    """At most `most` rows for each template, which share a group. A template's own text is the seed of its sample."""
    templates = list(templates)
    # If no template is in the language, all are read, so that the error can list the languages.
    templates = [template for template in templates if reading.wants(template.language)] or templates
    counts = Counter((template.intent, template.language) for template in templates)
    speaker = _Speaker(reading)
    for number, template in enumerate(templates, 1):
        share = PER_INTENT // counts[template.intent, template.language]
        sentences = speaker.sentences(template, min(most, max(FEWEST, share)))
        group = f"{template.place} #{number}" if len(sentences) > 1 else ""
        for text, spans in sentences or [("", ())]:
            yield Row(template.place, text, template.intent, spans, group, template.language)
    if speaker.made_up:
        slots = ", ".join(sorted(speaker.made_up))
        message = f"{reading.options} lists no values for these slots, so example words stand in: {slots:.300}"
        warnings.warn(message, stacklevel=2)


class _Speaker:
    """Says templates, and records the values and ranges of the slots that it meets."""

    template: Template
    chooser: InTurn | Evenly

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.made_up: set[str] = set()  # the slots that were given stand-ins
        self.new_slots: list[Slot] = []  # said since slots were last recorded
        self.recorded: set[tuple[str, Part]] = set()  # the names and bodies of those that were
        self.parts = 0
        self.total_parts = 0

    def sentences(self, template: Template, most: int) -> list[Sentence]:
        """Up to `most` different sentences."""
        self.template = template
        said, is_whole = self._say_many(template.part, InTurn(), most)
        if not is_whole:
            said, _ = self._say_many(template.part, Evenly(template.text), most)
        self._record_new_slots()
        return [sentence for sentence in dict.fromkeys(map(_sentence, said)) if sentence[0]]

    def _say_many(self, part: Part, chooser: InTurn | Evenly, most: int) -> tuple[list[list[Piece]], bool]:
        """`part` said `most` times, or fewer if those are all that it can say; and whether they are."""
        said = []
        for _ in range(most):
            self.chooser = chooser
            self.parts = 0
            said.append(self._say(part, 0))
            self.total_parts += self.parts
            if self.total_parts > MAX_TOTAL_PARTS:
                raise self._error(
                    f"the templates expand past the limit of {MAX_TOTAL_PARTS} parts in all (see --language)"
                )
            if not chooser.advance():
                return said, True
        return said, False

    def _say(self, part: Part, depth: int) -> list[Piece]:
        self.parts += 1
        if self.parts > MAX_PARTS:
            raise self._error(f"one sentence expands past the limit of {MAX_PARTS} parts")
        if depth > 3 * MAX_DEPTH:  # a level as written is up to three parts deep
            raise self._error(f"rules refer to themselves, or nest past the limit of {MAX_DEPTH} levels")
        match part:
            case str():
                self.parts += len(part) // 100
                return [Piece(part)]
            case Series():
                return [piece for each in part.parts for piece in self._say(each, depth + 1)]
            case Choice():
                return self._say(part.parts[self.chooser.choose(part, len(part.parts))], depth + 1)
            case AnyOrder():
                return self._say(self._shuffled(part), depth + 1)
            case Reference():
                return self._say(self._rule(part), depth + 1)
            case Numbers():
                return [Piece(self._number(part))]
            case StandIn():
                words = stand_ins(part.hints, self.template.language)
                return [Piece(words[self.chooser.choose(part, len(words))])]
        pieces = self._say(part.body, depth + 1)
        if any(piece.name for piece in pieces):  # slots do not nest, so the inner ones stay
            return pieces
        if isinstance(part, Meaning):
            return [Piece("".join(piece.text for piece in pieces), "", part.value)]
        self.new_slots.append(part)
        return _as_slot(part.name, pieces)

    def _shuffled(self, part: AnyOrder) -> Series:
        left = list(part.parts)
        ordered: list[Part] = []
        while left:
            ordered += [" ", left.pop(self.chooser.choose((part, len(left)), len(left))), " "]
        return Series(ordered)

    def _rule(self, reference: Reference) -> Part:
        part = reference.find(reference.name)
        if part is None:
            raise self._error(f"there is no rule <{reference.name}>. If another file has it, name a folder with both")
        return part

    def _number(self, part: Numbers) -> str:
        """In digits, or one time in three in words, as speech-to-text may give it."""
        number = part.low + part.step * self.chooser.choose(part, (part.high - part.low) // part.step + 1)
        speller = _speller(self.template.language or self.reading.options.language or "")
        if speller and isinstance(self.chooser, Evenly) and self.chooser.choose("spelling", 3) == 0:
            return str(speller.format_number(number).text).replace("\xad", "").replace("-", " ")
        return str(number)

    def _record_new_slots(self) -> None:
        """A sample may miss some of a slot's values, so all are recorded from its body."""
        while self.new_slots:
            slot = self.new_slots.pop()
            if (slot.name, slot.body) not in self.recorded:
                self.recorded.add((slot.name, slot.body))
                self._record(slot.name, slot.body)

    def _record(self, name: str, part: Part) -> None:
        entity = f"{{{name}}}"  # apart from the entities that the data names
        self.reading.add_slot(name, entity)
        seen = set()
        waiting = [part]
        while waiting:
            part = waiting.pop()
            if part in seen:
                continue
            seen.add(part)
            match part:
                case Choice():
                    waiting += reversed(part.parts)
                case Reference():
                    waiting.append(self._rule(part))
                case Series() if len(filled := [each for each in part.parts if each not in ("", " ")]) == 1:
                    waiting += filled
                case Numbers():
                    low, high = self.reading.entity_ranges.get(entity, (part.low, part.high))
                    self.reading.entity_ranges[entity] = (min(low, part.low), max(high, part.high))
                case StandIn():
                    self.made_up.add(name)
                case _:
                    for pieces in self._say_many(part, InTurn(), PER_TEMPLATE)[0]:
                        if not any(piece.name for piece in pieces) and (words := _words(pieces)):
                            self.reading.entity_values[entity].setdefault(words, _value(pieces) or words)

    def _error(self, problem: str) -> BitintentError:
        return BitintentError(f"{self.template.place}: {problem}")


def _words(pieces: list[Piece]) -> str:
    return " ".join("".join(piece.text for piece in pieces).split())


def _value(pieces: list[Piece]) -> str:
    """The words, with each piece's canonical value in its place. Pieces of one number, as in "20 5", give none."""
    value = _words([piece if piece.value is None else Piece(f" {piece.value} ") for piece in pieces])
    return "" if re.fullmatch(r"\d+( \d+)+", value) else value


def _as_slot(name: str, pieces: list[Piece]) -> list[Piece]:
    """One named piece, with any spaces around it left outside."""
    text = "".join(piece.text for piece in pieces)
    words, value = _words(pieces), _value(pieces)
    if not words:
        return [Piece(text)]
    before = text[: len(text) - len(text.lstrip())]
    after = text[len(text.rstrip()) :]
    return [Piece(before), Piece(words, name, value if value and value != words else None), Piece(after)]


def _sentence(pieces: list[Piece]) -> Sentence:
    """The pieces joined, with single spaces between words."""
    tidy = []
    after_space = True
    for piece in pieces:
        text = _SPACES.sub(" ", piece.text)
        if after_space:
            text = text.removeprefix(" ")
        if text:
            tidy.append(Piece(text, piece.name, piece.value))
            after_space = text.endswith(" ")
    text, spans = join_pieces(tidy)
    return text.rstrip(), spans


@cache
def _speller(language: str) -> Any:
    """What spells numbers in `language`, or None."""
    from unicode_rbnf import RbnfEngine

    code = re.split("[-_]", language.lower())[0]
    return RbnfEngine.for_language(code) if code in RbnfEngine.get_supported_languages() else None
