"""The loops of the tagger's training that NumPy is slow at. `loops` calls them."""

from typing import Any

import numpy as np
from numba import cfunc
from numba.types import float32, int32, intp, void

from bitintent.jit.bindings import FLOATS, INTS
from bitintent.jit.intrinsics import OPTIONS, Pointer, compiled, stack, view
from bitintent.models.tagger.spec import ONE, TRIGRAM_SHIFT, TRIGRAM_WEIGHTS, WIDTH, WORD_WEIGHT

_WORD_WEIGHT = WORD_WEIGHT / ONE
_TRIGRAM_WEIGHT = TRIGRAM_WEIGHTS[1] / (ONE << TRIGRAM_SHIFT)


@compiled
def _add_signs(row: Pointer, weight: float, state: Pointer) -> None:
    for lane in range(WIDTH):
        state[lane] += weight if row[lane] >= 0 else -weight


@compiled
def _trigram_weight(count: int) -> float:
    return float32(_TRIGRAM_WEIGHT) / np.sqrt(float32(count))


def embed(
    count: int, words: Pointer, own: Pointer, starts: Pointer, trigrams: Pointer, rows: Pointer, states: Pointer
) -> None:
    """Add the signs of each word's rows to its state. Word i has the row `own[i]`, unless that is negative, and the
    rows `trigrams[starts[words[i]] : starts[words[i] + 1]]`."""
    for index in range(count):
        state = view(states, index * WIDTH, float32)
        if own[index] >= 0:
            _add_signs(view(rows, own[index] * WIDTH, float32), float32(_WORD_WEIGHT), state)
        first, end = starts[words[index]], starts[words[index] + 1]
        for place in range(first, end):
            _add_signs(view(rows, trigrams[place] * WIDTH, float32), _trigram_weight(end - first), state)


@compiled
def _move_row(rows: Pointer, squares: Pointer, number: int, gradient: Pointer, square: float, rate: float) -> None:
    squares[number] += square
    step = rate / np.sqrt(squares[number] + float32(1e-20))
    row = view(rows, number * WIDTH, float32)
    for lane in range(WIDTH):
        row[lane] = min(float32(1), max(float32(-1), row[lane] - step * gradient[lane]))


def move_rows(
    count: int,
    words: Pointer,
    own: Pointer,
    starts: Pointer,
    trigrams: Pointer,
    rows: Pointer,
    gradients: Pointer,
    means: Pointer,
    squares: Pointer,
    word_rate: float,
    trigram_rate: float,
) -> None:
    """A step of Adagrad, with one sum of `squares` a row, for the rows that `embed` read.

    `means` has the mean square of each word's gradient.
    """
    for index in range(count):
        gradient = view(gradients, index * WIDTH, float32)
        if own[index] >= 0:
            _move_row(rows, squares, own[index], gradient, means[index], word_rate)
        first, end = starts[words[index]], starts[words[index] + 1]
        share = _trigram_weight(end - first) / float32(_WORD_WEIGHT)
        for place in range(first, end):
            _move_row(rows, squares, trigrams[place], gradient, share * share * means[index], share * trigram_rate)


def adam(
    count: int, values: Pointer, gradients: Pointer, moments: Pointer, rate: float, limit: float, memory: float
) -> None:
    """A step of Adam that keeps `values` within ±`limit`. `moments` has the means, and then the mean squares."""
    for index in range(count):
        gradient = gradients[index]
        mean = moments[index] * float32(0.9) + gradient * float32(0.1)
        square = moments[count + index] * memory + gradient * gradient * (float32(1) - memory) + float32(1e-20)
        moments[index] = mean if abs(mean) > float32(1e-20) else float32(0)  # subnormal numbers are slow
        moments[count + index] = square
        values[index] = min(limit, max(-limit, values[index] - rate * mean / (np.sqrt(square) + float32(1e-7))))


@compiled
def _marginals(
    length: int, tags: Pointer, count: int, width: int, odds: Pointer, moves: Pointer, used: Pointer
) -> None:
    """The forward-backward algorithm, scaled at each word, over one sentence and the `count` tags that it may have."""
    forward = stack((length + 1) * count, float32)
    backward = stack(count, float32)
    ahead = stack(count, float32)
    for tag in range(count):
        forward[tag] = 1 if tag == 0 else 0
    for word in range(length):
        before, after = view(forward, word * count, float32), view(forward, (word + 1) * count, float32)
        total = float32(1e-30)
        for tag in range(count):
            arriving = float32(0)
            for source in range(count):
                arriving += before[source] * moves[tags[source] * width + tags[tag]]
            after[tag] = arriving * odds[word * width + tags[tag]] + float32(1e-20)
            total += after[tag]
        for tag in range(count):
            after[tag] /= total

    for tag in range(count):
        ahead[tag] = 1 if tag == 0 else 0
    for word in range(length, -1, -1):
        before = view(forward, word * count, float32)
        total = float32(1e-30)
        for source in range(count):
            leaving = float32(0)
            for tag in range(count):
                leaving += moves[tags[source] * width + tags[tag]] * ahead[tag]
            backward[source] = leaving
            total += before[source] * leaving
        for source in range(count):
            share = before[source] / total
            for tag in range(count):
                place = tags[source] * width + tags[tag]
                used[place] += share * moves[place] * ahead[tag]
        if word > 0:
            row = view(odds, (word - 1) * width, float32)
            for tag in range(count):
                ahead[tag] = row[tags[tag]] * backward[tag] / total
                row[tags[tag]] = before[tag] * backward[tag] / total
            largest = float32(1e-30)
            for tag in range(count):
                largest = max(largest, ahead[tag])
            for tag in range(count):
                ahead[tag] = ahead[tag] / largest + float32(1e-15)


def marginals(
    count: int,
    lengths: Pointer,
    intents: Pointer,
    starts: Pointer,
    tags: Pointer,
    width: int,
    odds: Pointer,
    moves: Pointer,
    used: Pointer,
) -> None:
    """Replace the `odds` [word, tag] of `count` sentences by each tag's chance, and add to `used` [tag, tag] how often
    each transition is expected. `moves` has their odds. A sentence opens and ends outside any slot, and may have the
    tags `tags[starts[intent] : starts[intent + 1]]`, the first of which is 0."""
    first = 0
    for sentence in range(count):
        start, end = starts[intents[sentence]], starts[intents[sentence] + 1]
        allowed = view(tags, start, int32)
        _marginals(lengths[sentence], allowed, end - start, width, view(odds, first * width, float32), moves, used)
        first += lengths[sentence]


def entry_points() -> dict[str, Any]:
    rows = (intp, INTS, INTS, INTS, INTS, FLOATS, FLOATS)
    signatures = {
        embed: void(*rows),
        move_rows: void(*rows, FLOATS, FLOATS, float32, float32),
        adam: void(intp, FLOATS, FLOATS, FLOATS, float32, float32, float32),
        marginals: void(intp, INTS, INTS, INTS, INTS, intp, FLOATS, FLOATS, FLOATS),
    }
    return {function.__name__: cfunc(signature, **OPTIONS)(function) for function, signature in signatures.items()}
