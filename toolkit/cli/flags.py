"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from bitintent.data import DataFile

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
output_option = click.option("-o", "--output", required=True, metavar="PATH", help="The file to write.")
out_of_scope_option = click.option("--out-of-scope", metavar="DATA", help="Sentences that should get no intent.")

_READING = {
    "text_column": {"metavar": "NAME", "help": "A table's column of sentences, by name or number."},
    "label_column": {"metavar": "NAME", "help": "A table's column of intents, by name or number."},
    "intent_columns": {"is_flag": True, "help": "Each column is an intent's sentences, under its name."},
    "fill_down": {"is_flag": True, "help": "A row with no label takes the label above it."},
    "list_separator": {"metavar": "TEXT", "help": "What parts the sentences in a cell that lists several."},
    "multiline": {"is_flag": True, "help": "A quoted cell may hold lines that look like rows."},
    "sheet": {"metavar": "NAME", "help": "The sheet of a workbook."},
    "encoding": {"metavar": "NAME", "help": "The data's encoding.  [default: detected]"},
    "language": {"metavar": "CODE", "help": "Read only this language of data that has several."},
    "first_label": {"is_flag": True, "help": "Where a line has several labels, take the first."},
    "split": {"metavar": "NAME", "help": "Of several splits: train, validation, test or all."},
    "keep_fallback": {"is_flag": True, "help": "Read a product's fallback intent as an intent, not as negatives."},
}


def reads_data(*parameters: str) -> Decorator:
    """Adds the options that say how to read a data file, and applies them to each of the command's `parameters`."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def wrapper(**given: Any) -> Any:
            reading = {name: given.pop(name) for name in _READING}
            for name in parameters:
                if given[name] is not None:
                    given[name] = DataFile(given[name], **reading)
            return command(**given)

        decorated: Callable[..., Any] = wrapper
        for name, settings in reversed(_READING.items()):
            decorated = click.option(f"--{name.replace('_', '-')}", **settings)(decorated)  # type: ignore[arg-type]
        return decorated

    return decorate
