"""What a format is given, and what it gives back."""

from pathlib import Path
from typing import NamedTuple

from bitintent.core.predictor import Text
from bitintent.models.model import Model


class Job(NamedTuple):
    """One export of a bitintent model, as the user asked for it."""

    model: Model
    output: Path
    name: str  # begins a native library's functions and a wrapper's class
    target: str | None
    wrappers: tuple[str, ...]  # their languages
    package: str  # of a Kotlin wrapper
    sentences: list[Text]  # the user's
    generated: list[bytes]

    @property
    def texts(self) -> list[Text]:
        """All that the export is checked on."""
        return [*self.sentences, *self.generated]

    @property
    def title(self) -> str:
        """The name of a wrapper's class: `SmartHomeModel` for `smart_home`."""
        return "".join(part[:1].upper() + part[1:] for part in self.name.split("_")) + "Model"


class Built(NamedTuple):
    """An export that has been checked, and is not yet written."""

    files: dict[Path, bytes]  # the one that holds the model comes first
    checked: int  # the number of inputs on which it was compared with its source
    layers: dict[str, str] | None = None  # how each is stored, where a converter decides that
