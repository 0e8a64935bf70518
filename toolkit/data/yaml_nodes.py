"""Parses YAML through its nodes, so that nothing is built from its tags and every value stays text."""

from typing import Any

import yaml

from bitintent.core.errors import BitintentError
from bitintent.data.source import Source

MAX_DEPTH = 50
MAX_ALIASES = 1000
MAX_NODES = 1_000_000
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _Text(str):
    line: int
    style: str | None  # "|" for a block that keeps its lines


class _Mapping(dict[str, Any]):
    line: int


def parse_yaml(source: Source) -> list[tuple[int, Any]]:
    """Each document as dictionaries, lists and strings, with its line. Mappings and strings also have a `line`."""
    try:
        _check_limits(source)
        nodes = list(yaml.compose_all(source.text, _LOADER))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source.name}, line {mark.line + 1}" if mark else source.name
        problem = getattr(error, "problem", "a character that it forbids")
        raise BitintentError(f"{place}: not valid YAML ({problem})") from error
    converter = _Converter(source)
    return [(node.start_mark.line + 1, converter.convert(node, 0)) for node in nodes]


def _check_limits(source: Source) -> None:
    """The parser's events are counted before any node is made, since deep nesting would overflow its stack."""
    depth = aliases = 0
    for count, event in enumerate(yaml.parse(source.text, _LOADER)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        _check_size(source, depth, count, aliases)


def _check_size(source: Source, depth: int, nodes: int, aliases: int = 0) -> None:
    limits = ((depth, MAX_DEPTH, "levels"), (aliases, MAX_ALIASES, "aliases"), (nodes, MAX_NODES, "nodes"))
    for value, limit, what in limits:
        if value > limit:
            raise BitintentError(f"{source.name} has more than the limit of {limit} {what}")


class _Converter:
    """Turns nodes into values. The limits are checked again here, where aliases count for what they stand for."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.nodes = 0

    def convert(self, node: yaml.Node, depth: int) -> Any:
        self.nodes += 1
        _check_size(self.source, depth, self.nodes)
        if isinstance(node, yaml.SequenceNode):
            return [self.convert(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.ScalarNode):
            if not node.value and not node.style:
                return None
            text = _Text(node.value)
            text.line = node.start_mark.line + 1
            text.style = node.style
            return text
        mapping = _Mapping()
        mapping.line = node.start_mark.line + 1
        for key, value in node.value:
            name = key.value if isinstance(key, yaml.ScalarNode) else "?"
            self._put(mapping, name, self.convert(value, depth + 1), key.start_mark.line + 1)
        return mapping

    def _put(self, mapping: dict[str, Any], key: str, value: Any, line: int) -> None:
        """Files that were joined end to end repeat their keys, whose lists and mappings are joined in turn."""
        earlier = mapping.get(key)
        if isinstance(earlier, list) and isinstance(value, list):
            earlier += value
        elif isinstance(earlier, dict) and isinstance(value, dict):
            for name, part in value.items():
                self._put(earlier, name, part, line)
        elif earlier is None or earlier == value or key == "version":
            mapping[key] = value
        else:
            problem = f"a second {key!r} in one entry. If it begins another, put a dash before it"
            raise BitintentError(f"{self.source.name}, line {line}: {problem}")
