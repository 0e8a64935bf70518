"""Results as text for a terminal."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from tabulate import tabulate

from bitintent.evaluation import Evaluation
from bitintent.streaming import NO_INTENT

_CONFUSIONS = 10


def as_json(result: object) -> str:
    return json.dumps(result, default=asdict, indent=2, ensure_ascii=False)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], names: int = 1) -> str:
    """The first `names` columns are set left, the rest right. Cells stay as given, so `007` is no number."""
    cells = [["-" if cell is None else str(cell) for cell in row] for row in rows]
    sides = ["left"] * names + ["right"] * (len(headers) - names)
    return tabulate(cells, headers, disable_numparse=True, colalign=sides if cells else None)


def size(count: float) -> str:
    """In decimal units, as `--max-size` takes them."""
    if count < 1000:
        return f"{count:.0f} B"
    return f"{count / 1e3:.0f} KB" if count < 999_500 else f"{count / 1e6:.2f} MB"


def summary(path: str, facts: dict[str, Any]) -> str:
    training = facts["training"]
    lines = [f"{path}: {facts['model']} model, {len(facts['intents'])} intents, {size(facts['size_bytes'])}"]
    if training.get("held_back"):
        lines.append(
            f"Accuracy on {training['held_back']} held-back examples: {training['held_back_accuracy']:.1%}. "
            f"The saved model learned from all {training['examples']}."
        )
    elif "examples" in training:
        lines.append(f"Learned from {training['examples']} examples, with none held back to measure accuracy.")
    layers = [
        (layer["name"], " x ".join(map(str, layer["shape"])), layer["bits"], size(layer["size_bytes"]))
        for layer in facts["layers"]
    ]
    return "\n".join([*lines, "", table(("layer", "shape", "bits", "size"), layers)])


def description(path: str, facts: dict[str, Any]) -> str:
    details = {
        "Format": f"{facts['format']}, version {facts['format_version']}",
        "Reads": f"the first {facts['max_bytes']} bytes of a sentence",
        "Input": facts.get("input", "text"),
        "Threshold": f"{facts['threshold']:.3f}",
        "Intents": "".join(f"\n  {intent}" for intent in facts["intents"]),
    }
    return "\n".join([summary(path, facts), "", *(f"{name}: {value}" for name, value in details.items())])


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
    low, high = result.accuracy_interval
    parts.append(
        f"Accuracy {result.accuracy:.2%} (95% interval {low:.1%} to {high:.1%}) on {result.examples} examples\n"
        f"Macro F1 {result.macro_f1:.4f}, micro F1 {result.micro_f1:.4f}"
    )
    return "\n\n".join(parts)
