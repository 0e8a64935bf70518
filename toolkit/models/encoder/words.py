"""An encoder's tokens joined into words, for the verifier. `export/onnx/word_graph.py` does the same in ONNX.

An exported graph sees only token ids, so a word's hash is the sum of its tokens' hashes.
"""

import json
import unicodedata
import zlib
from collections.abc import Sequence

import numpy as np

from bitintent.core.predictor import Text
from bitintent.models.encoder.runtime import OnnxEncoder
from bitintent.models.judged import Words

_CONTINUES = "##"  # WordPiece marks the tokens that go on with a word
_OPENS = "Ġ▁"  # BPE and SentencePiece mark those that begin one
_APOSTROPHES = ("'", "’")
_FIRST_UNSPACED = "\u2e80"  # Chinese, Japanese and Korean follow, in which each token counts as a word


class TokenWords:
    """For each token id: its hash, which is 0 if it has no letter; whether it opens a word; whether it joins two."""

    def __init__(self, encoder: OnnxEncoder) -> None:
        self._encoder = encoder
        vocabulary = encoder.vocabulary()
        special = {token["content"] for token in json.loads(encoder.tokenizer)["added_tokens"]}
        marks_openers = any(token[:1] in _OPENS and len(token) > 3 for token in vocabulary)
        size = max(vocabulary.values()) + 1
        self.hashes = np.zeros(size, np.int64)
        self.opens = np.zeros(size, np.int64)
        self.joins = np.zeros(size, np.int64)
        for token, number in vocabulary.items():
            letters = token.removeprefix(_CONTINUES).lstrip(_OPENS)
            self.joins[number] = letters in _APOSTROPHES
            opens = token[:1] in _OPENS if marks_openers else not token.startswith(_CONTINUES)
            self.opens[number] = (opens or letters >= _FIRST_UNSPACED) and letters not in _APOSTROPHES
            letters = letters.lstrip("".join(_APOSTROPHES))
            if token not in special and letters and unicodedata.category(letters[0])[0] in "LMNS":
                self.hashes[number] = zlib.crc32(letters.lower().encode()) >> 3

    def __call__(self, texts: Sequence[Text]) -> Words:
        tokens = list(map(self._encoder.tokenize, texts))
        counts = np.array(list(map(len, tokens)), int)
        ids = np.array([number for row in tokens for number in row], int)
        owners = np.repeat(np.arange(len(tokens)), counts)
        opens = self.opens[ids] * (1 - np.roll(self.joins[ids], 1))
        firsts = np.flatnonzero(opens | np.diff(owners, prepend=-1))
        hashes = np.add.reduceat(self.hashes[ids], firsts) if len(ids) else firsts
        starts = np.searchsorted(owners[firsts][hashes != 0], np.arange(len(tokens) + 1))
        return Words(hashes[hashes != 0].astype(np.uint32), starts.astype(np.int32), counts >= self._encoder.max_tokens)
