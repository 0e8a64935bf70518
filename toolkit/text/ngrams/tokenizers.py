"""The paper's six tokenizers. Each decides where a sentence is cut; the n-grams are of each token's letters."""

import io
import json
import re
import string
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from threading import Lock
from typing import Any, NamedTuple, Self

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.core.modelfile import Tensor, expect
from bitintent.core.predictor import Text, to_utf8

Split = Callable[[str], list[str]]

_WORDPIECE_SOURCE = "google-bert/bert-base-cased"  # its vocabulary is bert-large-cased's
_FRAGMENT = 4  # the most letters of a rare word that a vocabulary may hold together
_MAX_STORED = 20 * 10**6


@dataclass(frozen=True)
class Tokenizer:
    name: str = "semhash"
    stored: bytes = b""  # the library's own description of it, compressed
    stop_words: frozenset[str] = frozenset()

    @classmethod
    def learn(cls, name: str, texts: Sequence[str], *, vocabulary: int = 1000, drop_stop_words: bool = False) -> Self:
        """Stop words are dropped only where the paper drops them: by `word` and `sentencepiece`."""
        if name == "semhash":
            return cls()
        if name not in _KINDS:
            raise BitintentError(f"there is no tokenizer {name!r}: choose one of semhash, {', '.join(_KINDS)}")
        require("tokenizers", f"the {name} tokenizer")
        stop_words: frozenset[str] = frozenset()
        if drop_stop_words and name in ("word", "sentencepiece"):
            from spacy.lang.en.stop_words import STOP_WORDS

            stop_words = frozenset(STOP_WORDS)
        texts = [_without(stop_words, to_utf8(text).decode().lower()) for text in texts]
        return cls(name, zlib.compress(_KINDS[name].learn(_fragments(texts), vocabulary), 9), stop_words)

    def spell(self, text: Text, max_bytes: int | None = None) -> Text:
        """The tokens with spaces between. SemHash's are the words themselves, which the kernel finds."""
        if not self.stored:
            return text
        data = to_utf8(text)[:max_bytes]
        tokens = " ".join(self._split(_without(self.stop_words, data.decode(errors="replace").lower())))
        # A text that was cut must still fill all that a model reads, which is how the model knows.
        return tokens.ljust(len(data)) if len(data) == max_bytes else tokens

    @cached_property
    def _split(self) -> Split:
        require("tokenizers", f"the {self.name} tokenizer")
        try:
            return _KINDS[self.name].open(zlib.decompressobj().decompress(self.stored, _MAX_STORED))
        except Exception as error:  # the libraries raise no narrower class
            raise BitintentError(f"the model's {self.name} tokenizer is damaged: {error}") from error

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), (self.name, self.stored, self.stop_words)  # without the library's objects

    def tensors(self) -> dict[str, Tensor]:
        parts = {"tokenizer": self.stored, "stop_words": " ".join(sorted(self.stop_words)).encode()}
        return {name: Tensor("uint8", (len(data),), data) for name, data in parts.items() if data}

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> Self:
        if settings["tokenizer"] == "semhash":
            return cls()
        expect(settings["tokenizer"] in _KINDS, "its tokenizer is unknown")
        stop_words = tensors["stop_words"].data.decode().split() if "stop_words" in tensors else ()
        return cls(settings["tokenizer"], tensors["tokenizer"].data, frozenset(stop_words))


