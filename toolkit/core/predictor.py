"""What every model offers, whichever file it came from and whichever runtime runs it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from bitintent.core.errors import BitintentError
from bitintent.core.names import check_known

if TYPE_CHECKING:
    import numpy as np

    from bitintent.core.commands import Command
    from bitintent.core.explanation import Explanation
    from bitintent.core.ranking import Ranked

Text = str | bytes  # bytes are UTF-8


@dataclass(frozen=True, slots=True)
class Prediction:
    """`intent` is None where no intent fits. `confidence` is the chance that the top intent is right."""

    intent: str | None
    confidence: float


class Predictor(ABC):
    """A model that gives sentences their intents. One instance may serve many threads."""

    intents: tuple[str, ...]
    _threshold: float
    _thresholds: dict[str, float] = {}  # noqa: RUF012 - replaced, never changed

    @abstractmethod
    def predict(self, text: Text, /) -> Prediction:
        """The intent of one sentence."""

    def predict_many(self, texts: Iterable[Text]) -> list[Prediction]:
        """What `predict` gives for each sentence."""
        return list(map(self.predict, as_batch(texts)))

    @abstractmethod
    def scores(self, texts: Iterable[Text]) -> "np.ndarray":
        """float32 [sentence, intent], in the order of `intents`. Text with no words scores all zeros."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """Facts about the model, fit for JSON."""

    def rank(self, text: Text, /, top: int = 3, among: Iterable[str] | None = None) -> list["Ranked"]:
        """The `top` best intents for a sentence, as (intent, confidence), the best first, whatever the threshold.

        `among` limits the intents, as a dialogue's state may. A text with no words has none.

        >>> model.rank("yes please", top=2, among=["affirm", "deny"])
        """
        raise BitintentError("this file gives one answer only: to rank or explain, use the .bit model")

    def explain(self, text: Text, /) -> "Explanation":
        """What each word of a sentence did, the runners-up, and why an answer was refused.

        >>> model.explain("don't lock the door").reasons
        """
        raise BitintentError("this file gives one answer only: to rank or explain, use the .bit model")

    def parse(self, text: Text, /) -> list["Command"]:
        """Each command in a sentence, with its slots."""
        raise BitintentError("this file gives one intent only: to parse, use the .bit model")

    def forget(self, *intents: str) -> "Predictor":
        """Only a `.bit` model can remove intents."""
        raise BitintentError("an export cannot forget: remove the intent from the .bit model, and export it again")

    @property
    def outside_tokenizer(self) -> str | None:
        """The name of a tokenizer that runs in Python before the model does, and so is in no export."""
        name = self.describe().get("tokenizer")
        return None if name == "semhash" else name

    @property
    def threshold(self) -> float:
        """A sentence with less confidence than this gets no intent, unless its intent has a threshold of its own."""
        return self._threshold

    @threshold.setter
    def threshold(self, value: float) -> None:
        self._set_thresholds(check_threshold(value), self._thresholds)

    @property
    def thresholds(self) -> Mapping[str, float]:
        """The intents that have a threshold of their own. To change them, assign a whole dictionary."""
        return MappingProxyType(self._thresholds)

    @thresholds.setter
    def thresholds(self, values: Mapping[str, float]) -> None:
        check_known(values, self.intents)
        self._set_thresholds(self._threshold, {intent: check_threshold(values[intent]) for intent in sorted(values)})

    def threshold_of(self, intent: str) -> float:
        """The least confidence with which `intent` is given."""
        return self._thresholds.get(intent, self._threshold)

    def _set_thresholds(self, threshold: float, thresholds: Mapping[str, float]) -> None:
        self._threshold = threshold
        self._thresholds = dict(thresholds)


def check_threshold(value: float) -> float:
    if not 0 <= value <= 1:
        raise BitintentError(f"the threshold must be from 0 to 1, not {value}")
    return float(value)


def as_batch(texts: Iterable[Text]) -> tuple[Text, ...]:
    if isinstance(texts, Text):
        raise TypeError("expected a list of sentences, not one sentence")
    return tuple(texts)


def to_utf8(text: Text) -> bytes:
    """The bytes that every runtime reads. A lone surrogate becomes a question mark, a separator."""
    if isinstance(text, str):
        return text.encode(errors="replace")
    if isinstance(text, bytes):
        return text
    raise TypeError(f"a sentence must be str or bytes, not {type(text).__name__}")


def is_intent_name(name: object) -> bool:
    """Whether `name` fits on one line of a terminal and of an export's label file."""
    return (
        isinstance(name, str)
        and name != ""
        and (name.isprintable() or not any(_breaks_line(character) for character in name))
    )


def _breaks_line(character: str) -> bool:
    code = ord(character)
    return code < 0x20 or 0x7F <= code < 0xA0 or code in (0x2028, 0x2029) or 0xD800 <= code < 0xE000
