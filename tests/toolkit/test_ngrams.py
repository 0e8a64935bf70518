import pickle
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from bitintent import BitintentError, HDVectorizer
from bitintent.benchmarks.tables.encoding import NumpyEncoder
from bitintent.data.examples import read_examples
from bitintent.text.ngrams.tokenizers import Tokenizer
from bitintent.training.options import TOKENIZERS
from tests.support import HOME_TEST, HOME_TRAIN, need_tokenizer, texts_of


@pytest.mark.parametrize("form", ["float", "signs", "packed"])
@pytest.mark.parametrize("dim", [512, 1536, 16384])
def test_vectors_equal_those_of_plain_numpy(form, dim):
    texts = ["", "a", "Fan on!", "lights 42 " * 1000]
    vectorizer = HDVectorizer(dim, form=form).fit(texts)
    expected = NumpyEncoder(vectorizer.encoder_).encode(texts, form)
    np.testing.assert_allclose(vectorizer.transform(texts), expected, rtol=1e-5)


VECTORIZER = HDVectorizer(512).fit(["абвгд éè 電気"])


@given(st.text("abc АБв電気", min_size=1), st.text("abc АБв電気"))
def test_the_order_of_words_does_not_count(first, second):
    one, other = VECTORIZER.transform([f"{first} {second}", f"{second} {first}"])
    np.testing.assert_array_equal(one, other)


def test_letters_beyond_ascii_have_vectors_of_their_own():
    vectors = VECTORIZER.transform(list("абвгдéè電気e"))
    np.testing.assert_allclose(vectors @ vectors.T / 512, np.eye(10), atol=0.2)


def test_a_width_that_does_not_pack_is_refused():
    with pytest.raises(BitintentError, match="multiple of 512"):
        HDVectorizer(1000).fit(["a"])


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_every_tokenizer_works_in_a_pipeline_that_pickles(tokenizer):
    need_tokenizer(tokenizer)
    pipeline = clone(make_pipeline(HDVectorizer(tokenizer=tokenizer), LinearSVC(max_iter=10**5)))
    pipeline.fit(*zip(*read_examples(HOME_TRAIN), strict=True))
    assert pickle.loads(pickle.dumps(pipeline)).score(*zip(*read_examples(HOME_TEST), strict=True)) > 0.75


@pytest.mark.parametrize("name", TOKENIZERS[1:])
def test_tokenizers_cut_but_lose_nothing_and_learn_alike_twice(name):
    need_tokenizer(name)
    tokenizer, text = Tokenizer.learn(name, texts_of(HOME_TRAIN)), "Don't unlock 電気 👍 é"
    assert "".join(tokenizer.spell(text).split()) == "".join(text.lower().split())
    assert len(tokenizer.spell(text).split()) > len(text.split())
    assert Tokenizer.learn(name, texts_of(HOME_TRAIN)) == tokenizer


def test_stop_words_are_dropped_only_on_request():
    need_tokenizer("word")
    assert Tokenizer.learn("word", []).spell("turn the fan off").split() == ["turn", "the", "fan", "off"]
    assert Tokenizer.learn("word", [], drop_stop_words=True).spell("turn the fan off").split() == ["turn", "fan"]


@pytest.mark.parametrize("name", ["bpe", "char-bpe", "sentencepiece"])
def test_a_vocabulary_holds_no_sentence_long_number_or_rare_word(name):
    need_tokenizer(name)
    private = ["田中さんに電話して", "5500123456789012", "quintessa", "ขอสูตรลับ"]
    texts = [private[0], f"my card is {private[1]}", f"pay with {private[1]}", private[2], private[3]] * 20
    tokenizer = Tokenizer.learn(name, texts)
    stored = zlib.decompress(tokenizer.stored)
    for text in private:
        assert text[:5].encode() not in stored
        assert text not in tokenizer.spell(text).split() or name == "sentencepiece"  # which never cuts the unknown