def _fragments(texts: Sequence[str]) -> list[str]:
    """`texts` without what a vocabulary must not store, since a model's file may be shown to anyone.

    Digits go, and so do scripts without spaces, where a token could be a whole sentence. Each of their characters is
    read as a word in any case. A word that only one sentence has is cut into fragments.
    """
    from bitintent.text.fold.building import stands_alone

    hidden = {ord(each): " " for each in set("".join(texts)) if each.isnumeric() or stands_alone(each)}
    sentences = [tuple(text.translate(hidden).split()) for text in texts]
    counts = Counter(word for words in set(sentences) for word in {word.strip(string.punctuation) for word in words})

    def cut(word: str) -> str:
        if counts[word.strip(string.punctuation)] > 1:
            return word
        size = min(_FRAGMENT, (len(word) + 1) // 2)
        return " ".join(word[start : start + size] for start in range(0, len(word), size))

    return [" ".join(map(cut, words)) for words in sentences]


def _without(stop_words: frozenset[str], text: str) -> str:
    return re.sub(r"['’]?\w+", lambda word: " " if word[0] in stop_words else word[0], text) if stop_words else text


_SPACY_PATTERNS = {
    "prefix_search": "search",
    "suffix_search": "search",
    "infix_finditer": "finditer",
    "url_match": "match",
}


def _learn_words(_: Sequence[str], __: int) -> bytes:
    """spaCy's English rules as plain JSON."""
    import spacy
    from spacy.attrs import ORTH

    tokenizer: Any = spacy.blank("en").tokenizer
    patterns = {name: getattr(tokenizer, name).__self__.pattern for name in _SPACY_PATTERNS}
    rules = {text: [token[ORTH] for token in tokens] for text, tokens in tokenizer.rules.items()}
    return json.dumps([patterns, rules], sort_keys=True).encode()


def _open_words(stored: bytes) -> Split:
    from spacy.tokenizer import Tokenizer
    from spacy.vocab import Vocab

    patterns, rules = json.loads(stored)
    matchers = {name: getattr(re.compile(patterns[name]), method) for name, method in _SPACY_PATTERNS.items()}
    vocabulary = Vocab()
    lock = Lock()
    tokenizer = Tokenizer(vocabulary, {text: [{"ORTH": part} for part in rules[text]] for text in rules}, **matchers)

    def split(text: str) -> list[str]:
        with lock, vocabulary.memory_zone():  # or the vocabulary would keep every word it meets
            return [token.text for token in tokenizer(text)]

    return split


def _learn_bpe(texts: Sequence[str], vocabulary: int, over_bytes: bool) -> bytes:
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel() if over_bytes else pre_tokenizers.BertPreTokenizer()
    alphabet = pre_tokenizers.ByteLevel.alphabet() if over_bytes else []
    settings = {"special_tokens": ["<unk>"], "initial_alphabet": alphabet, "show_progress": False}
    tokenizer.train_from_iterator(texts, trainers.BpeTrainer(vocab_size=vocabulary, **settings))
    return tokenizer.to_str().encode()


def _fetch_wordpiece(_: Sequence[str], __: int) -> bytes:
    from bitintent.core.hub import fetch

    return fetch(_WORDPIECE_SOURCE, "tokenizer.json", cure="choose another --tokenizer").read_bytes()


def _open_pieces(stored: bytes) -> Split:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_buffer(stored)

    def split(text: str) -> list[str]:
        # Cutting the text itself keeps what the vocabulary lacks, and characters that span two tokens.
        cuts = sorted({0, len(text), *(start for start, _ in tokenizer.encode(text, add_special_tokens=False).offsets)})
        return [text[start:end] for start, end in pairwise(cuts)]

    return split


def learn_sentencepiece(texts: Sequence[str], vocabulary: int) -> bytes:
    import sentencepiece

    stored = io.BytesIO()
    letters = len(set().union(*texts))
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*texts, "a"]),  # it refuses a corpus that stop words have emptied
        model_writer=stored,
        vocab_size=max(vocabulary, 2 * letters),
        hard_vocab_limit=False,
        normalization_rule_name="identity",  # the fold table does that, in a fortieth of the room
        max_sentence_length=1 << 20,
        num_threads=1,
        minloglevel=2,
    )
    return stored.getvalue()


def _open_sentencepiece(stored: bytes) -> Split:
    import sentencepiece

    processor = sentencepiece.SentencePieceProcessor(model_proto=stored)
    return lambda text: [piece.replace("▁", "") for piece in processor.encode(text, out_type=str)]


class _Kind(NamedTuple):
    learn: Callable[[Sequence[str], int], bytes]
    open: Callable[[bytes], Split]


_KINDS = {
    "word": _Kind(_learn_words, _open_words),
    "bpe": _Kind(partial(_learn_bpe, over_bytes=True), _open_pieces),
    "char-bpe": _Kind(partial(_learn_bpe, over_bytes=False), _open_pieces),
    "sentencepiece": _Kind(learn_sentencepiece, _open_sentencepiece),
    "wordpiece": _Kind(_fetch_wordpiece, _open_pieces),
}
