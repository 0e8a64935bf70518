"""From a task to a Text-LeNet or one of its binary forms."""

from collections.abc import Iterator
from itertools import islice
from random import Random

import numpy as np

from bitintent.core.modelfile import Tensor
from bitintent.core.predictor import to_utf8
from bitintent.core.progress import Tick
from bitintent.loading.kinds import model_class
from bitintent.models.head import THRESHOLD, Calibration, Head
from bitintent.models.lenet.encoder import NetEncoder
from bitintent.models.model import Model
from bitintent.text.ngrams.encoder import Form, NgramEncoder
from bitintent.text.ngrams.tokenizers import Tokenizer
from bitintent.training.gibberish import gibberish
from bitintent.training.holdout import train_with_holdout
from bitintent.training.lenet.network import Batch, Network
from bitintent.training.lenet.recipes import Recipe, choose_recipe
from bitintent.training.options import Options
from bitintent.training.task import Task, balance, endless_batches
from bitintent.training.verifier.making import with_head
from bitintent.training.verifier.room import verifier_room

_PRIOR = Calibration(steepness=15.0, edge=0.15, margin=5.0, bias=0.0)
# For a verifier, the edge starts above this percentile of gibberish's scores. Both were chosen on validation data.
_GIBBERISH_PERCENTILE, _VERIFIED_STEEPNESS = 98, 30.0
_GIBBERISH_SENTENCES = 300
_SETTLING = 1 << 19  # input values from which the batch norms take their statistics


def train(task: Task, options: Options) -> Model:
    trainer = Trainer(task, options)
    return train_with_holdout(task, trainer.fit, trainer.recipe.steps, options)


def _with_edge_above_gibberish(model: Model) -> Model:
    """The verifier learned from `hd` models, whose gibberish is far under the edge. A small LeNet scores it highly."""
    best = model.scores(gibberish(_GIBBERISH_SENTENCES, Random(0))).max(axis=1)
    edge = max(_PRIOR.edge, round(float(np.percentile(best, _GIBBERISH_PERCENTILE)), 4))
    return with_head(model, calibration=_PRIOR._replace(steepness=_VERIFIED_STEEPNESS, edge=edge))


class Trainer:
    def __init__(self, task: Task, options: Options) -> None:
        self.task = task
        self._options = options
        is_paper = options.preset == "paper"
        self.recipe: Recipe = choose_recipe(options.model, options.dim, len(balance(task.labels)), is_paper)
        vocabulary = 1000 if len(task.texts) < 5000 else 2000
        tokenizer = Tokenizer.learn(options.tokenizer, task.texts, vocabulary=vocabulary, drop_stop_words=is_paper)
        self.ngrams = NgramEncoder.fit(
            task.texts, tokenizer, self.recipe.dim, task.max_bytes, options.seed, task.labels.tolist()
        )
        self._tokens = [to_utf8(self.ngrams.spell(text))[: task.max_bytes].split() for text in task.texts]
        self._form = Form.SIGNS if self.recipe.binary else Form.FLOAT

    def fit(self, sentences: np.ndarray, tick: Tick) -> Model:
        model = self.as_model(self.fit_network(sentences, tick))
        return _with_edge_above_gibberish(model) if verifier_room(self.task, self._options) else model

    def fit_network(self, sentences: np.ndarray, tick: Tick) -> Network:
        recipe = self.recipe
        network = Network(recipe, len(self.task.intents), self._options.seed)
        batches = self._batches(sentences)
        network.fit(islice(batches, recipe.steps), tick)
        count = max(2, _SETTLING // (recipe.batch * recipe.shape.sizes(recipe.dim)[0][0] * 32))
        network.settle(np.concatenate([vectors for vectors, _ in islice(batches, min(count, 1024 // recipe.batch))]))
        return network

    def as_model(self, network: Network) -> Model:
        encoder = NetEncoder(self.ngrams, self.recipe.shape, *network.tables())
        prototypes = network.prototypes()
        intents = self.task.intents
        if self.recipe.binary:
            head = Head(intents, Tensor.of(np.sign(prototypes).astype(np.int8)), encoder.dim**0.5, _PRIOR, THRESHOLD)
        else:
            head = Head.of(intents, prototypes, _PRIOR)
        return model_class(self._options.model)(encoder, head, {"preset": self._options.preset})

    def _batches(self, sentences: np.ndarray) -> Iterator[Batch]:
        """Endless batches in which every intent is as common as the largest, with words dropped and added at random."""
        recipe = self.recipe
        random = np.random.default_rng(self._options.seed)
        pool = [token for index in sentences for token in self._tokens[index]] or [b""]

        def vary(tokens: list[bytes]) -> bytes:
            kept = [
                token
                for token, draw in zip(tokens, random.random(len(tokens)), strict=True)
                if draw >= recipe.word_dropout
            ]
            added = random.integers(len(pool), size=random.binomial(len(tokens), recipe.word_mixing))
            return b" ".join([*(kept or tokens), *(pool[index] for index in added)])

        for batch in endless_batches(sentences[balance(self.task.labels[sentences])], recipe.batch, random):
            vectors, _ = self.ngrams.bundle([vary(self._tokens[index]) for index in batch], self._form)
            if recipe.flips:
                vectors *= np.where(
                    random.random(vectors.shape, np.float32) < recipe.flips, np.float32(-1), np.float32(1)
                )
            yield vectors, self.task.labels[batch]
