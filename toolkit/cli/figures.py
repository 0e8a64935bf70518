"""An evaluation as text for a terminal."""

from dataclasses import astuple

from bitintent.cli.display import table
from bitintent.cli.streaming import NO_INTENT
from bitintent.evaluation.metrics import Evaluation

_CONFUSIONS = 10


def evaluation(result: Evaluation) -> str:
    scores = [
        (score.intent, f"{score.precision:.3f}", f"{score.recall:.3f}", f"{score.f1:.3f}", score.examples)
        for score in result.per_intent
    ]
    parts = [table(("intent", "precision", "recall", "F1", "examples"), scores)]
    if result.confusions:
        rows = [(each.intent, each.predicted or NO_INTENT, each.count) for each in result.confusions[:_CONFUSIONS]]
        parts.append(table(("intent", "mistaken for", "times"), rows, names=2))
    if result.unknown_labels:
        parts.append(f"Labels that the model never saw, counted as wrong: {', '.join(result.unknown_labels)}")
    rejection, (low, high) = result.rejection, result.accuracy_interval
    lines = [
        f"Accuracy {result.accuracy:.2%} (95% interval {low:.1%} to {high:.1%}) on {result.examples} examples",
        f"Macro F1 {result.macro_f1:.4f}, micro F1 {result.micro_f1:.4f}",
        f"Calibration error {result.calibration_error:.3f}",
        f"With rejection under {rejection.threshold:g}: accuracy {rejection.in_scope_accuracy:.2%}",
    ]
    if rejection.auroc is not None:
        lines[-1] += f", out-of-scope recall {rejection.out_of_scope_recall:.2%}, AUROC {rejection.auroc:.4f}"
        points = [
            (f"{threshold:g}", *(f"{share:.1%}" for share in shares))
            for threshold, *shares in map(astuple, rejection.trade_off)
        ]
        parts.append(
            table(("threshold", "in-scope accuracy", "in-scope rejected", "out-of-scope recall"), points, names=0)
        )
    return "\n\n".join([*parts, "\n".join(lines)])
