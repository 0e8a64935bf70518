"""The inner loops of training, in Python for Numba. Only the compiler imports this: call it through `calling.run`.

A matrix is a pointer to its rows, each of `dim` float32. No bounds are checked.
"""

from collections.abc import Callable
from typing import Any

from numba import cfunc, njit
from numba.types import CPointer, float32, int32, intp, uint64, void

from bitintent.jit.intrinsics import OPTIONS, Pointer, compiled, stack, view
from bitintent.training.kernel_vectors import add_scaled, clear, dot, root, scale, sum_chosen

INTS = CPointer(int32)
FLOATS = CPointer(float32)

_MULTIPLIER = 6364136223846793005  # of Knuth's 64-bit linear congruential generator
_NEGLIGIBLE = 0.002  # a rival with less than this share of a sentence's error is left out of the gradient
_LANE_BITS = 10  # enough to number a row's dimensions

_signatures: dict[Callable[..., None], Any] = {}


def _entry_point(*arguments: Any) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        _signatures[function] = void(*arguments)
        return function

    return register


def entry_points() -> dict[str, Any]:
    return {function.__name__: cfunc(signature, **OPTIONS)(function) for function, signature in _signatures.items()}


@compiled
def _row(matrix: Pointer, number: int, dim: int) -> Pointer:
    return view(matrix, number * dim, float32)


@compiled
def _exp(value: float) -> float:
    """(1 + x/n + x²/2n²)ⁿ for n = 256, since the kernel has no C library. x is clipped to ±30."""
    small = min(max(value, float32(-30)), float32(30)) * float32(1 / 256)
    result = float32(1) + small + small * small * float32(0.5)
    for _ in range(8):
        result *= result
    return result


@_entry_point(INTS, intp, INTS, INTS, intp, INTS)
def find_places(values: Pointer, count: int, keys: Pointer, firsts: Pointer, shift: int, places: Pointer) -> None:
    """Write each value's place in the sorted `keys`, or -1. Keys with `key >> shift == n` start at `firsts[n]`."""
    for index in range(count):
        group = values[index] >> shift
        found = -1
        for place in range(firsts[group], firsts[group + 1]):
            if keys[place] == values[index]:
                found = place
        places[index] = found


@_entry_point(INTS, INTS, intp, FLOATS, intp, FLOATS)
def sum_rows(values: Pointer, starts: Pointer, count: int, rows: Pointer, dim: int, sums: Pointer) -> None:
    """Write the sum of each bag's rows."""
    for bag in range(count):
        chosen = view(values, starts[bag], int32)
        sum_chosen(_row(sums, bag, dim), rows, chosen, starts[bag + 1] - starts[bag], dim)


@_entry_point(INTS, INTS, INTS, intp, FLOATS, intp, INTS, INTS)
def drop_features(
    values: Pointer,
    starts: Pointer,
    batch: Pointer,
    count: int,
    dropouts: Pointer,
    seed: int,
    kept: Pointer,
    kept_starts: Pointer,
) -> None:
    """Copy the bags that `batch` numbers, leaving out each feature with its bag's chance in `dropouts`."""
    state = uint64(seed)
    size = 0
    for bag in range(count):
        kept_starts[bag] = size
        limit = uint64(dropouts[batch[bag]] * float32(1 << 24))
        for index in range(starts[batch[bag]], starts[batch[bag] + 1]):
            state = state * uint64(_MULTIPLIER) + uint64(1)
            kept[size] = values[index]
            size += state >> uint64(40) >= limit
    kept_starts[count] = size


@_entry_point(FLOATS, intp, intp, FLOATS)
def normalize(vectors: Pointer, count: int, dim: int, lengths: Pointer) -> None:
    """Scale each vector to length 1, and write the length that it had."""
    for index in range(count):
        vector = _row(vectors, index, dim)
        lengths[index] = root(dot(vector, vector, dim)) + float32(1e-6)
        scale(vector, float32(1) / lengths[index], dim)


@njit(**OPTIONS, fastmath={"reassoc"}, forceinline=True)  # lets the sum be vectorized
def _to_errors(scores: Pointer, intents: int, label: int, sharpness: float, floor: float) -> float:
    """Replace one sentence's scores by their softmax, less 1 at `label`. Gives the chance of a wrong answer.

    For a sentence with no intent, whose label is negative, the right answer is one more class that scores `floor`.
    """
    right = floor if label < 0 else scores[label]
    for intent in range(intents):
        scores[intent] = _exp(sharpness * (scores[intent] - right))
    if label >= 0:
        scores[label] = 0
    odds = float32(0)  # of a wrong answer
    for intent in range(intents):
        odds += scores[intent]
    if label >= 0:
        scores[label] = -odds
    chance_of_right = float32(1) / (float32(1) + odds)
    for intent in range(intents):
        scores[intent] *= chance_of_right
    return odds * chance_of_right


@_entry_point(FLOATS, INTS, intp, FLOATS, intp, intp, float32, float32, float32, FLOATS, FLOATS, FLOATS)
def softmax_slopes(
    vectors: Pointer,
    labels: Pointer,
    count: int,
    prototypes: Pointer,
    intents: int,
    dim: int,
    sharpness: float,
    floor: float,
    outside_weight: float,
    scores: Pointer,
    to_vectors: Pointer,
    to_prototypes: Pointer,
) -> None:
    """Write the gradients of the cross-entropy of `softmax(sharpness * scores)`. Overwrites `scores`.

    `scores` is `vectors @ prototypes.T`. A sentence with no intent counts for `outside_weight`.
    """
    clear(to_vectors, count * dim)
    clear(to_prototypes, intents * dim)
    for index in range(count):
        errors = _row(scores, index, intents)
        least = float32(_NEGLIGIBLE) * _to_errors(errors, intents, labels[index], sharpness, floor)
        weight = sharpness * outside_weight if labels[index] < 0 else sharpness
        for intent in range(intents):
            if abs(errors[intent]) > least:
                slope = weight * errors[intent]
                add_scaled(_row(to_vectors, index, dim), _row(prototypes, intent, dim), slope, dim)
                add_scaled(_row(to_prototypes, intent, dim), _row(vectors, index, dim), slope, dim)


