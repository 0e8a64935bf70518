"""Estimates how a model will do, and what to mend in its data, with no test set."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from bitintent.core.cores import usable_cores
from bitintent.core.errors import BitintentError
from bitintent.core.progress import bar
from bitintent.data.examples import Data, Dataset, Row, Sentences, name_of, read_dataset
from bitintent.evaluation import advice
from bitintent.evaluation.answers import Answer, answer_rows
from bitintent.evaluation.folds import NEVER_HELD_OUT, deal, group_rows
from bitintent.evaluation.metrics import Evaluation, check_max_wrong, judge, with_negatives
from bitintent.models.model import Model
from bitintent.training.entry import train
from bitintent.training.options import Options

_MAX_FOLDS = 100


@dataclass(frozen=True)
class CrossValidation(Evaluation):
    """An evaluation in which each sentence was answered by a model of the other folds."""

    folds: int
    suspects: list[advice.Suspect]  # the likeliest mislabelled first
    overlaps: list[advice.Overlap]
    needs_examples: list[advice.Need]


class _Outcome(NamedTuple):
    """Of the sentences that one fold holds out."""

    answers: list[Answer]
    chances: np.ndarray  # as `advice.label_chances` gives them, for the answers that have a label


def cross_validate(
    data: Data,
    *,
    folds: int = 5,
    out_of_scope: Sentences | None = None,
    max_wrong: float | None = None,
    progress: bool = False,
    **options: Any,
) -> CrossValidation:
    """Train on all folds but one, answer that one, and repeat for each.

    Copies of a sentence, and the expansions of one template, stay in one fold. The same data and seed give the same
    result.

    Args:
        data: A data file, or (text, intent) pairs, as `train` takes them.
        folds: Into how many parts the sentences are dealt.
        out_of_scope: Sentences that should get no intent. They are dealt into the folds too.
        max_wrong: As for `evaluate`.
        progress: Show a bar on standard error.
        options: Those of `train`, such as `max_size`, `threshold` and `seed`.

    Returns:
        All that `evaluate` gives, with the rows that may be mislabelled, the intents that overlap, and those that
        most need examples.

    Example:
        >>> result = cross_validate("train.csv")
        >>> result.accuracy_interval, result.suspects[0].place
    """
    if not 2 <= folds <= _MAX_FOLDS:
        raise BitintentError(f"there must be from 2 to {_MAX_FOLDS} folds, not {folds}")
    check_max_wrong(max_wrong)
    chosen = Options(**options)
    dataset = with_negatives(read_dataset(data), out_of_scope, test=False)
    if len({row.label for row in dataset.rows}) < 2:
        raise BitintentError(f"{name_of(data)} has only one intent: training needs at least two")
    rows = dataset.rows + dataset.negatives
    groups = group_rows(rows)
    dealt = list(zip(rows, deal(rows, groups, folds, chosen.seed), strict=True))
    tested = {group for group, (row, fold) in zip(groups, dealt, strict=True) if row.label and fold != NEVER_HELD_OUT}
    if not tested:
        raise BitintentError(f"no intent of {name_of(data)} has two different sentences or templates, to hold one out")

    model, outcomes = _run_folds(dataset, dealt, options, progress)
    answers = list(chain.from_iterable(outcome.answers for outcome in outcomes))
    result = judge(
        answers,
        model,
        model_name=model.kind,
        data_name=name_of(data),
        threshold=model.threshold,
        max_wrong=max_wrong,
        independent=len(tested),
    )
    labelled = [answer for answer in answers if answer.row.label]
    chances = np.concatenate([outcome.chances for outcome in outcomes])
    return CrossValidation(
        **vars(result),
        folds=len(outcomes),
        suspects=advice.find_suspects(labelled, chances, len(model.intents)),
        overlaps=advice.find_overlaps(result),
        needs_examples=advice.find_needs(result, dataset.rows),
    )


def _run_folds(
    dataset: Dataset, dealt: list[tuple[Row, int]], options: dict[str, Any], progress: bool
) -> tuple[Model, list[_Outcome]]:
    """The first fold's model, and every fold's outcome.

    The later models take the first one's calibration, so that each costs one fit where `train` costs two.
    """

    def run(held_out: int, calibration: Model | None) -> tuple[Model, _Outcome]:
        kept = [row for row, fold in dealt if fold != held_out]
        held = [row for row, fold in dealt if fold == held_out]
        examples = [row for row in kept if row.label]
        negatives = [row for row in kept if not row.label]
        model = train(replace(dataset, rows=examples, negatives=negatives), **{"calibration": calibration} | options)
        chances = advice.label_chances(model, [row for row in held if row.label])
        return model, _Outcome(answer_rows(model, held, any(row.spans for row in dataset.rows)), chances)

    first, *others = sorted({fold for _, fold in dealt} - {NEVER_HELD_OUT})
    pool = ThreadPoolExecutor(usable_cores())
    try:
        # Training sets this limit too. Held here, it is not lifted when one fold ends before another.
        with threadpool_limits(1, "blas"), bar("folds", 1 + len(others), progress) as shown:
            model, outcome = run(first, None)
            outcomes = [outcome]
            shown.update()
            for _, outcome in pool.map(partial(run, calibration=model), others):
                outcomes.append(outcome)
                shown.update()
    finally:
        pool.shutdown(cancel_futures=True)
    return model, outcomes
