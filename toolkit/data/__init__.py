"""Reads the files in which users keep their sentences. `bitintent.examples` is the way in."""

import os
from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class DataFile:
    """A path, with what a reader cannot tell by itself. It goes wherever a data file's path does."""

    path: str | os.PathLike[str]
    _: KW_ONLY
    text_column: str | int | None = None  # a name, or a number from 1
    label_column: str | int | None = None
    intent_columns: bool = False  # each column is an intent's sentences, under its name
    sheet: str | None = None
    encoding: str | None = None
    language: str | None = None
    first_label: bool = False
    split: str | None = None  # "train", "validation", "test" or "all"
    keep_fallback: bool = False  # a product's fallback intent stays an intent

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return os.fspath(self.path)