@_entry_point(FLOATS, FLOATS, intp, intp, FLOATS, float32)
def turn_prototypes(prototypes: Pointer, slopes: Pointer, intents: int, dim: int, rates: Pointer, rate: float) -> None:
    """Step down `slopes`, scaled to a root mean square of `rate * rates[intent]`. Each prototype keeps its length."""
    energy = float32(1e-12)
    for intent in range(intents):
        prototype = _row(prototypes, intent, dim)
        slope = _row(slopes, intent, dim)
        add_scaled(slope, prototype, -dot(slope, prototype, dim) / (dot(prototype, prototype, dim) + 1e-12), dim)
        energy += dot(slope, slope, dim)
    size = rate / root(energy / float32(intents * dim))
    for intent in range(intents):
        prototype = _row(prototypes, intent, dim)
        before = dot(prototype, prototype, dim)
        add_scaled(prototype, _row(slopes, intent, dim), -size * rates[intent], dim)
        scale(prototype, root(before / (dot(prototype, prototype, dim) + 1e-12)), dim)


@_entry_point(FLOATS, FLOATS, FLOATS, INTS, intp, intp, FLOATS)
def slopes_of_sums(
    vectors: Pointer, lengths: Pointer, targets: Pointer, batch: Pointer, count: int, dim: int, slopes: Pointer
) -> None:
    """Add the pull of each sentence's target to `slopes`, and carry them back through `normalize`."""
    mean = float32(0)
    for index in range(count):
        mean += lengths[index] / float32(count)
    for index in range(count):
        vector = _row(vectors, index, dim)
        slope = _row(slopes, index, dim)
        add_scaled(slope, _row(targets, batch[index], dim), -1, dim)
        add_scaled(slope, vector, -dot(slope, vector, dim), dim)
        # A very short sum would otherwise take a step far too long.
        scale(slope, mean / max(lengths[index], float32(0.3) * mean), dim)


@compiled
def _chain_features(values: Pointer, starts: Pointer, count: int, latest: Pointer, links: Pointer) -> int:
    """Chain together the uses of each row in a batch. Gives the number of rows used.

    `latest[row]` goes from -1 to the row's last use. `links` has three numbers for each use: its bag, the use
    before it, and the next of the distinct rows.
    """
    used = 0
    for bag in range(count):
        for use in range(starts[bag], starts[bag + 1]):
            row = values[use]
            links[3 * use] = bag
            links[3 * use + 1] = latest[row]
            links[3 * used + 2] = row
            used += latest[row] < 0
            latest[row] = use
    return used


@_entry_point(INTS, INTS, intp, FLOATS, FLOATS, intp, FLOATS, FLOATS, FLOATS, float32, float32, float32, INTS, INTS)
def update_rows(
    values: Pointer,
    starts: Pointer,
    count: int,
    slopes: Pointer,
    rows: Pointer,
    dim: int,
    energies: Pointer,
    typical: Pointer,
    rates: Pointer,
    rate: float,
    damping: float,
    decay: float,
    latest: Pointer,
    links: Pointer,
) -> None:
    """Take an Adagrad step, with one sum of squares a row, on the rows that the bags use.

    `typical[0]` carries the mean root of those sums from step to step. Adding a share of it to each row's own
    keeps rare rows from memorizing their sentences. `latest` is all -1 before and after.
    """
    used = _chain_features(values, starts, count, latest, links)
    slope = stack(dim, float32)
    roots = float32(0)
    for index in range(used):
        row = links[3 * index + 2]
        clear(slope, dim)
        use = latest[row]
        latest[row] = -1
        while use >= 0:
            add_scaled(slope, _row(slopes, links[3 * use], dim), 1, dim)
            use = links[3 * use + 1]
        energies[row] += dot(slope, slope, dim) / float32(dim)
        own_root = root(energies[row])
        roots += own_root
        if decay > 0:
            add_scaled(slope, _row(rows, row, dim), decay, dim)
        add_scaled(_row(rows, row, dim), slope, -rate * rates[row] / (own_root + damping * typical[0]), dim)
    if used > 0:
        typical[0] = roots / float32(used)


@_entry_point(FLOATS, FLOATS, intp, intp, FLOATS)
def flip_signs(signs: Pointer, pulls: Pointer, count: int, dim: int, couplings: Pointer) -> None:
    """In each row, flip the sign that its pull opposes most, until none is opposed.

    A flip of dimension i changes the pulls by row i of `couplings`, whose diagonal is 0.
    """
    for index in range(count):
        sign = _row(signs, index, dim)
        pull = _row(pulls, index, dim)
        for _ in range(dim):
            # With the dimension in the low bits, a plain maximum finds it, and that vectorizes.
            best = int32(0)
            for lane in range(int32(dim)):
                gain = int32(min(max(float32(-256) * sign[lane] * pull[lane], float32(0)), float32(1 << 20)))
                best = max(best, int32(gain << _LANE_BITS | lane))
            if best >> _LANE_BITS == 0:
                break
            lane = best & (1 << _LANE_BITS) - 1
            add_scaled(pull, _row(couplings, lane, dim), 2 * sign[lane], dim)
            sign[lane] = -sign[lane]
