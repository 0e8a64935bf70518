"""HD encoding as a scikit-learn transformer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from bitintent.core.extras import require
from bitintent.core.predictor import as_batch, to_utf8
from bitintent.text.fold.table import MAX_BYTES
from bitintent.text.ngrams.encoder import Form, NgramEncoder
from bitintent.text.ngrams.tokenizers import Tokenizer

require("peers", "HDVectorizer", only="sklearn")
from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402


class HDVectorizer(TransformerMixin, BaseEstimator):
    """Turns texts of any length into hyperdimensional vectors of their tokens' trigrams.

    `form` is "float" (length √dim), "signs" (±1) or "packed" (those signs, eight to a uint8, the first in
    the lowest bit, which is set for -1). `vocabulary` is for the tokenizers that learn one.
    """

    def __init__(
        self,
        dim: int = 4096,
        *,
        form: str = "float",
        tokenizer: str = "semhash",
        vocabulary: int = 1000,
        drop_stop_words: bool = False,
        seed: int = 0,
    ) -> None:
        self.dim = dim
        self.form = form
        self.tokenizer = tokenizer
        self.vocabulary = vocabulary
        self.drop_stop_words = drop_stop_words
        self.seed = seed

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        if self.form.upper() not in Form.__members__:
            raise ValueError(f"form must be 'float', 'signs' or 'packed', not {self.form!r}")
        texts = [to_utf8(text).decode(errors="replace") for text in as_batch(X)]
        tokenizer = Tokenizer.learn(
            self.tokenizer, texts, vocabulary=self.vocabulary, drop_stop_words=self.drop_stop_words
        )
        self.encoder_ = NgramEncoder.fit(texts, tokenizer, int(self.dim), MAX_BYTES, int(self.seed))
        return self

    def transform(self, X: Iterable[str]) -> np.ndarray:
        check_is_fitted(self)
        spelled = [to_utf8(self.encoder_.tokenizer.spell(text)) for text in as_batch(X)]
        return self.encoder_.bundle(spelled, Form[self.form.upper()])[0]
