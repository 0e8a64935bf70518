import json

import numpy as np
import pytest

from bitintent.benchmarks.papers import episodes
from tests.support import TINY, need_module, need_pretrained, python

CLASSES = {name: [f"{name} {number}" for number in range(8)] for name in "abcdefg"}


def test_an_episode_has_five_classes_whose_support_and_queries_are_apart():
    texts = np.array(episodes.flatten(CLASSES))
    support, queries = next(episodes.draw_episodes(CLASSES, 2, True, 0))
    rows = np.hstack([texts[support], texts[queries]])
    assert rows.shape == (5, 8) and len(set(rows.ravel())) == 40
    assert [{text[0] for text in row} for row in rows] == [{name} for name in texts[support[:, -1]]]


def test_names_join_the_prototype():
    classes = np.eye(7)[np.repeat(np.arange(7), 8)]
    misleading = np.vstack([classes, -3 * np.eye(7)])
    assert [episodes.episode_accuracy(CLASSES, misleading, 1, names, count=20) for names in (False, True)] == [1, 0]


def test_label_text_is_the_papers():
    labels = ["iot/hue_lightoff", "qa/maths", "lists/createoradd", "dontcare"]
    assert list(map(episodes.label_text, labels)) == [
        "iot hue light off",
        "what maths",
        "lists create or add",
        "don't care",
    ]


META = """
import json, sys
from bitintent.benchmarks.papers.episode_tables import score_meta
jobs = [("protonet", "banking77", 1), ("protonet", "banking77", 60)]
jobs += [("protaugment", "hwu64", 6), ("protaugment", "liu", 3)]
scores = [score_meta(how, sys.argv[1], on, on, 1, 1, how != "protonet", count, sys.argv[2]) for how, on, count in jobs]
print(json.dumps([scores, "tensorflow" in sys.modules]))
"""


@pytest.mark.slow
def test_meta_learning_beats_its_start_without_tensorflow(downloads):
    need_module("torch")
    need_pretrained(TINY, "config.json")
    (start, trained, *augmented), has_tensorflow = json.loads(python(META, TINY, "google/flan-t5-small").stdout)
    assert trained > start + 0.03 and min(augmented) > 0.5 and not has_tensorflow
