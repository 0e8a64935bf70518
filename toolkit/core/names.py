"""Checks the names of intents that a user gives."""

from collections.abc import Iterable, Sequence

from bitintent.core.errors import BitintentError


def check_known(names: Iterable[str], intents: Sequence[str]) -> None:
    """Refuse a name that is none of `intents`."""
    for name in names:
        if name not in intents:
            from difflib import get_close_matches

            hints = "".join(f": did you mean {close!r}?" for close in get_close_matches(str(name), intents, 1))
            raise BitintentError(f"there is no intent {name!r}{hints}")
