"""Rhasspy's `sentences.ini`, with the lists in its `slots` folder.

A section is an intent, and its lines are rules (`name = ...`) and templates. These have `(a | b)`, `[optional]`,
`<rule>`, `$list`, `0..100`, a `{slot}` after what it names, and `said:meant`.
"""

import re
from collections.abc import Iterator
from functools import partial

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row
from bitintent.data.reading import NO_EXAMPLES
from bitintent.data.source import Files, Source
from bitintent.data.templates.parts import Choice, Meaning, Numbers, Part, Reference, Series, Slot, StandIn, Template
from bitintent.data.templates.sampling import expand
from bitintent.data.templates.syntax import check_brackets

_SECTION = re.compile(r"\[([^\[\]|]+)\]")
_RULE = re.compile(r"([\w.-]+)\s*=(.*)")
_TOKEN = re.compile(r"[()\[\]|]|\{[^{}]*\}|<[^<>]*>|[^\s()\[\]|{}<>:]*:\([^()]*\)|[^\s()\[\]|{}<>]+")
_RANGE = re.compile(r"(-?[0-9]{1,18})\.\.(-?[0-9]{1,18})(?:,([0-9]{1,18}))?")
_CONVERTERS = re.compile(r"(![a-z_][\w,.-]*)+$")  # such as !int, which only change a value's type
_NOT_SENTENCES = ("tox.ini", "mypy.ini", "pytest.ini", "setup.ini", "desktop.ini", "config.ini", "platformio.ini")


def recognises(files: Files) -> bool:
    return any(map(_has_sentences, files.values()))


def _has_sentences(source: Source) -> bool:
    """Other programs' settings are INI files too, but all their lines have a value."""
    if source.suffix != ".ini" or source.path.name.lower() in _NOT_SENTENCES:
        return False
    return any(not _SECTION.fullmatch(line) and "=" not in line for _, line in _lines(source))


def _lines(source: Source) -> Iterator[tuple[str, str]]:
    """Without their comments."""
    return ((place, line.partition(" # ")[0]) for place, line in source.lines() if not line.startswith(("#", ";")))


def read(files: Files) -> Iterator[Row]:
    grammar = _Grammar(files)
    sources = list(filter(_has_sentences, files.values()))
    reading = sources[0].reading
    templates = []
    sections = {}
    for source in sources:
        intent = ""
        for place, line in _lines(source):
            if section := _SECTION.fullmatch(line):
                intent = section[1].strip()
                sections[intent] = place
            elif rule := _RULE.fullmatch(line):
                grammar.rules[f"{intent}.{rule[1]}"] = grammar.parse(place, rule[2], intent)
            else:
                templates.append(Template(place, line, grammar.parse(place, line, intent), intent))
    for intent in sorted(sections.keys() - {template.intent for template in templates}):
        reading.leave_out(NO_EXAMPLES, sections[intent])
    return expand(templates, reading)


class _Grammar:
    def __init__(self, files: Files) -> None:
        self.rules: dict[str, Part] = {}  # by `Intent.rule`
        self.lists: dict[str, Part] = {}
        self.list_files = {
            "/".join(path.parts[path.parts.index("slots") + 1 :]): source
            for path, source in files.items()
            if "slots" in path.parts[:-1]
        }

    def parse(self, place: str, text: str, intent: str) -> Part:
        text = text.replace("\\[", "[")  # a line that begins with a bracket escapes it, so as not to be a section
        check_brackets(place, text)
        return self._choice(place, iter(_TOKEN.findall(text)), intent)

    def _choice(self, place: str, tokens: Iterator[str], intent: str) -> Choice:
        """The alternatives up to the bracket that closes this group."""
        options: list[list[Part]] = [[]]
        for token in tokens:
            parts = options[-1]
            if token in (")", "]"):
                break
            if token == "|":
                options.append([])
            elif token == "(":
                parts.append(self._choice(place, tokens, intent))
            elif token == "[":
                parts.append(Choice([self._choice(place, tokens, intent), ""]))
            elif token.startswith("<"):
                parts.append(Reference(token[1:-1].strip(), partial(self._rule, intent)))
            elif token.startswith("{"):
                if not parts:
                    raise BitintentError(f"{place}: {token:.40} must follow the words that it names")
                name, _, value = _CONVERTERS.sub("", token[1:-1]).partition(":")
                parts[-1] = Slot(name.strip(), Meaning(parts[-1], value.strip("() ")) if value else parts[-1])
            else:
                said, colon, meant = _CONVERTERS.sub("", token).partition(":")
                if said:
                    parts.append(self._word(place, said))
                if colon and parts:
                    parts[-1] = Meaning(parts[-1], meant.strip("() "))
        return Choice([Series([each for part in parts for each in (" ", part, " ")]) for parts in options])

    def _word(self, place: str, word: str) -> Part:
        if numbers := _RANGE.fullmatch(word) or _RANGE.fullmatch(_as_range(word)):
            return Numbers.checked(place, int(numbers[1]), int(numbers[2]), int(numbers[3] or 1))
        return Reference(word[1:], self._list) if word.startswith("$") and len(word) > 1 else word

    def _rule(self, intent: str, name: str) -> Part | None:
        return self.rules.get(f"{intent}.{name}", self.rules.get(name))

    def _list(self, name: str) -> Part:
        """A list that has no file is made by a program, which is not run."""
        if name not in self.lists:
            lines = self.list_files[name].lines() if name in self.list_files else ()
            values = [self.parse(place, line, "") for place, line in lines]
            self.lists[name] = Choice(values) if values else StandIn((name, name.removesuffix("s")))
        return self.lists[name]


def _as_range(word: str) -> str:
    """`$rhasspy/number,0,100` is the long form of `0..100`."""
    return word.removeprefix("$rhasspy/number,").replace(",", "..", 1) if word.startswith("$rhasspy/number,") else ""
