"""Home Assistant's sentence templates, in YAML or as the JSON of the `home-assistant-intents` package."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from bitintent.data.dataset import Row
from bitintent.data.documents import Entry
from bitintent.data.reading import NO_EXAMPLES, Reading
from bitintent.data.templates.parts import Choice, Meaning, Numbers, Part, Slot, StandIn, Template
from bitintent.data.templates.sampling import expand
from bitintent.data.templates.syntax import parse_hassil

_HOME_LISTS = ("name", "area", "floor")  # filled from the user's home while Home Assistant runs


def recognises(document: Entry) -> bool:
    match document.value:
        case {"intents": dict(intents)}:
            return any(isinstance(intent, dict) and "data" in intent for intent in intents.values())
        case {"language": _, "data": [{"sentences": _}, *_]}:  # one of the files in a folder named for its intent
            return True
    return False


def read(documents: list[Entry], reading: Reading) -> Iterator[Row]:
    """Lists and rules are shared by all files of a language. Those of a file with no language are shared by all."""
    by_language: defaultdict[str, list[Entry]] = defaultdict(list)
    for document in documents:
        if recognises(document) or document.has("lists") or document.has("expansion_rules"):
            by_language[document["language"].text].append(document)
    templates: list[Template] = []
    for language in list(filter(reading.wants, by_language)) or list(by_language):
        shared = _Definitions(reading)
        for document in by_language.get("", []) + by_language[language]:
            shared.add(document)
        for document in filter(recognises, by_language[language]):
            intents = dict(document["intents"].pairs()) or {document.source.path.parent.name: document}
            for name, intent in intents.items():
                if not any(group["sentences"] for group in intent["data"]):
                    reading.leave_out(NO_EXAMPLES, intent.place)
                for group in intent["data"]:
                    templates += _templates(group, name, language, shared)
    return expand(templates, reading)


def _templates(group: Entry, intent: str, language: str, shared: "_Definitions") -> Iterator[Template]:
    """A group of sentences may have lists and rules of its own, and say which kinds of device its `{name}` takes."""
    domains = group["name_domains"].texts
    if not domains and not group["requires_context"]["domain"].has():
        domains = group["requires_context"]["domain"].texts
    definitions = _Definitions(shared.reading, shared, domains)
    definitions.add(group)
    if group["slots"]:
        shared.reading.leave_out(
            "fixed slot values with no words to mark", group.place, len(list(group["slots"].pairs()))
        )
    for sentence in group["sentences"].each():
        yield Template(sentence.place, sentence.text, definitions.parse(sentence), intent, language)


class _Definitions:
    """The lists and rules that a template may name."""

    def __init__(self, reading: Reading, outer: "_Definitions | None" = None, domains: list[str] | None = None) -> None:
        self.reading = reading
        self.outer = outer
        self.domains = domains or ["light", "switch", "fan"]
        self.lists: dict[str, Entry] = {}
        self.rules: dict[str, Entry] = {}
        self.parsed_lists: dict[str, Part] = {}
        self.parsed_rules: dict[str, Part] = {}

    def add(self, entry: Entry) -> None:
        self.lists |= entry["lists"].pairs()
        self.rules |= entry["expansion_rules"].pairs()

    def parse(self, template: Entry) -> Part:
        return parse_hassil(template.place, template.text, partial(self._slot, template), self._rule)

    def _rule(self, name: str) -> Part | None:
        """A shared rule is parsed again for each group, since it may name the group's own lists."""
        if name not in self.parsed_rules:
            rule = self.rules.get(name, self.outer.rules.get(name) if self.outer else None)
            if rule is None and name in _HOME_LISTS:  # Home Assistant has a rule for each, which users' files name
                return Slot(name, self._values_of(name))
            if rule is None:
                return None
            self.parsed_rules[name] = self.parse(rule)
        return self.parsed_rules[name]

    def _slot(self, template: Entry, reference: Any) -> Part:
        if reference.is_inline_range:
            return Slot(reference.slot_name, Numbers.checked(template.place, *reference.get_inline_range()))
        return Slot(reference.slot_name, self._values_of(reference.list_name))

    def _values_of(self, name: str) -> Part:
        if listed := self._list(name):
            return listed
        return Choice([StandIn((domain, "device")) for domain in self.domains]) if name == "name" else StandIn((name,))

    def _list(self, name: str) -> Part | None:
        if name not in self.lists:
            return self.outer._list(name) if self.outer else None
        if name not in self.parsed_lists:
            self.parsed_lists[name] = StandIn((name,))  # for a wildcard, and for a list that names itself
            entry = self.lists[name]
            if entry["values"]:
                self.parsed_lists[name] = Choice(list(map(self._value, entry["values"])))
            elif entry["range"]:
                self.parsed_lists[name] = self._range(entry["range"])
        return self.parsed_lists[name]

    def _value(self, value: Entry) -> Part:
        if not value.has():
            return value.text
        said = self.parse(value["in"])
        return Meaning(said, value["out"].text) if isinstance(value["out"].value, str | bool) else said

    def _range(self, entry: Entry) -> Part:
        if entry["multiplier"]:
            self.reading.leave_out("multipliers of a range", entry.place)
        step = entry["step"].integer if entry["step"] else 1
        return Numbers.checked(entry.place, entry["from"].integer, entry["to"].integer, step)
