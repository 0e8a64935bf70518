"""How well, how fast and in how little room `parse` finds slots and commands, beside CRFsuite's tagger.

`--data` names a folder with SET/PART.jsonl.gz, whose lines have `text`, `intent` and `slots`.
"""

import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bitintent
from bitintent.benchmarks.peers import crfsuite_peer
from bitintent.benchmarks.reproducing import NOT_RUN, Request, Table
from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.core.sizes import show_size
from bitintent.data.dataset import Dataset, Row
from bitintent.data.examples import read_dataset
from bitintent.evaluation.spans import Extent, SlotScores
from bitintent.models.model import Model

# Each row's data set and training part.
_TASKS = {
    "snips": ("snips", "train"),
    "snips-70": ("snips", "train_70"),
    "massive-en": ("massive-en", "train"),
    "massive-en-10": ("massive-en", "train_10"),
    "massive-de": ("massive-de", "train"),
    "massive-ja": ("massive-ja", "train"),
    "massive-zh": ("massive-zh", "train"),
}
_CONNECTIVES = (" and ", " and then ", ", and ", " and also ", ", then ")
_JOINED = 1000  # sentences made of two or three test sentences
_HEADERS = {
    "f1": "span F1",
    "exact": "exact match",
    "peer_f1": "CRFsuite's F1",
    "joined": "joined: all found",
    "split": "single: split",
    "parse": "parse, µs",
    "peer_tag": "CRFsuite's tagger, µs",
    "predict": "predict, µs",
    "size": "size",
    "training": "training, s",
}


def make_table(request: Request) -> Table:
    names, programs = request.pick(list(_TASKS), ["bitintent", "crfsuite"])
    if request.data is None:
        raise BitintentError("table slots needs --data: a folder with snips/train.jsonl.gz and the like")
    with_peer = "crfsuite" in programs
    results = request.grid.run({name: partial(measure, name, Path(request.data), with_peer) for name in names})
    rows = [[name, *(results[name].get(key, NOT_RUN) for key in _HEADERS)] for name in names]
    title = "Slots with the top intent, before rejection, and commands after it. Times are the CPU's."
    return Table(title, ["task", *_HEADERS.values()], rows)


def measure(name: str, folder: Path, with_peer: bool, judged_part: str = "test") -> dict[str, str]:
    data_set, part = _TASKS[name]
    training = read_dataset(folder / data_set / f"{part}.jsonl.gz")
    rows = read_dataset(folder / data_set / f"{judged_part}.jsonl.gz").rows
    texts = [row.text for row in rows]
    bitintent.train([("dim the [hall](room)", "dim"), ("lock up", "lock")])  # compiles what is not yet cached
    began = time.process_time()
    model = bitintent.train(training)
    seconds = time.process_time() - began

    intents = [model.intents[top] for top in model.scores(texts).argmax(axis=1)]
    find_slots = model.parser().find_slots
    found = [
        [(slot.name, slot.start, slot.end) for slot in find_slots(*pair)] for pair in zip(texts, intents, strict=True)
    ]
    scores = _score(rows, intents, found)
    results = {
        "f1": f"{100 * scores.slot_f1:.1f}",
        "exact": f"{100 * scores.exact_match:.1f}",
        "joined": f"{100 * _share_of_joined(model, rows):.1f}",
        "split": f"{100 * sum(len(model.parse(text)) > 1 for text in texts) / len(texts):.2f}",
        "parse": _microseconds(model.parse, texts),
        "predict": _microseconds(model.predict, texts),
        "size": show_size(len(model.to_bytes())),
        "training": f"{seconds:.1f}",
    }
    if not data_set.endswith(("snips", "-en")):  # the connectives are English
        del results["joined"]
    return results | _measure_peer(training, rows, intents) if with_peer else results


def _score(rows: Sequence[Row], intents: Sequence[str], found: Sequence[list[Extent]]) -> SlotScores:
    marked = [[(span.name, span.start, span.end) for span in row.spans] for row in rows]
    return SlotScores.of([row.label for row in rows], marked, intents, found)


def _share_of_joined(model: Model, rows: Sequence[Row]) -> float:
    """Of sentences that join two or three with different intents, the share that give just those, in order."""
    rng = random.Random(0)
    right = 0
    for _ in range(_JOINED):
        count = rng.choice((2, 3))
        parts = rng.sample(rows, count)
        while len({row.label for row in parts}) < count:
            parts = rng.sample(rows, count)
        text = parts[0].text + "".join(rng.choice(_CONNECTIVES) + row.text for row in parts[1:])
        right += [command.intent for command in model.parse(text)] == [row.label for row in parts]
    return right / _JOINED


def _microseconds(function: Callable[[Any], object], arguments: Sequence[Any]) -> str:
    """The mean time of a call, in the quickest of five passes."""
    times = []
    for _ in range(5):
        began = time.process_time()
        for argument in arguments:
            function(argument)
        times.append(time.process_time() - began)
    return f"{1e6 * min(times) / len(arguments):.1f}"


def _measure_peer(training: Dataset, rows: Sequence[Row], intents: Sequence[str]) -> dict[str, str]:
    """One CRF an intent, given our intents. Its time leaves out the making of its features, and any intent's."""
    require("peers", "comparing with CRFsuite", only="pycrfsuite")
    import pycrfsuite

    with TemporaryDirectory() as folder:
        scratch = Path(folder, "tagger")
        # The taggers read these bytes in place.
        models = {
            intent: crfsuite_peer._train_tagger([row for row in training.rows if row.label == intent], scratch)
            for intent in set(intents)
        }
    taggers = {intent: pycrfsuite.Tagger() for intent in models}
    for intent, model in models.items():
        taggers[intent].open_inmemory(model)
    words = [crfsuite_peer.split_words(row.text) for row in rows]
    jobs = [(taggers[intent], crfsuite_peer._features(own)) for intent, own in zip(intents, words, strict=True)]
    tags = [tagger.tag(features) for tagger, features in jobs]
    return {
        "peer_f1": f"{100 * _score(rows, intents, list(map(crfsuite_peer.from_tags, words, tags))).slot_f1:.1f}",
        "peer_tag": _microseconds(lambda job: job[0].tag(job[1]), jobs),
    }
