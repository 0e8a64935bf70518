"""A Dialogflow ES agent: `intents/NAME.json`, with its phrases in `NAME_usersays_LANGUAGE.json` or, of old, inside."""

import re
import warnings
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row
from bitintent.data.json_data import joined, parse_json
from bitintent.data.source import Source

_PHRASES = re.compile(r"(.+)_usersays_([\w-]+)")


def read_agent(agent: Source, files: dict[PurePosixPath, Source]) -> Iterator[Row]:
    """`files` are those of its `intents` folder."""
    agent.note("a Dialogflow agent")
    language = str(_open(agent, dict).get("language", ""))
    stems = {path.stem: file for path, file in files.items()}
    intents = {stem: _open(file, dict) for stem, file in stems.items() if not _PHRASES.fullmatch(stem)}
    negatives = 0
    for stem, file in stems.items():
        match = _PHRASES.fullmatch(stem)
        owner = match[1] if match else stem
        intent = intents.get(owner, {})
        phrases = _open(file, list) if match else intent.get("userSays") or []
        if not isinstance(phrases, list):
            raise BitintentError(f"{file.name}: its userSays is not a list")
        if intent.get("fallbackIntent"):
            negatives += len(phrases)
            continue
        for number, phrase in enumerate(phrases, 1):
            place = f"{file.name}, phrase {number}"
            text = joined(place, phrase)
            if phrase.get("isTemplate"):  # it names entities, as in `@sys.date:when`, where it would have words
                text = re.sub(r"@(?:sys\.)?([\w-]+)(?::[\w-]+)?", r"\1", text)
            yield Row(place, text, str(intent.get("name", owner)), language=match[2] if match else language)
    if negatives:
        warnings.warn(
            f"{agent.name}: skipped {negatives} phrases of a fallback intent. Such sentences go in --out-of-scope",
            stacklevel=2,
        )


def _open(source: Source, kind: type) -> Any:
    match parse_json(source):
        case [(_, value)] if isinstance(value, kind):
            return value
    raise BitintentError(
        f"{source.name} is not as Dialogflow writes it: expected one JSON {'list' if kind is list else 'object'}"
    )
