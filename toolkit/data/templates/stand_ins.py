"""Example words for slots whose values the data does not list, such as a built-in type's or a wildcard's."""

import re
from functools import cache
from pathlib import Path


@cache
def stand_ins(hints: tuple[str, ...], language: str = "") -> list[str]:
    """Words for the first of `hints`, such as "AMAZON.US_CITY" or "pickUpDate", that tells the kind of value.

    The words are English. For another language only names and digits are given, if the kind has several.
    """
    words = _of_kind(hints)
    neutral = [each for each in words if each[0].isupper() or not any(map(str.isalpha, each))]
    is_english = language.lower()[:2] in ("", "en")
    return words if is_english or len(neutral) < 3 else neutral


def _of_kind(hints: tuple[str, ...]) -> list[str]:
    kinds = _kinds()
    for hint in hints:
        words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", hint)}
        words.add(re.sub(r"[^a-z]", "", hint.rpartition(".")[2].lower()))
        for keywords, values in kinds.items():
            if words.intersection(keywords.split()):
                return values
    return kinds["*"]


@cache
def _kinds() -> dict[str, list[str]]:
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    pairs = (line.split(": ", 1) for line in lines if not line.startswith("#"))
    return {keywords: values.split(", ") for keywords, values in pairs}
