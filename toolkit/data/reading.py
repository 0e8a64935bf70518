"""The state of one read of a user's data, which every format's reader adds to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from bitintent.core.errors import BitintentError
from bitintent.data import DataFile
from bitintent.data.dataset import LeftOut

T = TypeVar("T")

MAX_BYTES = 200 * 10**6  # of a file, or of all that an archive or a folder holds, once unzipped
MAX_FILES = 100_000
MAX_ROWS = 2_000_000

NO_EXAMPLES = "intents with no examples"  # a reason for `Reading.leave_out`
REGEXES = "regular expressions"  # another
NO_INTENT = "\0none"  # the label that a reader gives a negative. A user's label cannot hold a control character


def language_code(language: str) -> str:
    return language.lower().replace("_", "-")


@dataclass
class Reading:
    """What was asked for, and what has been met besides the rows.

    An entity is a kind of value, such as a city. Several slots may take one entity, such as `from` and `to`.
    A slot that `slot_entities` does not name takes the entity of its own name.
    """

    options: DataFile
    labelled: bool = True  # whether the sentences' intents are needed
    test: bool = False  # whether the data is for judging a model
    formats: dict[str, None] = field(default_factory=dict)  # an ordered set
    size: int = 0  # bytes read so far
    left_out: dict[str, LeftOut] = field(default_factory=dict)
    entity_values: defaultdict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    entity_ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    slot_entities: defaultdict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))
    synonyms: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # of no one entity

    def leave_out(self, reason: str, place: str, rows: int = 1) -> None:
        """Count rows that are not read. `reason` follows their number in a message, as in "2 rows with no text"."""
        if rows:
            earlier = self.left_out.get(reason, LeftOut(0, place))
            self.left_out[reason] = LeftOut(earlier.rows + rows, earlier.place)

    def add_value(self, entity: str, value: str, synonyms: Iterable[str] = (), language: str = "") -> None:
        """Record one of an entity's canonical values, and the other ways to say it."""
        if value.strip() and self.wants(language):
            for said in filter(None, map(str.strip, (value, *synonyms))):
                self.entity_values[entity].setdefault(said, value.strip())

    def wants(self, language: str) -> bool:
        """Whether `language`, such as `en_US`, is the one asked for, such as `en`. An unknown language always is."""
        if not language or not self.options.language:
            return True
        code = language_code(language)
        return language_code(self.options.language) in (code, code.partition("-")[0])

    def add_slot(self, slot: str, entity: str) -> None:
        """Record that `slot` takes the values of `entity`."""
        self.slot_entities[slot][entity] = None

    def fallback_label(self, intent: str) -> str:
        """The label for the examples of a product's fallback intent."""
        return intent if self.options.keep_fallback else NO_INTENT

    def one_label(self, place: str, labels: Sequence[T]) -> T | None:
        """A row's only label, or its first where the user allows that."""
        if len(labels) > 1 and self.labelled and not self.options.first_label:
            cure = "To take the first, give --first-label"
            raise BitintentError(f"{place} has {len(labels)} labels, and a model gives one. {cure}")
        return labels[0] if labels else None

    def spend(self, size: int) -> None:
        """Count `size` bytes against the limit."""
        self.size += size
        if self.size > MAX_BYTES:
            raise BitintentError(f"{self.options} holds more than the limit of {MAX_BYTES // 10**6} MB once unzipped")
