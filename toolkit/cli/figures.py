"""An evaluation as text for a terminal."""

from bitintent.cli.display import one_line, table
from bitintent.evaluation.cross_validation import CrossValidation
from bitintent.evaluation.metrics import Evaluation
from bitintent.evaluation.report import wording

_MOST_ROWS = 10
_MOST_INTENTS = 20
_LONGEST_TEXT = 70


def evaluation(result: Evaluation, every_mistake: bool = False) -> str:
    """What a user will get, then the figures before rejection, and then what to mend."""
    headlines = [(each.name, each.share, each.interval) for each in wording.headlines(result)]
    thresholds = wording.thresholds(result)
    mistakes = wording.mistakes(result)
    parts = [
        wording.verdict(result),
        table(("", "share", "95% interval"), headlines),
        "\n".join(wording.cautions(result)),
        _before_rejection(result),
        _listing(thresholds, len(thresholds.rows)),
        wording.threshold_advice(result),
        _listing(wording.intents(result), _MOST_INTENTS),
    ]
    if isinstance(result, CrossValidation):
        parts += [_listing(each, _MOST_ROWS) for each in wording.advice(result)]
    else:
        parts.append(_listing(wording.confusions(result), _MOST_ROWS))
    if every_mistake:
        parts.append(_listing(mistakes, len(mistakes.rows), longest=None))
    else:
        parts.append(_listing(mistakes, _MOST_ROWS, rest="--mistakes"))
    return "\n\n".join(filter(None, parts))


def _before_rejection(result: Evaluation) -> str:
    low, high = result.accuracy_interval
    rejection = result.rejection
    lines = [
        f"Before rejection: accuracy {result.accuracy:.2%} (95% interval {low:.1%} to {high:.1%})",
        f"Macro F1 {result.macro_f1:.4f}, micro F1 {result.micro_f1:.4f}",
        f"Calibration error {result.calibration_error:.3f}",
    ]
    if result.slot_f1 is not None:
        lines.append(f"Slot F1 {result.slot_f1:.4f}, exact match {result.exact_match:.2%}")
    if rejection.auroc is not None:
        lines.append(f"Negatives: out-of-scope recall {rejection.out_of_scope_recall:.2%}, AUROC {rejection.auroc:.4f}")
    return "\n".join(lines)


def _listing(listing: wording.Listing, most: int, rest: str = "--json", longest: int | None = _LONGEST_TEXT) -> str:
    """A table of at most `most` rows. `rest` is the option that shows them all."""
    if not listing.rows:
        return ""
    rows = [[one_line(str(first), longest), *others] for first, *others in listing.rows[:most]]
    lines = [f"{listing.title}. {listing.note}", table(listing.headers, rows, listing.names)]
    if len(listing.rows) > most:
        lines.append(f"and {len(listing.rows) - most:,} more, which {rest} lists")
    return "\n".join(lines)
