"""Saves a table's picture."""

import io
from pathlib import Path
from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.core.files import StrPath, check_output, write_file


def new_figure(path: StrPath, width: float, height: float) -> Any:
    """A matplotlib figure, once it is sure that `path` can take it."""
    check_output(path)
    if Path(path).suffix not in (".png", ".svg"):
        raise BitintentError(f"cannot write {path}: a picture's name ends in .png or .svg")
    require("peers", "a picture", only="matplotlib")
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def save_figure(figure: Any, path: StrPath) -> None:
    figure.savefig(data := io.BytesIO(), format=Path(path).suffix[1:], dpi=90)
    write_file(path, data.getvalue())
