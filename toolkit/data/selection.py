"""Chooses the rows of one split and of one language, from data that holds several."""

import re
import warnings
from collections import Counter
from operator import attrgetter
from pathlib import PurePosixPath

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row
from bitintent.data.reading import Reading, language_code

_SPLIT_NAMES = {
    "train": "train",
    "training": "train",
    "dev": "validation",
    "val": "validation",
    "valid": "validation",
    "validation": "validation",
    "test": "test",
    "testing": "test",
}


def split_named(name: str) -> str:
    """The split that `name` stands for: "train", "validation" or "test". For any other name, ""."""
    return _SPLIT_NAMES.get(name.strip().lower(), "")


def split_of_file(path: PurePosixPath) -> str:
    """The split that a file is named for, as in `train.csv` or `test-00000-of-00002.parquet`, or ""."""
    return split_named(re.sub(r"-[0-9]{5}-of-[0-9]{5}.*", "", path.stem))


def in_split(rows: list[Row], reading: Reading) -> list[Row]:
    """The rows of the split that was asked for: by default the test split for judging, and else the train split."""
    splits = set(map(attrgetter("split"), rows))
    asked = reading.options.split
    if splits <= {""} or asked == "all" or (len(splits) == 1 and not asked):
        return rows
    wanted = (split_named(asked) or asked) if asked else "test" if reading.test else "train"
    if wanted not in {split or "train" for split in splits}:
        listed = ", ".join(sorted({split or "train" for split in splits}))
        raise BitintentError(f"{reading.options} has no {wanted} split, only {listed}. Choose with --split")
    kept = []
    for row in rows:
        if (row.split or "train") == wanted:
            kept.append(row)
        else:
            reading.leave_out(f"rows of the {row.split or 'train'} split (see --split)", row.place)
    return kept


def in_language(rows: list[Row], reading: Reading) -> list[Row]:
    """The rows of the language that was asked for, in any of its regions. By default, all rows."""
    named = Counter(filter(None, map(attrgetter("language"), rows)))
    codes = Counter[str]()
    for language, count in named.items():
        codes[language_code(language)] += count
    listed = ", ".join(f"{code} ({count})" for code, count in codes.most_common(20))
    wanted = language_code(reading.options.language or "")
    if not wanted or not codes:
        if len(codes) > 1:
            message = f"{reading.options} has several languages, and all were read: {listed}. For one, give --language"
            warnings.warn(message, stacklevel=5)
        return rows
    fitting = {language for language in named if reading.wants(language)}
    if not fitting:
        raise BitintentError(f"{reading.options} has nothing in {wanted!r}, only {listed}")
    return [row for row in rows if not row.language or row.language in fitting]
