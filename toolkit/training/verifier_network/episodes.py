"""Episodes: small tasks, each with sentences to judge, from which the verifier's network learns."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from bitintent.training.gibberish import gibberish, nonsense_word
from bitintent.training.verifier.language import load_language
from bitintent.training.verifier_network.products import PLAIN, Case, Product

# The intents and the examples of each, for the episodes drawn from a large data set. Some sets have fewer.
_LARGE = ((120, 100), (50, 100), (50, 100), (40, 100), (20, 100), (30, 30), (100, 10), (50, 10))
_SHAPES = (*_LARGE, *[(10, 50)] * 4, (10, 20), *[(6, 8)] * 4, *[(10, 4)] * 2)
_CASES = 900  # fair requests in one of those


class Episode(NamedTuple):
    examples: list[tuple[str, str]]
    negatives: list[str]
    cases: list[Case]


def from_product(product: Product, count: int, strays: Sequence[str], rng: random.Random) -> Iterator[Episode]:
    """The product as written, then variations of it.

    A variation deals the fair requests anew, drops an intent or two, whose requests become near misses, and may give
    some near misses as negatives.
    """
    yield Episode(product.examples, [], product.cases)
    requests = _by_intent([*product.examples, *((case.text, case.intent) for case in product.cases if case.intent)])
    misses = [case for case in product.cases if not case.intent]
    for _ in range(count - 1):
        dropped = rng.sample(sorted(requests), rng.choice((0, 1, 2)))
        size = rng.choice((2, 4, 7, 10, 10, 12))
        given = rng.sample(misses, rng.choice((0, 0, 8, 20)))
        examples = []
        cases = [case for case in misses if case not in given] + _strays(strays, 8, rng)
        for intent, texts in requests.items():
            texts = rng.sample(texts, len(texts))
            kept = min(size, len(texts) - 3)
            if intent in dropped:
                cases += [Case(text, "", "unsupported") for text in texts[:5]]
            else:
                examples += [(text, intent) for text in texts[:kept]]
                cases += [Case(text, intent, PLAIN) for text in texts[kept:][:7]]
        cases += [case._replace(text=_reworded(case.text, rng)) for case in given * 2]
        cases += _garbled([text for text, _ in examples], strays, rng)
        cases += [case._replace(text=_mistyped(case.text, rng)) for case in rng.sample(cases, 12) if case.intent]
        yield Episode(examples, [case.text for case in given], cases)


def from_data_set(pairs: Sequence[tuple[str, str]], strays: Sequence[str], rng: random.Random) -> Iterator[Episode]:
    """Tasks of several sizes. The intents that one lacks stand for unsupported requests."""
    requests = _by_intent(pairs)
    for intents, size in _SHAPES:
        chosen = rng.sample(sorted(requests), min(intents, 3 * len(requests) // 4))
        examples, fair, unsupported = [], [], []
        for intent, texts in requests.items():
            texts = rng.sample(texts, len(texts))
            kept = min(size, 4 * len(texts) // 5)
            if intent in chosen:
                examples += [(text, intent) for text in texts[:kept]]
                fair += [Case(text, intent, PLAIN) for text in texts[kept:]]
            else:
                unsupported += [Case(text, "", "unsupported") for text in texts]
        count = min(_CASES, len(fair), 30 * len(chosen))
        cases = rng.sample(fair, count) + rng.sample(unsupported, count // 3) + _strays(strays, count // 5, rng)
        yield Episode(examples, [], cases)


def enlarged(product: Product, count: int, rng: random.Random) -> Episode:
    """The product with about `count` examples an intent, made as templates make them, by adding words around few.

    It shows that a negation or an opposite is a near miss in a large task too.
    """
    requests = _by_intent([*product.examples, *((case.text, case.intent) for case in product.cases if case.intent)])
    examples = []
    cases = [case for case in product.cases if not case.intent]
    for intent, texts in requests.items():
        texts = rng.sample(texts, len(texts))
        examples += [(_wrapped(rng.choice(texts[2:]), rng), intent) for _ in range(count)]
        cases += [Case(_wrapped(text, rng), intent, PLAIN) for text in texts[:2] + texts[:5]]
    return Episode(examples, [], cases)


def _garbled(examples: Sequence[str], strays: Sequence[str], rng: random.Random) -> list[Case]:
    """What shares letters or an opening with an example and means nothing like it."""
    texts = []
    for words in (text.split() for text in rng.choices(examples, k=8)):
        word = rng.choice((max(words, key=len), words[-1]))
        texts.append(rng.choice((word[-2:] + word[-1] * rng.randint(1, 2), word[:2] + nonsense_word(rng))))
    roles = load_language("en").roles
    for words in (text.split() for text in rng.sample(examples, min(20, len(examples))) if strays):
        opening = list(takewhile(roles.__contains__, words))
        others = [word for word in rng.choice(strays).lower().split() if word not in roles]
        if len(opening) > 1 and len(others) > 1:
            link = rng.choice(("the", "to the", "a", "my"))
            texts.append(" ".join([*opening, others[0], link, others[-1]]))
    return [Case(text, "", "stray") for text in texts]


def _mistyped(text: str, rng: random.Random) -> str:
    """With a letter of a long word left out, or swapped with the next."""
    places = [at for at in range(2, len(text) - 2) if text[at - 2 : at + 3].isalpha()]
    if not places:
        return text
    at = rng.choice(places)
    return text[:at] + text[at + 1] + rng.choice(("", text[at])) + text[at + 2 :]


def _reworded(text: str, rng: random.Random) -> str:
    """Much the same sentence, with a short word dropped or polite words added."""
    words = text.split()
    if len(words) > 3 and rng.random() < 0.5:
        words.remove(min(words[1:], key=len))
    return _wrapped(" ".join(words), rng)


def _wrapped(text: str, rng: random.Random) -> str:
    before = rng.choice(("", "", "", "", "please", "hey", "ok", "um", "now", "hi"))
    after = rng.choice(("", "", "", "", "please", "now", "for me", "thanks", "right now"))
    return f"{before} {text} {after}".strip()


def _by_intent(pairs: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    texts = defaultdict(list)
    for text, intent in pairs:
        texts[intent].append(text)
    return texts


def _strays(sentences: Sequence[str], count: int, rng: random.Random) -> list[Case]:
    """Sentences on any topic, and a quarter as much gibberish."""
    nonsense = gibberish(count // 4, rng)
    return [Case(text, "", "stray") for text in rng.sample(sentences, min(count, len(sentences))) + nonsense]
