"""Made-up words, which no model should take for a request."""

import random
import string


def nonsense_word(rng: random.Random) -> str:
    return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(1, 7)))


def gibberish(count: int, rng: random.Random) -> list[str]:
    """Sentences of one to four such words."""
    return [" ".join(nonsense_word(rng) for _ in range(rng.randint(1, 4))) for _ in range(count)]
