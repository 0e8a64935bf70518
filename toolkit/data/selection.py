"""Chooses the rows of one split and of one language, from data that holds several."""

import warnings
from collections import Counter

from bitintent.core.errors import BitintentError
from bitintent.data.dataset import Row
from bitintent.data.reading import Reading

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


def in_split(rows: list[Row], reading: Reading) -> list[Row]:
    """The rows of the split that was asked for: by default the test split for judging, and else the train split."""
    splits = {row.split for row in rows}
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
    named = Counter(row.language for row in rows if row.language)
    codes = Counter[str]()
    for language, count in named.items():
        codes[_code(language)] += count
    listed = ", ".join(f"{code} ({count})" for code, count in codes.most_common(20))
    wanted = _code(reading.options.language or "")
    if not wanted or not codes:
        if len(codes) > 1:
            message = f"{reading.options} has several languages, and all were read: {listed}. For one, give --language"
            warnings.warn(message, stacklevel=5)
        return rows
    fitting = {language for language in named if is_in_language(language, wanted)}
    if not fitting:
        raise BitintentError(f"{reading.options} has nothing in {wanted!r}, only {listed}")
    return [row for row in rows if not row.language or row.language in fitting]


def is_in_language(language: str, wanted: str | None) -> bool:
    """Whether `language`, such as `en_US`, is the one that is wanted, such as `en`. Unknown languages always are."""
    if not language or not wanted:
        return True
    return _code(wanted) in (_code(language), _code(language).partition("-")[0])


def _code(language: str) -> str:
    return language.lower().replace("_", "-")
