"""The sentences and tables of an evaluation, which the terminal and the page share."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bitintent.evaluation.cross_validation import CrossValidation
from bitintent.evaluation.intervals import show_interval, show_share, wilson_interval
from bitintent.evaluation.metrics import Evaluation, Mistake

NO_INTENT = "(none)"
_LIKELY = 0.5  # the suspicion from which a row is called probably mislabelled
_LEAST_SUSPECTS = 5


class Listing(NamedTuple):
    """A table whose first `names` columns hold text, and the others figures."""

    title: str
    note: str
    headers: list[str]
    rows: Sequence[Sequence[object]]
    names: int


class Headline(NamedTuple):
    name: str
    share: str
    interval: str
    kind: str  # its colour on a page


class Tally(NamedTuple):
    """What became of one intent's sentences at the threshold."""

    right: int
    refused: int
    wrong: int


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def verdict(result: Evaluation) -> str:
    """What a user will get, in one sentence."""
    right, refused, wrong, *negatives = (headline.share for headline in headlines(result))
    sentence = (
        f"At threshold {result.threshold:g}, {right} of {counted(result.examples, 'sentence')} get the right intent, "
        f"{refused} are refused and {wrong} get a wrong one"
    )
    if negatives:
        sentence += f"; of {result.negatives:,} that should get none, {negatives[0]} get one"
    return f"{sentence}."


def headlines(result: Evaluation) -> list[Headline]:
    shares = [
        ("right", result.right, result.independent, "right"),
        ("refused", result.refused, result.independent, "refused"),
        ("wrong", result.wrong, result.independent, "wrong"),
    ]
    if (recall := result.rejection.out_of_scope_recall) is not None:
        shares.append(("negatives acted on", 1 - recall, result.negatives, "stray"))
    return [
        Headline(name, show_share(share, total), show_interval(share, total), kind)
        for name, share, total, kind in shares
    ]


def cautions(result: Evaluation) -> list[str]:
    """What a reader must know to take the figures rightly."""
    lines = []
    if result.thresholds:
        own = _first_few([f"{intent} {value:g}" for intent, value in result.thresholds.items()])
        lines.append(f"Intents that keep a threshold of their own: {own}.")
    if result.unknown_labels:
        lines.append(f"Labels that the model never saw, so never right: {_first_few(result.unknown_labels)}.")
    if isinstance(result, CrossValidation):
        lines.append(
            f"Each sentence was answered by a model of the other {counted(result.folds - 1, 'fold')}. A model of all "
            "the data does a little better on sentences like these, and real users' may be harder."
        )
        if untested := [need.intent for need in result.needs_examples if need.right is None]:
            lines.append(f"Not tested, for want of a second sentence or template: {_first_few(untested)}.")
    if not result.negatives:
        lines.append("The data has no negatives, so nothing here says how often unrelated sentences are acted on.")
    return lines


def threshold_advice(result: Evaluation) -> str | None:
    """Which threshold keeps to the user's limit on wrong actions, if there is a limit."""
    limit = result.rejection.max_wrong
    advised = result.rejection.advised
    if limit is None:
        return None
    aim = f"wrong actions to {100 * limit:g}% of all sentences"
    if advised is None:
        return f"No threshold holds {aim} and still gives right answers."
    total = result.independent + result.negatives
    right = show_share(advised.in_scope_accuracy, result.independent)
    sentence = f"The lowest threshold that holds {aim} is {advised.threshold:g}, where {right} are right."
    _, highest = wilson_interval(advised.wrong_actions * total, total)
    if highest > limit:
        sentence += f" With {counted(total, 'sentence')}, the true rate there may be up to {highest:.1%}."
    return sentence


def thresholds(result: Evaluation) -> Listing:
    headers = ["threshold", "right", "refused", "wrong"]
    if result.negatives:
        headers += ["negatives acted on", "all wrong actions"]
    rows = []
    for point in result.rejection.trade_off:
        marks = []
        if point.threshold == result.threshold:
            marks.append("in use")
        if point == result.rejection.advised:
            marks.append("advised")
        row = [f"{point.threshold:g} ({', '.join(marks)})" if marks else f"{point.threshold:g}"]
        for share in (point.in_scope_accuracy, point.in_scope_rejected, point.in_scope_wrong):
            row.append(show_share(share, result.independent))
        if point.out_of_scope_recall is not None:
            row.append(show_share(1 - point.out_of_scope_recall, result.negatives))
            row.append(show_share(point.wrong_actions, result.independent + result.negatives))
        rows.append(row)
    return Listing("Other thresholds", "A higher threshold trades wrong actions for refusals.", headers, rows, 1)


