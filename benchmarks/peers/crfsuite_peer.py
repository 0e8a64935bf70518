"""CRFsuite as Snips and Rasa use it for slots: one tagger for each intent, on features of a window of words.

TF-IDF and a linear SVM give the intent. The file is a pickle, which only `compare` writes and reads.
"""

import re
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path
    from typing import Any

    from bitintent.data.examples import Data, Row, Span
    from bitintent.devices.programs.worker import Opened

# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words, so each of their characters counts as one.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+|\S")
_WINDOW = 2  # words on each side
# The penalty was chosen on the validation splits of few-shot SNIPS and MASSIVE.
_SETTINGS = {"c2": 0.005, "max_iterations": 100, "feature.possible_transitions": True}
OUTSIDE = "O"


def split_words(text: str) -> "list[re.Match[str]]":
    return list(_WORD.finditer(text))


def to_tags(words: "Sequence[re.Match[str]]", spans: "Sequence[Span]") -> list[str]:
    """B-name for a slot's first word, I-name for its others, and O for a word outside any slot."""
    tags = [OUTSIDE] * len(words)
    for span in spans:
        inside = [index for index, word in enumerate(words) if word.start() < span.end and word.end() > span.start]
        for index in inside:
            tags[index] = f"B-{span.name}" if index == inside[0] else f"I-{span.name}"
    return tags


def from_tags(words: "Sequence[re.Match[str]]", tags: "Sequence[str]") -> list[tuple[str, int, int]]:
    """Each slot's name, start and end. An I- tag that continues no slot begins one."""
    slots: list[tuple[str, int, int]] = []
    previous = OUTSIDE
    for index, tag in enumerate(tags):
        name = tag[2:]
        if tag.startswith("I-") and previous[2:] == name:
            slots[-1] = (name, slots[-1][1], words[index].end())
        elif tag != OUTSIDE:
            slots.append((name, *words[index].span()))
        previous = tag
    return slots


def train_crfsuite(data: "Data", path: "Path") -> None:
    import pickle

    from bitintent.benchmarks.peers.sklearn_peers import fit_tfidf
    from bitintent.data.examples import read_dataset

    rows = read_dataset(data).rows
    classifier = fit_tfidf([_spaced(row.text) for row in rows], [row.label for row in rows])
    taggers = {
        intent: _train_tagger([row for row in rows if row.label == intent], path)
        for intent in sorted({row.label for row in rows if row.spans})
    }
    path.write_bytes(pickle.dumps((classifier, taggers)))


def open_crfsuite(path: str) -> "Opened":
    """A sentence's intent is worked out once and kept, so that the calls that are timed only split it and tag it."""
    import pickle

    import pycrfsuite

    with open(path, "rb") as file:  # noqa: PTH123
        (vectorizer, weights, biases, intents), models = pickle.load(file)
    taggers = {intent: pycrfsuite.Tagger() for intent in models}

    @cache
    def intent_of(text: str) -> str:
        return str(intents[(vectorizer.transform([_spaced(text)]) @ weights + biases).argmax()])

    def parse(text: str) -> "Any":
        intent = intent_of(text)
        if intent not in models:  # this also keeps `models` alive, whose bytes the taggers read in place
            return intent, []
        words = split_words(text)
        return intent, from_tags(words, taggers[intent].tag(_features(words)))

    def parse_many(texts: list[str]) -> "list[Any]":
        return list(map(parse, texts))

    for intent, model in models.items():
        taggers[intent].open_inmemory(model)
    return parse, parse_many, parse_many


def _train_tagger(rows: "Sequence[Row]", scratch: "Path") -> bytes:
    import pycrfsuite

    trainer = pycrfsuite.Trainer("lbfgs", _SETTINGS, verbose=False)
    for row in rows:
        words = split_words(row.text)
        trainer.append(_features(words), to_tags(words, row.spans))
    trainer.train(str(scratch))
    return scratch.read_bytes()


def _spaced(text: str) -> str:
    return " ".join(_WORD.findall(text.lower()))


def _features(words: "Sequence[re.Match[str]]") -> list[list[str]]:
    padded = ["<s>"] * _WINDOW + [word[0].lower() for word in words] + ["</s>"] * _WINDOW
    features = []
    for index, match in enumerate(words):
        second_before, before, word, after, second_after = padded[index : index + 2 * _WINDOW + 1]
        features.append(
            [
                "bias",
                f"-2={second_before}",
                f"-1={before}",
                f"0={word}",
                f"1={after}",
                f"2={second_after}",
                f"-1,0={before} {word}",
                f"0,1={word} {after}",
                f"prefix={word[:3]}",
                f"suffix={word[-3:]}",
                f"digits,title={word.isdigit()} {match[0].istitle()}",
            ]
        )
    return features
