"""Tables 9 to 12 of Jain et al. 2020: scikit-learn's classifiers by tokenizer, with HD encoding and without."""

import warnings
from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from bitintent.benchmarks.datasets import load_dataset
from bitintent.benchmarks.papers.published import COLUMNS, JAIN
from bitintent.benchmarks.reproducing import NOT_RUN, Request, Table
from bitintent.data.examples import Example
from bitintent.evaluation.metrics import wilson_interval
from bitintent.text.ngrams.tokenizers import Tokenizer
from bitintent.training.task import balance

_DATASETS = {"9": "askubuntu", "10": "chatbot", "11": "webapps", "12": "20newsgroups"}
_SMALL = 1000  # sentences; below this a set is balanced, and has the smaller vocabulary


def make_table(request: Request) -> Table:
    name = _DATASETS[request.table]
    paper = JAIN[request.table]
    dim = request.dim or 8192
    runs = request.runs or 5
    columns = COLUMNS[: len(paper["svc"])]
    chosen_rows, chosen_columns = request.pick(list(paper), columns)
    train, test = (load_dataset(name, part, request.data) for part in ("train", "test"))
    cells = {
        (row, column): partial(score, row, column, dim, runs, train, test)
        for column in chosen_columns
        for row in chosen_rows
    }
    ours = {key: f"{fmean(scores):.2f}" for key, scores in request.grid.run(cells).items()}
    rows = [
        [row, *(f"{ours.get((row, column), NOT_RUN)} ({f1:.2f})" for column, f1 in zip(columns, figures, strict=True))]
        for row, figures in paper.items()
    ]
    low, high = wilson_interval(round(0.85 * len(test)), len(test))
    title = (
        f"Table {request.table}, {name}: micro F1, ours (the paper's). d = {dim}, mean of {runs} runs. "
        f"On {len(test)} sentences, the 95% interval of 0.85 is {low:.2f} to {high:.2f}."
    )
    return Table(title, ["classifier", *columns], rows)


def score(row: str, column: str, dim: int, runs: int, train: Sequence[Example], test: Sequence[Example]) -> list[float]:
    """Micro F1 in each run, whose seed draws the item memory, the folds and the classifier's start."""
    from sklearn.model_selection import GridSearchCV, KFold

    texts, intents = zip(*train, strict=True)
    names, labels = np.unique(intents, return_inverse=True)

    def balanced(sentences: np.ndarray) -> np.ndarray:
        return sentences[balance(labels[sentences])] if len(texts) < _SMALL else sentences

    scores = []
    for seed in range(runs):
        vectorizer = _vectorizer(column, dim, seed, texts)
        vectors = vectorizer.fit_transform(texts)
        classifier, grid = _classifier(row, seed)
        with warnings.catch_warnings(action="ignore"):  # of convergence, and of classes with one sentence
            if grid:
                # Balancing within each fold keeps a sentence's copies out of the fold that scores it.
                folds = [(balanced(fit), held) for fit, held in KFold(5, shuffle=True, random_state=seed).split(texts)]
                search = GridSearchCV(classifier, grid, cv=folds, refit=False).fit(vectors, labels)
                classifier.set_params(**search.best_params_)
            chosen = balanced(np.arange(len(texts)))
            classifier.fit(vectors[chosen], labels[chosen])
            answers = classifier.predict(vectorizer.transform([text for text, _ in test]))
        scores.append(float(np.mean(names[answers] == np.array([intent for _, intent in test]))))
    return scores


def _vectorizer(column: str, dim: int, seed: int, texts: Sequence[str]) -> Any:
    """Vectors come at length 1, the scale that scikit-learn's defaults expect."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Normalizer

    from bitintent.text.ngrams.vectorizer import HDVectorizer

    vocabulary = 1000 if len(texts) < _SMALL else 2000
    if column == "plain-semhash":
        return TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3))
    if column == "plain-bpe":
        return TfidfVectorizer(
            preprocessor=Tokenizer.learn("bpe", texts, vocabulary=vocabulary).spell, token_pattern=r"\w+"
        )
    encoder = HDVectorizer(dim, tokenizer=column, vocabulary=vocabulary, drop_stop_words=True, seed=seed)
    return make_pipeline(encoder, Normalizer(copy=False))


def _classifier(name: str, seed: int) -> tuple[Any, dict[str, list[Any]]]:
    """A classifier and the settings to search. The paper names no grids, so these are ours."""
    from sklearn import ensemble, linear_model, naive_bayes, neighbors, neural_network, svm

    sgd = partial(linear_model.SGDClassifier, random_state=seed)
    classifiers: dict[str, Any] = {
        "mlp": (neural_network.MLPClassifier(random_state=seed, tol=0.01), {"hidden_layer_sizes": [(50,), (100, 50)]}),
        "passive-aggressive": (sgd(penalty=None, learning_rate="pa1", eta0=1.0), {}),
        "sgd": (sgd(), {}),
        "ridge": (linear_model.RidgeClassifier(random_state=seed), {}),
        "knn": (neighbors.KNeighborsClassifier(), {"n_neighbors": [1, 3, 5]}),
        "centroid": (neighbors.NearestCentroid(), {}),
        "svc": (svm.LinearSVC(random_state=seed), {}),
        "forest": (ensemble.RandomForestClassifier(random_state=seed), {"min_samples_leaf": [1, 5]}),
        "bayes": (naive_bayes.BernoulliNB(), {}),
    }
    return classifiers[name]