def tallies(result: Evaluation) -> dict[str, Tally]:
    """For each intent that has sentences, the weakest first."""
    refused = Counter(mistake.label for mistake in result.mistakes if mistake.predicted is None)
    wrong = Counter(mistake.label for mistake in result.mistakes if mistake.predicted is not None)
    found = {}
    for score in result.per_intent:
        if score.examples:
            right = score.examples - refused[score.intent] - wrong[score.intent]
            found[score.intent] = Tally(right, refused[score.intent], wrong[score.intent])
    return dict(sorted(found.items(), key=lambda item: item[1].right / sum(item[1])))


def intents(result: Evaluation) -> Listing:
    scores = {score.intent: score for score in result.per_intent}
    rows = []
    for intent, tally in tallies(result).items():
        score = scores[intent]
        rows.append(
            [intent, score.examples, *tally, f"{score.precision:.2f}", f"{score.recall:.2f}", f"{score.f1:.2f}"]
        )
    return Listing(
        "Intents, the weakest first",
        "Counts are at the threshold. Precision, recall and F1 are of the top intent, before rejection.",
        ["intent", "sentences", "right", "refused", "wrong", "precision", "recall", "F1"],
        rows,
        1,
    )


def confusions(result: Evaluation) -> Listing:
    rows = [(each.intent, each.predicted or NO_INTENT, each.count) for each in result.confusions]
    return Listing("Commonest confusions", "Before rejection.", ["intent", "taken for", "times"], rows, 2)


def mistakes(result: Evaluation) -> Listing:
    rows = [
        (each.text, each.label or NO_INTENT, _answer(each), _place(each.place, result), f"{each.confidence:.3f}")
        for each in result.mistakes
    ]
    return Listing(
        "Mistakes, the most confident first",
        "Sentences that got a wrong intent, that were refused, or that should have been.",
        ["sentence", "label", "answer", "where", "confidence"],
        rows,
        4,
    )


def advice(result: CrossValidation) -> list[Listing]:
    """What to mend: labels, overlapping intents, and intents short of examples."""
    likely = sum(suspect.suspicion >= _LIKELY for suspect in result.suspects)
    notes = {0: "None stands out, but these fit their labels least.", 1: "The first is probably mislabelled."}
    note = notes.get(likely, f"The first {likely:,} are probably mislabelled.")
    suspects = Listing(
        "Labels to check, the likeliest mislabelled first",
        note,
        ["sentence", "label", "looks like", "where", "suspicion"],
        [
            (each.text, each.label, each.predicted, _place(each.place, result), show_share(each.suspicion, 0))
            for each in result.suspects[: max(likely, _LEAST_SUSPECTS)]
        ],
        4,
    )
    overlaps = Listing(
        "Intents that overlap",
        "Merge them, or add examples that show the difference.",
        ["intent", "and", "confused", "of their sentences"],
        [(*each.intents, each.count, show_share(each.share, 0)) for each in result.overlaps],
        2,
    )
    needs = Listing(
        "Intents that most need examples",
        "One more example helps most where an intent has few, and many of them are missed.",
        ["intent", "examples", "right"],
        [
            (each.intent, each.examples, "not tested" if each.right is None else show_share(each.right, each.examples))
            for each in result.needs_examples
        ],
        1,
    )
    return [suspects, overlaps, needs]


def _answer(mistake: Mistake) -> str:
    if mistake.predicted is not None:
        return mistake.predicted
    return f"refused ({mistake.top_intent or 'no words'})"


def _place(place: str, result: Evaluation) -> str:
    """Without the data's path, which every row would repeat, or the folders of another file."""
    if place.startswith(result.data):
        inner = place.removeprefix(result.data)
        if inner.startswith((",", os.sep)) or result.data.endswith(os.sep):
            return inner.lstrip(f", {os.sep}")
    return place.rpartition(os.sep)[2]


def _first_few(names: Sequence[str], most: int = 10) -> str:
    listed = ", ".join(names[:most])
    return listed if len(names) <= most else f"{listed} and {len(names) - most} more"
