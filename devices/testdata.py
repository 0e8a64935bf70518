"""What artifacts are measured on: labelled sentences, or a network's prepared inputs."""

import os
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Self

from bitintent.core.errors import BitintentError
from bitintent.data.examples import Data, Dataset, name_of, read_dataset
from bitintent.data.prepared import Prepared, is_prepared, read_prepared


@dataclass(frozen=True)
class TestData:
    """It has one of `sentences` and `prepared`, or neither where the user gave no data."""

    name: str | None = None
    sentences: Dataset | None = None
    prepared: Prepared | None = None

    @classmethod
    def read(cls, data: Data | None) -> Self:
        if data is None:
            return cls()
        name = Path(data).name if isinstance(data, str | os.PathLike) else None
        if is_prepared(data):
            return cls(name, prepared=read_prepared(name_of(data)))
        sentences = read_dataset(data, test=True)
        if not sentences.rows:
            raise BitintentError(f"no sentence in {name_of(data)} has a label, and F1 needs some that do")
        return cls(name, sentences)

    @property
    def texts(self) -> list[str]:
        """The sentences that have an intent."""
        return [row.text for row in self.sentences.rows] if self.sentences else []

    @property
    def labels(self) -> list[str]:
        if self.prepared is not None:
            return self.prepared.labels
        return [row.label for row in self.sentences.rows] if self.sentences else []

    def fields(self) -> dict[str, Any]:
        """Those of a `Measurement` that say what it was taken on, and when."""
        return {"data_name": self.name, "examples": len(self.labels) or None, "date": date.today().isoformat()}
