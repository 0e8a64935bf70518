import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitintent.text.fold.building import build_fold_table
from bitintent.text.words import WordFinder
from bitintent.training.features import hash_features

ALPHABET = "aß é\u0301'’,5%電気👍🏽\ufe0fкм\0"
FOLD = build_fold_table([ALPHABET], 256)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't say 'hello', please", ["Don't", "say", "hello", "please"]),
        ("👍🏽 Straße 40%", ["👍🏽", "Straße", "40", "%"]),
        ("cafe\u0301 Maß", ["cafe\u0301", "Maß"]),
        ("電気on", ["電", "気", "on"]),
        (" ,; ", []),
    ],
)
def test_words_come_with_their_offsets(text, words):
    assert [text.encode()[word.start : word.end].decode() for word in WordFinder(FOLD)(text)] == words


@given(st.text(ALPHABET, max_size=60))
def test_words_and_trigrams_have_the_hashes_that_hd_gives_them(text):
    words = WordFinder(FOLD)(text)
    trigrams = [trigram for word in words for trigram in word.trigrams]
    features = hash_features([text], FOLD).values.tolist()
    assert features[: len(trigrams)] == trigrams
    assert features[len(trigrams) : -1 : 2] == [word.hash for word in words]  # each is followed by a bigram


@given(st.binary(max_size=300))
def test_the_words_of_any_bytes_lie_in_order_within_what_is_read(data):
    words = WordFinder(FOLD)(data)
    assert all(0 <= word.start < word.end <= min(len(data), 256) for word in words)
    assert [word.start for word in words] == sorted(word.start for word in words)
