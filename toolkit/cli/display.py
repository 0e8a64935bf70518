"""Results as text for a terminal."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from tabulate import tabulate

# What a terminal would obey: control characters, line separators, and overrides of the writing direction.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def as_json(result: object) -> str:
    return json.dumps(result, default=asdict, indent=2, ensure_ascii=False)


def one_line(text: str, longest: int | None = None) -> str:
    """Users' text with its control characters spelled out, and cut to `longest` characters."""
    if longest is not None and len(text) > longest:
        text = f"{text[: longest - 1]}…"
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], names: int = 1) -> str:
    """The first `names` columns are set left, the rest right. Cells stay as given, so `007` is no number."""
    cells = [["-" if cell is None else one_line(str(cell)) for cell in row] for row in rows]
    sides = ["left"] * names + ["right"] * (len(headers) - names)
    return tabulate(cells, headers, disable_numparse=True, colalign=sides if cells else None)
