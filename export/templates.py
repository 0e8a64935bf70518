"""Fills in the source files that exports carry."""

import re
from importlib.resources import files


def fill(package: str, template: str, /, **values: object) -> str:
    """The file `template`.in with each `${key}` replaced, in one pass, so that a value is never taken for a key."""
    text = files(f"bitintent.{package}").joinpath(f"{template}.in").read_text("utf-8")
    return re.sub(r"\$\{(\w+)\}", lambda key: str(values[key[1]]), text)
