"""How much of a model's file its verifier may take."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from bitintent.core.modelfile import Tensor, unpack
from bitintent.core.sizes import parse_size
from bitintent.loading.kinds import KINDS
from bitintent.models.model import Model
from bitintent.models.verifier.tables import MIN_BUCKETS, TRAITS, WAYS
from bitintent.training.options import DEFAULT_SIZE, Options
from bitintent.training.task import Task

NETWORK_PATH = Path(__file__).with_name("network.table")
LEAST_SIZE = 48_000  # of a model that has a verifier. In a smaller one it would leave too little for the rows
_SHARE = 0.2
_HEADER_BYTES = 700  # in the file's settings and its list of tensors
_SPARE_BYTES = 500  # for a record of training
_BYTES_PER_INTENT = 200  # of entries, for a task whose prototypes alone pass the default size


class Room(NamedTuple):
    size: int  # in all
    for_entries: int
    has_lexicon: bool  # whether words that the examples lack get their part of speech


@cache
def shared_network() -> dict[str, Tensor]:
    """The weights that `build_verifier` learned."""
    return unpack(NETWORK_PATH.read_bytes(), NETWORK_PATH.name)[1]


def verifier_room(task: Task, options: Options) -> Room | None:
    """None if the model is to have no verifier."""
    size = DEFAULT_SIZE if options.max_size is None else parse_size(options.max_size)
    if not options.verifier or options.preset == "paper" or size < LEAST_SIZE:
        return None
    intents = len(task.intents)
    fixed = _fixed_bytes(intents)
    for_entries = max(4 * WAYS * MIN_BUCKETS, int(_SHARE * size) - fixed)
    if options.max_size is None:
        for_entries = max(for_entries, _BYTES_PER_INTENT * intents)
    # The LeNets and the MLP are chosen for being small.
    return Room(fixed + for_entries, for_entries, has_lexicon=KINDS[options.model].family != "lenet")


def room_for_lesson(model: Model) -> Room:
    """The room for the verifier of `model`, which has none yet: its usual share, but not past the default size."""
    size = _SHARE * DEFAULT_SIZE
    if KINDS[model.kind].family == "hd":
        size = min(size, DEFAULT_SIZE - _SPARE_BYTES - len(model.to_bytes()))
    return Room(int(size), int(size) - _fixed_bytes(len(model.intents)), has_lexicon=False)


def _fixed_bytes(intents: int) -> int:
    return _HEADER_BYTES + intents * TRAITS + sum(len(tensor.data) for tensor in shared_network().values())
