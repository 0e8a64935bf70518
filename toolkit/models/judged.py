"""A predictor whose judge runs in our own code, and so can rank and explain."""

import ctypes
from abc import abstractmethod
from collections.abc import Sequence
from ctypes import c_char_p, c_ssize_t, c_void_p
from typing import TYPE_CHECKING, NamedTuple

from bitintent.core.predictor import Predictor, Text, to_utf8
from bitintent.jit.loader import entry_points
from bitintent.models.judge import Judge
from bitintent.text.fold.table import FoldTable

if TYPE_CHECKING:
    import numpy as np

    from bitintent.core.explanation import Explanation

JUDGE_KERNEL = "bitintent.models.hd.kernel"  # shared, so that a machine compiles one kernel and not two

_ListWords = ctypes.CFUNCTYPE(None, c_char_p, c_char_p, c_void_p, c_ssize_t, c_void_p, c_void_p, c_void_p)


class Words(NamedTuple):
    """Texts as the verifier reads them. Text i has the words `hashes[starts[i] : starts[i + 1]]`."""

    hashes: "np.ndarray"  # uint32
    starts: "np.ndarray"  # int32
    too_long: "np.ndarray"  # bool: whether a text may go on past what the model reads

    def as_lists(self) -> list[list[int]]:
        hashes = self.hashes.tolist()
        starts = self.starts.tolist()
        return [hashes[starts[index] : starts[index + 1]] for index in range(len(starts) - 1)]


def list_words(fold: FoldTable, texts: Sequence[Text]) -> Words:
    """The words of `texts`, as a model with the fold table `fold` reads them."""
    import numpy as np

    encoded = [to_utf8(text)[: fold.max_bytes] for text in texts]
    count = len(encoded)
    sizes = np.fromiter(map(len, encoded), np.int32, count)
    words = Words(np.empty(sizes.sum() + 2 * count, np.uint32), np.empty(count + 1, np.int32), np.empty(count, bool))
    call = _ListWords(entry_points(JUDGE_KERNEL)["list_words"])
    call(fold.image(), b"".join(encoded), sizes.ctypes.data, count, *(array.ctypes.data for array in words))
    return words._replace(hashes=words.hashes[: words.starts[-1]])


class Judged(Predictor):
    judge: Judge

    @abstractmethod
    def words(self, texts: Sequence[Text]) -> Words:
        """The texts as the verifier reads them."""

    def explain(self, text: Text, /) -> "Explanation":
        from bitintent.models.explaining import explain

        def read_words(texts: Sequence[Text]) -> list[list[int]]:
            return self.words(texts).as_lists()

        return explain(self, self.judge, read_words, text, bool(self.words([text]).too_long[0]))
