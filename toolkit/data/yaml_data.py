"""YAML, as Rasa and Snips write it. It is read as nodes, so nothing is built from it and every value stays text."""

import re
from collections.abc import Iterator
from itertools import cycle

import yaml

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row
from bitintent.data.source import Source
from bitintent.data.spans import read_markup

MAX_DEPTH = 50
MAX_ALIASES = 1000
MAX_NODES = 1_000_000
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_SLOT = re.compile(r"\[([^\[\]:]+)(?::([^\[\]]*))?\](?:\(([^()]*)\))?")


def read_yaml(source: Source) -> Iterator[Row]:
    """Yields nothing for a file with no examples, such as a Rasa domain."""
    try:
        _check_limits(source)
        documents = list(yaml.compose_all(source.text, _LOADER))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", "a character that it forbids")
        raise BitintentError(
            f"{source.name}{f', line {mark.line + 1}' if mark else ''}: not valid YAML ({problem})"
        ) from error
    entities = {_text(each, "name"): each for each in documents if _text(each, "type") == "entity"}
    for document in documents:
        if _text(document, "type") == "intent":
            source.note("Snips YAML")
            yield from _snips(source, document, entities)
        for entry in _items(document, "nlu"):
            source.note("Rasa YAML")
            yield from (read_markup(row, source.reading, certain=True) for row in _rasa(source, entry))


def _check_limits(source: Source) -> None:
    depth = aliases = 0
    for count, event in enumerate(yaml.parse(source.text, _LOADER)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        for value, limit, what in (
            (depth, MAX_DEPTH, "levels"),
            (aliases, MAX_ALIASES, "aliases"),
            (count, MAX_NODES, "nodes"),
        ):
            if value > limit:
                raise BitintentError(f"{source.name} has more than the limit of {limit} {what}")


def _rasa(source: Source, entry: yaml.Node) -> Iterator[Row]:
    intents = _under(entry, "intent")  # synonyms, regexes and lookups have none
    if len(intents) > 1:
        raise BitintentError(f"{_place(source, intents[1])}: a second intent in one entry. Put a dash before it")
    for examples in _under(entry, "examples") if intents else ():
        intent = _text(entry, "intent")
        if isinstance(examples, yaml.ScalarNode):
            if examples.style in ("", None, ">") and " - " in examples.value:
                raise BitintentError(f"{_place(source, examples)}: these examples run together. Write 'examples: |'")
            for number, line in enumerate(map(str.strip, examples.value.split("\n")), 1):
                if line and not line.startswith(("-", "#")):
                    raise BitintentError(f"{_place(source, examples, number)}: an example must begin with a dash")
                if line.startswith("-"):
                    yield Row(_place(source, examples, number), line[1:], intent)
        else:
            for item in examples.value if isinstance(examples, yaml.SequenceNode) else [examples]:
                text = item.value if isinstance(item, yaml.ScalarNode) else _text(item, "text")
                if not text:
                    raise BitintentError(
                        f"{_place(source, item)}: this example has no text. Quote one that holds a colon"
                    )
                yield Row(_place(source, item), text, intent)


def _snips(source: Source, document: yaml.Node, entities: dict[str, yaml.Node]) -> Iterator[Row]:
    """A slot is `[name:entity](value)`. One with no value takes its entity's in turn, or else its own name."""
    kinds = {_text(slot, "name"): _text(slot, "entity") for slot in _items(document, "slots")}
    values = {name: cycle(list(map(_first, _items(entity, "values"))) or [name]) for name, entity in entities.items()}

    def fill(slot: re.Match[str]) -> str:
        entity = slot[2] or kinds.get(slot[1], "")
        return slot[3] or (next(values[entity]) if entity in values else slot[1])

    for item in _items(document, "utterances"):
        if not isinstance(item, yaml.ScalarNode):
            raise BitintentError(f"{_place(source, item)}: this utterance is not text. Put it in quotes")
        yield Row(_place(source, item), _SLOT.sub(fill, item.value), _text(document, "name"))


def _under(node: yaml.Node, key: str) -> list[yaml.Node]:
    """Every value of `key`, since files that were joined end to end repeat theirs."""
    return [value for name, value in node.value if name.value == key] if isinstance(node, yaml.MappingNode) else []


def _items(node: yaml.Node, key: str) -> Iterator[yaml.Node]:
    return (item for value in _under(node, key) if isinstance(value, yaml.SequenceNode) for item in value.value)


def _text(node: yaml.Node, key: str) -> str:
    return next((value.value for value in _under(node, key) if isinstance(value, yaml.ScalarNode)), "")


def _first(value: yaml.Node) -> str:
    """An entity's value, which may be a list of synonyms."""
    first = value.value[0] if isinstance(value, yaml.SequenceNode) and value.value else value
    return first.value if isinstance(first, yaml.ScalarNode) else ""


def _place(source: Source, node: yaml.Node, below: int = 0) -> str:
    return f"{source.name}, line {node.start_mark.line + 1 + below}"
