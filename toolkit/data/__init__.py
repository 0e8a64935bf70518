"""Reads the files in which users keep their sentences. `bitintent.data.examples` is the way in."""

import os
from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class DataFile:
    """A path, with what a reader cannot tell by itself. It goes wherever a data file's path does.

    Attributes:
        path: A file or a folder.
        text_column: A table's column of sentences: its name, or its number from 1.
        label_column: A table's column of intents, likewise.
        intent_columns: Each column is an intent's sentences, under its name.
        fill_down: A row with no label takes the label above it.
        list_separator: What parts the sentences in a cell that lists several.
        multiline: A quoted cell may hold lines that look like rows of the table.
        sheet: The sheet of a workbook.
        encoding: The text's encoding, which is otherwise detected.
        language: The one language to read, such as "en" or "pt-br".
        first_label: Where a row has several labels, take the first.
        split: "train", "validation", "test" or "all", for data that holds several splits.
        keep_fallback: A product's fallback intent stays an intent, and does not give negatives.

    Example:
        >>> bitintent.train(DataFile("chats.csv", text_column="question", label_column=3))
    """

    path: str | os.PathLike[str]
    _: KW_ONLY
    text_column: str | int | None = None
    label_column: str | int | None = None
    intent_columns: bool = False
    fill_down: bool = False
    list_separator: str | None = None
    multiline: bool = False
    sheet: str | None = None
    encoding: str | None = None
    language: str | None = None
    first_label: bool = False
    split: str | None = None
    keep_fallback: bool = False

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return os.fspath(self.path)
