"""Adds intents or examples to a head. The sentences that made it are gone, so its prototypes stand in for them."""

from dataclasses import replace

import numpy as np

from bitintent.errors import BitintentError
from bitintent.head import MAX_INTENTS, Head
from bitintent.modelfile import Tensor
from bitintent.scoring import unit
from bitintent.task import Task, by_label

_RIDGE = 1.0
_LENGTH = 1.03  # of a new prototype, against the others'
_PULLS = np.array([0.15, 0.3, 0.45])  # how far an intent's prototype may turn towards new examples


def extend_head(head: Head, task: Task, vectors: np.ndarray) -> Head:
    """`vectors` are those of the task's texts, at length 1. New intents follow the head's own."""
    intents = tuple(dict.fromkeys(head.intents + task.intents))
    if len(intents) > MAX_INTENTS:
        raise BitintentError(f"that makes {len(intents)} intents, and the limit is {MAX_INTENTS}")
    old = head.prototypes.array() / np.float32(head.norm)
    common = old.mean(axis=0)
    length, topic = np.linalg.norm(old - common, axis=1).mean(), unit(common)

    # What tells each taught intent from all the others, by ridge regression on one point an intent.
    places, groups = list(map(intents.index, task.intents)), by_label(task.labels)
    means = np.stack([vectors[members].mean(axis=0) for members in groups])
    points = np.pad(unit(old - common), ((0, len(intents) - len(old)), (0, 0)))
    points[places] = unit(means - np.outer(means @ topic, topic))
    directions = unit(np.linalg.solve(points.T @ points + _RIDGE * np.eye(head.dim), points[places].T).T)

    prototypes = np.pad(old, ((0, len(intents) - len(old)), (0, 0)))
    for place, direction in zip(places, directions, strict=True):
        if place >= len(old):
            prototypes[place] = common + _LENGTH * length * direction
    for place, direction, members in zip(places, directions, groups, strict=True):
        if place < len(old):
            # The least turn that wins as many of the examples as any turn does.
            own, examples = old[place] - common, vectors[members[members < task.examples]]
            tries = common + np.linalg.norm(own) * unit(unit(own) + _PULLS[:, None] * direction)
            rivals = np.delete(examples @ prototypes.T, place, axis=1).max(axis=1)
            prototypes[place] = tries[np.sum(tries @ examples.T > rivals, axis=1).argmax()]
    rounded = np.rint(prototypes * head.norm).clip(-127, 127).astype(np.int8)
    return replace(head, intents=intents, prototypes=Tensor.of(rounded))
