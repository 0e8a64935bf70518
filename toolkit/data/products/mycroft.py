"""A skill for Mycroft or OpenVoiceOS: an `.intent` file of templates for each intent, and `.entity` files of values."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from bitintent.data.dataset import Row
from bitintent.data.reading import NO_EXAMPLES
from bitintent.data.source import Files, Source
from bitintent.data.templates.parts import Choice, Numbers, Part, Slot, StandIn, Template
from bitintent.data.templates.sampling import expand
from bitintent.data.templates.syntax import as_hassil, parse_hassil

_LANGUAGE = re.compile(r"[a-z]{2,3}(-[A-Za-z]{2,4})?")
_DIGITS = re.compile(r"#{1,9}")  # in an entity, each stands for a digit
_ANY_WORD = re.compile(r"(?<!\S)(:0|\*)(?!\S)")


def recognises(files: Files) -> bool:
    return any(source.suffix == ".intent" for source in files.values())


def read(files: Files) -> Iterator[Row]:
    reading = next(iter(files.values())).reading
    by_language: defaultdict[str, dict[str, Source]] = defaultdict(dict)
    for source in files.values():
        if source.suffix in (".intent", ".entity", ".voc"):
            by_language[_language(source)][source.name] = source
    wanted = list(filter(reading.wants, by_language)) or list(by_language)
    templates = [each for language in wanted for each in _templates(list(by_language[language].values()), language)]
    return expand(templates, reading)


def _language(source: Source) -> str:
    """As in `locale/en-us/`."""
    folders = (folder for folder in source.path.parents if folder.parent.name in ("locale", "vocab"))
    return next((folder.name for folder in folders if _LANGUAGE.fullmatch(folder.name)), "")


def _templates(sources: list[Source], language: str) -> Iterator[Template]:
    by_name = {source.path.name.lower(): source for source in sources}

    def parse(place: str, line: str) -> Part:
        return parse_hassil(place, as_hassil(_ANY_WORD.sub("", line)), slot_of, vocabulary)

    def slot_of(reference: Any) -> Part:
        """`{name:int}` gives a slot's type, where hassil would see a list and a slot."""
        name = reference.list_name.strip()
        return Slot(name, values(name, reference.slot_name))

    @cache
    def values(name: str, kind: str) -> Part:
        source = by_name.get(f"{name.lower()}.entity")
        parts: list[Part] = []
        for place, line in source.lines() if source else ():
            if _DIGITS.fullmatch(line):
                parts.append(Numbers(10 ** len(line) // 10 if len(line) > 1 else 0, 10 ** len(line) - 1))
            elif not line.startswith(("#", "//")):
                digits = line.replace("#", "(1|2|5)")
                parts.append(parse_hassil(place, as_hassil(digits), lambda _: "", lambda _: None))
        return Choice(parts) if parts else StandIn((kind, name))

    @cache
    def vocabulary(name: str) -> Part | None:
        source = by_name.get(f"{name.lower()}.voc")
        parts = [parse(place, line) for place, line in _lines(source)] if source else []
        return Choice(parts) if parts else None

    for source in sources:
        if source.suffix == ".voc":
            source.reading.leave_out("files of keywords (.voc) for intents in the skill's code", source.name)
        elif source.suffix == ".intent":
            lines = _lines(source)
            if not lines:
                source.reading.leave_out(NO_EXAMPLES, source.name)
            yield from (Template(place, line, parse(place, line), source.path.stem, language) for place, line in lines)


def _lines(source: Source) -> list[tuple[str, str]]:
    return [(place, line) for place, line in source.lines() if not line.startswith(("#", "//"))]
