"""TF-IDF with a linear SVM, and Model2Vec with logistic regression. Only `compare` reads their pickles."""

import pickle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path
    from typing import Any

    from bitintent.data.examples import Data
    from bitintent.devices.programs.worker import Opened

    Linear = tuple[Any, Any, Any, Any]  # what turns texts into vectors, the weights, the biases and the labels

_ZIPF = 1e-4


def train_tfidf(data: "Data", path: "Path") -> None:
    from bitintent.benchmarks.peers.fasttext_peer import normalize
    from bitintent.data.examples import read_columns

    texts, labels = read_columns(data)
    path.write_bytes(pickle.dumps(fit_tfidf(list(map(normalize, texts)), labels)))


def fit_tfidf(texts: "Sequence[str]", labels: "Sequence[str]") -> "Linear":
    """`texts` have spaces between all their words and marks."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_union
    from sklearn.svm import LinearSVC

    words = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\S+", sublinear_tf=True)
    vectorizer = make_union(words, TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True))
    return _linear(vectorizer, LinearSVC(random_state=0).fit(vectorizer.fit_transform(texts), labels))


def train_model2vec(data: "Data", path: "Path") -> None:
    """By its recipe: each of MiniLM's tokens alone, in 256 principal components, weighted by Zipf's law."""
    import numpy as np
    from model2vec import StaticModel
    from sklearn.decomposition import PCA
    from sklearn.linear_model import LogisticRegression
    from tokenizers import Tokenizer

    from bitintent.data.examples import read_columns
    from bitintent.training.encoder.finding import find_encoder
    from bitintent.training.options import TEACHER

    teacher = find_encoder(TEACHER, "leave model2vec out")
    tokenizer = Tokenizer.from_str(teacher.tokenizer_json())
    first, *_, last = teacher.tokenize("a")  # the special tokens around every sentence
    ids = np.arange(tokenizer.get_vocab_size())
    feeds = (teacher.feed([[first, token, last] for token in part]) for part in np.array_split(ids, len(ids) // 100))
    vectors = PCA(256, random_state=0).fit_transform(
        np.concatenate([teacher.session.run(None, feed)[0].mean(axis=1) for feed in feeds])
    )
    chances = 1 / (ids + 2) / np.sum(1 / (ids + 2))
    model = StaticModel((vectors * (_ZIPF / (_ZIPF + chances))[:, None]).astype(np.float32), tokenizer, normalize=True)
    texts, labels = read_columns(data)
    classifier = LogisticRegression(C=30, max_iter=300).fit(model.encode(texts), labels)
    path.write_bytes(pickle.dumps(_linear(model, classifier)))


def open_linear(path: str) -> "Opened":
    """The classifier is one product with its weights, which is several times quicker than its `predict`."""
    with open(path, "rb") as file:  # noqa: PTH123
        encoder, weights, biases, labels = pickle.load(file)
    encode = getattr(encoder, "transform", None) or encoder.encode

    def predict_many(texts: list[str]) -> "Any":
        return labels[(encode(texts) @ weights + biases).argmax(axis=1)]

    return lambda text: predict_many([text]), predict_many, lambda texts: predict_many(texts).tolist()


def _linear(encoder: "Any", classifier: "Any") -> "Linear":
    import numpy as np

    weights = classifier.coef_
    biases = classifier.intercept_
    if len(classifier.classes_) == 2:  # scikit-learn then keeps only the second class's row
        weights = np.vstack([-weights, weights])
        biases = np.append(-biases, biases)
    return encoder, np.ascontiguousarray(weights.T), biases, classifier.classes_
