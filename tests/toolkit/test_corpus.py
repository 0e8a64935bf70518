import numpy as np

from bitintent.training.corpus import draw, known_words, make_up

# Two topics of a hundred words each.
WORDS = [f"{topic}{first}{second}" for topic in "xy" for first in "abcdefghij" for second in "abcdefghij"]
VECTORS = np.repeat(np.eye(2, dtype="f4"), 100, axis=0)
LINES = [f"the {number} and {number + 1}" for number in range(500)]


def test_a_small_corpus_is_not_drowned_by_a_large_one():
    drawn = draw([["rare one", "rare two", "rare two"], LINES], 4, seed=0)
    assert sorted(text for text in drawn if "rare" in text) == ["rare one", "rare two"]
    assert len(drawn) == 4


def test_known_words_are_repeated_in_the_corpus_or_whole_in_the_vocabulary():
    tokens = {"zebra": 0, "##ing": 1, "[CLS]": 2, "apple": 3}
    assert known_words(["Lamp on!", "lamp, off"], tokens) == ["apple", "lamp", "zebra"]
    assert known_words([], tokens, most=1) == ["zebra"]


def test_a_made_up_sentence_keeps_its_frame_and_mostly_one_topic():
    made = make_up(LINES, WORDS, VECTORS, 400, seed=0)
    parts = [text.split() for text in made]
    assert {(words[0], words[2]) for words in parts} == {("the", "and")}
    assert sum(words[1][0] == words[3][0] for words in parts) > 0.7 * len(made) == 280
    assert made == make_up(LINES, WORDS, VECTORS, 400, seed=0)


def test_nothing_is_made_up_from_a_corpus_with_no_frames():
    assert make_up(["電気をつけて", "hello"], WORDS, VECTORS, 10, seed=0) == []
