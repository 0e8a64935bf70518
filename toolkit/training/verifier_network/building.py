"""Learns the network that every verifier shares, from products with near misses and from large data sets."""

import random
import warnings
from collections.abc import Iterable

from bitintent.core.files import StrPath, check_output, write_file
from bitintent.core.modelfile import pack
from bitintent.core.progress import bar
from bitintent.data.examples import Data, Sentences, read_examples, read_sentences
from bitintent.training.verifier_network.episodes import Episode, enlarged, from_data_set, from_product
from bitintent.training.verifier_network.observing import Observation, observe
from bitintent.training.verifier_network.products import PLAIN, Product

_VARIATIONS = 4  # of each product, with the one as written
_ENLARGED_EVERY = 3
_STRAYS = 2000  # from each corpus
_EPOCHS = 14
_PLAIN_WEIGHT = 1.3  # what refusing a product's fair request costs, against acting on a near miss
_POOR_WEIGHT = 0.5  # of a sentence as a model with fewer word lists sees it


def build_verifier(
    products: Iterable[Product],
    output: StrPath,
    *,
    data_sets: Iterable[tuple[Data, float]] = (),
    strays: Iterable[Sentences] = (),
    exclude: Iterable[Sentences] = (),
    seed: int = 0,
    progress: bool = False,
) -> int:
    """Write the network, and give its size. `strays` are corpora of sentences on any topic.

    Each data set comes with the weight of its fair requests. Sentences in `exclude`, such as tests, are left out.
    """
    from bitintent.training.verifier_network.network import learn_network

    check_output(output)
    rng = random.Random(seed)
    sentences = []
    for corpus in map(read_sentences, strays):
        sentences += rng.sample(corpus, min(_STRAYS, len(corpus)))
    barred = {text.lower() for part in exclude for text in read_sentences(part)}
    episodes: list[tuple[Episode, float]] = []
    for number, product in enumerate(products):
        episodes += [(episode, _PLAIN_WEIGHT) for episode in from_product(product, _VARIATIONS, sentences, rng)]
        if number % _ENLARGED_EVERY == 0:
            episodes.append((enlarged(product, rng.choice((30, 100)), rng), _PLAIN_WEIGHT))
    for data, plain_weight in data_sets:
        pairs = [example for example in read_examples(data) if example.text.lower() not in barred]
        episodes += [(episode, plain_weight) for episode in from_data_set(pairs, sentences, rng)]

    observations: list[Observation] = []
    weights = []
    with bar("episodes", len(episodes), progress) as shown, warnings.catch_warnings(action="ignore"):
        for episode, plain_weight in episodes:
            for observation in observe(episode, rng):
                observations.append(observation)
                weight = plain_weight if observation.kind == PLAIN else 1.0
                weights.append(weight if observation.has_lexicon else weight * _POOR_WEIGHT)
            shown.update()
    content = pack({"model": "verifier"}, learn_network(observations, weights, _EPOCHS, seed).tensors())
    write_file(output, content)
    return len(content)
