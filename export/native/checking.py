"""Checks that a native export's code classifies, ranks and parses as its model does."""

import random
from collections.abc import Sequence
from dataclasses import replace

from bitintent.core.commands import Command
from bitintent.core.predictor import Text, to_utf8
from bitintent.core.ranking import Ranked
from bitintent.export.native.host_build import HostBuild
from bitintent.export.parity import check_parity, disagreement
from bitintent.models.kernel_model import KernelModel

_TOLERANCE = 1e-4  # of a confidence: CPUs without a square root approximate it
_VALUES = ("forty two", "21.5", "-3", "half an hour", "7%", "Straße", "cafe\u0301", "👍🏽", "Zyx Qwv")
_JOINS = (" and ", ", then ", " 👍 and ", "; ")


def command_texts(model: KernelModel, count: int = 200) -> list[bytes]:
    """The same sentences every time: intents' names with values, alone and joined."""
    rng = random.Random(0)
    values = [*_VALUES, *model.parser().value_names[:100]]

    def command() -> str:
        return " ".join([rng.choice(model.intents).replace("_", " "), *rng.choices(values, k=rng.randrange(3))])

    return [rng.choice(_JOINS).join(command() for _ in range(rng.randint(1, 3))).encode() for _ in range(count)]


def check_library(model: KernelModel, family: str, texts: Sequence[Text]) -> None:
    """Raise at the first sentence that the code for a `family` of CPUs answers in another way."""
    library = HostBuild(model, family)
    check_parity(model, library, texts)
    every_other = model.intents[::2]
    for text in map(to_utf8, texts):
        for among in (None, every_other):
            wanted = model.rank(text, among=among)
            got = library.rank(text, among=among)
            if [each.intent for each in wanted] != [each.intent for each in got] or not _are_close(wanted, got):
                raise disagreement(text, f"it ranks {got} instead of {wanted}")
        commands = model.parse(text)
        parsed = library.parse(text)
        if _exact_parts(commands) != _exact_parts(parsed) or not _are_close(commands, parsed):
            raise disagreement(text, f"it finds {parsed} instead of {commands}")


def _exact_parts(commands: Sequence[Command]) -> list[Command]:
    return [replace(command, confidence=0) for command in commands]


def _are_close(wanted: Sequence[Ranked | Command], got: Sequence[Ranked | Command]) -> bool:
    return all(abs(a.confidence - b.confidence) <= _TOLERANCE for a, b in zip(wanted, got, strict=True))
