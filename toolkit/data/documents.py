"""JSON and YAML, as values that know their place in the file and refuse to be taken for another shape."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.data.source import Source

MAX_JSON_BYTES = 100 * 10**6
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
YAML_SUFFIXES = (".yml", ".yaml")
_BLANK = re.compile(r"[\s\ufeff]*")


@dataclass(slots=True)
class Entry:
    """A value in a document. A missing or null value reads as an empty list, object or text.

    Numbers are kept as the text that was written, since a label such as `1.50` is not a number.
    """

    value: Any
    place: str
    source: Source

    def __getitem__(self, key: str) -> "Entry":
        return self._child(self._expect(dict, "an object").get(key), key)

    def __iter__(self) -> Iterator["Entry"]:
        for number, item in enumerate(self._expect(list, "a list"), 1):
            yield self._child(item, f"item {number}")

    def __bool__(self) -> bool:
        return bool(self.value)

    def pairs(self) -> Iterator[tuple[str, "Entry"]]:
        """An object's keys and their values."""
        return ((str(key), self[key]) for key in self._expect(dict, "an object"))

    def has(self, *keys: str) -> bool:
        """Whether this is an object with all of `keys`."""
        return isinstance(self.value, dict) and all(key in self.value for key in keys)

    def each(self) -> list["Entry"]:
        """A list's items, or any other value by itself."""
        return list(self) if self.value is None or isinstance(self.value, list) else [self]

    @property
    def text(self) -> str:
        return json.dumps(self.value) if isinstance(self.value, bool) else str(self._expect(str, "text"))

    @property
    def texts(self) -> list[str]:
        return [item.text for item in self.each()]

    @property
    def integer(self) -> int:
        if not re.fullmatch(r"-?[0-9]{1,18}(\.0+)?", self.text):
            raise self.error(f"expected a whole number, not {self.value!r:.60}")
        return int(self.text.partition(".")[0])

    def error(self, problem: str) -> BitintentError:
        return BitintentError(f"{self.place}: {problem}")

    def _expect(self, kind: type, description: str) -> Any:
        if self.value is None:
            return kind()
        if not isinstance(self.value, kind):
            raise self.error(f"expected {description}, not {self.value!r:.60}")
        return self.value

    def _child(self, value: Any, step: str) -> "Entry":
        line = getattr(value, "line", None)  # YAML's values know theirs
        return Entry(value, f"{self.source.name}, line {line}" if line else f"{self.place}, {step}", self.source)


def parse_documents(source: Source, *, is_yaml: bool) -> list[Entry]:
    """Each top-level value in the file. JSON Lines and YAML may have several."""
    if is_yaml:
        from bitintent.data.yaml_nodes import parse_yaml

        values = parse_yaml(source)
    else:
        values = list(_parse_json(source))
    if len(values) == 1:
        return [Entry(values[0][1], source.name, source)]
    return [Entry(value, f"{source.name}, line {line}", source) for line, value in values]


def _parse_json(source: Source) -> Iterator[tuple[int, Any]]:
    """Each value, with the line on which it begins."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        if len(mapping) < len(pairs):
            for key, value in pairs:
                if value != mapping[key]:
                    raise BitintentError(f"{source.name}, from line {line}: one object has the key {key!r} twice")
        return mapping

    if len(source.data) > MAX_JSON_BYTES:
        raise BitintentError(f"{source.name} is larger than the limit of {MAX_JSON_BYTES // 10**6} MB for JSON")
    decoder = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=without_repeats, strict=False
    )
    text = source.text
    line = 1
    start = end = 0
    try:
        while (blank := _BLANK.match(text, end)) and blank.end() < len(text):
            line += text.count("\n", start, blank.end())
            start = blank.end()
            value, end = decoder.raw_decode(text, start)
            yield line, value
    except json.JSONDecodeError as error:
        raise BitintentError(f"{source.name}, line {error.lineno}: not valid JSON ({error.msg})") from error
    except RecursionError as error:
        raise BitintentError(f"{source.name}, line {line}: nested past the limit of some hundreds of levels") from error
