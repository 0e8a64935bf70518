"""Results as text for a terminal."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from tabulate import tabulate


def as_json(result: object) -> str:
    return json.dumps(result, default=asdict, indent=2, ensure_ascii=False)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], names: int = 1) -> str:
    """The first `names` columns are set left, the rest right. Cells stay as given, so `007` is no number."""
    cells = [["-" if cell is None else str(cell) for cell in row] for row in rows]
    sides = ["left"] * names + ["right"] * (len(headers) - names)
    return tabulate(cells, headers, disable_numparse=True, colalign=sides if cells else None)
