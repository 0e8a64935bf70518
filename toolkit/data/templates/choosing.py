"""The two ways to make a template's choices: every combination in turn, or an even sample."""

import random
from collections.abc import Hashable

_LARGEST_DECK = 1000


class InTurn:
    """Makes every combination of choices once, like an odometer whose wheels appear as they are reached."""

    def __init__(self) -> None:
        self.wheels: list[list[int]] = []  # each is [the option to take, how many there are]
        self.reached = 0

    def choose(self, key: Hashable, options: int) -> int:
        if self.reached == len(self.wheels):
            self.wheels.append([0, options])
        self.reached += 1
        return self.wheels[self.reached - 1][0]

    def advance(self) -> bool:
        """Move on to the next combination. False if there is none."""
        self.reached = 0
        while self.wheels and self.wheels[-1][0] + 1 == self.wheels[-1][1]:
            self.wheels.pop()
        if self.wheels:
            self.wheels[-1][0] += 1
        return bool(self.wheels)


class Evenly:
    """Deals each choice's options from a shuffled deck, so that all are taken before any is taken again."""

    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed.encode(errors="surrogatepass"))
        self.decks: dict[Hashable, list[int]] = {}

    def choose(self, key: Hashable, options: int) -> int:
        if options > _LARGEST_DECK:
            return self.random.randrange(options)
        if not self.decks.get(key):
            self.decks[key] = self.random.sample(range(options), options)
        return self.decks[key].pop()

    def advance(self) -> bool:
        return True
