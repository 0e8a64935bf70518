"""Changes an `hd` model's rows until a lesson's sentences get their intents, and as little else as possible.

Each round takes the smallest step that would give every sentence its margin (Crammer et al. 2006, Online
passive-aggressive algorithms). A sentence that has its margin asks for nothing. The step falls on the rarest features
of the others, which few other sentences have. The prototypes stay as they are.
"""

import warnings

import numpy as np

from bitintent.models.hd.buckets import unpack_rows
from bitintent.models.hd.spec import MAX_WEIGHT
from bitintent.models.scoring import unit
from bitintent.training.features import Bags
from bitintent.training.hd.binarizing import Binarizer, root_mean_squares
from bitintent.training.prototypes import leads

MARGIN = 0.05  # by which a sentence's cosine to its intent should lead
LEAST_COSINE = 0.35  # and the least that it should be, so that the sentence is not refused
_OVERSHOOT = 0.01  # aimed for beyond both, since rounding to bits loses a little
_ROUNDS = 30
_MANY = 40  # corrections in a lesson, from which some are likely to be mislabelled
_DOUBTED_SHARE = 0.12  # of so many, the most that are left out


def shortfalls(cosines: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each sentence: its best other intent, and how far its lead and its own cosine fall short, or 0."""
    rivals, lead = leads(cosines, labels)
    own = cosines[np.arange(len(labels)), labels]
    return rivals, np.maximum(MARGIN - lead, 0), np.maximum(LEAST_COSINE - own, 0)


def correct(
    bits: np.ndarray,
    weights: np.ndarray,
    freedom: np.ndarray,
    bags: Bags,
    labels: np.ndarray,
    prototypes: np.ndarray,
    binarizer: Binarizer,
) -> None:
    """Change the packed rows `bits` and their `weights` in place.

    Args:
        freedom: for each row, its share of a step against the sentence's other rows.
        bags: the sentences, as numbers of rows.
        labels: their intents, as numbers of `prototypes`.
    """
    rows = unpack_rows(bits) * weights[:, None].astype(np.float32)
    wanted = rows.copy()  # gathers the steps, of which the rows take what their bits can hold
    for _ in range(_ROUNDS):
        sums = bags.sums(rows)
        lengths = np.linalg.norm(sums, axis=1, keepdims=True) + np.float32(1e-6)
        rivals, of_lead, of_cosine = shortfalls(sums @ prototypes.T / lengths, labels)
        short = np.flatnonzero(of_lead + of_cosine)
        if len(short) == 0:
            break
        own = prototypes[labels[short]]
        steps = _step_along(own - prototypes[rivals[short]], of_lead[short]) + _step_along(own, of_cosine[short])

        sentences = bags.subset(short)
        shares = np.where(root_mean_squares(wanted) < MAX_WEIGHT, freedom, 0)  # a full row can give no more
        steps *= lengths[short] / (sentences.sums(shares[:, None]) + 1e-9)
        moved, users = sentences.transposed()
        wanted[moved] += users.sums(steps) * (shares[moved] / np.sqrt(users.sizes()))[:, None]
        bits[moved], weights[moved] = binarizer.binarize(wanted, moved)
        rows[moved] = unpack_rows(bits[moved]) * weights[moved, None]


def doubted(
    rows: np.ndarray, freedom: np.ndarray, bags: Bags, labels: np.ndarray, prototypes: np.ndarray
) -> np.ndarray:
    """The numbers of the sentences of known intents to leave out of a lesson: none, unless there are many corrections.

    Then they are those that would move common features furthest. They contradict what the model was trained on,
    and taking them would turn the answers to many sentences like them. A smaller lesson takes them all the same.
    """
    _, lead = leads(unit(bags.sums(rows)) @ prototypes.T, labels)
    wrong = np.flatnonzero(lead < 0)
    if len(wrong) < _MANY:
        return wrong[:0]
    freedoms = bags.sums(freedom[:, None])[wrong, 0]
    costs = -lead[wrong] / np.sqrt(freedoms + 1e-9)
    costliest = np.argsort(-costs, kind="stable")[: int(_DOUBTED_SHARE * len(wrong))]
    warnings.warn(
        f"{len(costliest)} of the {len(wrong)} sentences that the model got wrong were not learned, since that would "
        f"change too many other answers. If their labels are right, teach them in a lesson of fewer than {_MANY}",
        stacklevel=2,
    )
    return wrong[costliest]


def _step_along(directions: np.ndarray, shortfall: np.ndarray) -> np.ndarray:
    """The shortest vectors that raise the dot product with each of `directions` by its `shortfall`, if it has one."""
    gains = np.where(shortfall > 0, shortfall + _OVERSHOOT, 0)
    return directions * (gains / (np.sum(directions**2, axis=1) + 0.01))[:, None]
