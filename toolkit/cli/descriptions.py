"""A model's description as text for a terminal."""

from typing import Any

from bitintent.cli.display import table
from bitintent.core.sizes import show_size
from bitintent.evaluation.intervals import show_interval, show_share

_REFUSES = ", and refuses one that fills them"


def summary(path: str, facts: dict[str, Any]) -> str:
    training = facts["training"]
    lines = [f"{path}: {facts['model']} model, {len(facts['intents'])} intents, {show_size(facts['size_bytes'])}"]
    if training.get("held_back"):
        lines += _held_back(training, facts["threshold"])
    elif "held_back" in training:
        lines.append(f"Learned from {training['examples']} examples, with none held back to measure accuracy.")
    elif "examples" in training:
        lines.append(f"Learned from {training['examples']} examples. To measure it as it is now, run evaluate.")
    if not any(layer["name"].startswith("verifier") for layer in facts["layers"]):
        lines.append("It has no verifier, so it acts on near misses such as negated commands.")
    if "teacher" in training:
        lines.append(f"The teacher, {training['teacher']}, had a share of {training['teacher_share']:.0%} in it.")
    if "agreement" in training:
        asked = f", with {training['unlabelled']} unlabelled ones to learn from" if "unlabelled" in training else ""
        lines.append(f"The two agree on {training['agreement']:.1%} of held-back sentences{asked}.")
    if "encoder" in training:
        lines.append(f"The encoder is {training['encoder']}, and its head is {training['head']}.")
    if "taught" in training:
        lines.append(f"Since then it was taught {training['taught']} more.")
    layers = [
        (layer["name"], " x ".join(map(str, layer["shape"])), layer["bits"], show_size(layer["size_bytes"]))
        for layer in facts["layers"]
    ]
    return "\n".join([*lines, "", table(("layer", "shape", "bits", "size"), layers)])


def _held_back(training: dict[str, Any], threshold: float) -> list[str]:
    count = training["held_back"]

    def figure(name: str) -> str:
        return f"{show_share(training[name], count)} ({show_interval(training[name], count)})"

    lines = []
    if "right" in training:  # format 1 lacks these
        shares = ", ".join(f"{name} {figure(name)}" for name in ("right", "refused", "wrong"))
        lines.append(f"At the threshold of {threshold:g}, on {count} held-back examples: {shares}.")
    lines.append(f"Accuracy on {count} held-back examples, before rejection: {figure('held_back_accuracy')}.")
    lines.append(f"The ranges are 95% intervals. The saved model learned from all {training['examples']} examples.")
    return lines


def description(path: str, facts: dict[str, Any]) -> str:
    own = {intent: f" (threshold {value:.3f})" for intent, value in facts.get("thresholds", {}).items()}
    details = {
        "Format": f"{facts['format']}, version {facts['format_version']}",
        "Reads": f"the first {facts['max_bytes']} bytes of a sentence"
        + (_REFUSES if facts.get("refuses_long") else ""),
        "Input": facts.get("input", "text"),
        "Threshold": f"{facts['threshold']:.3f}",
        "Intents": "".join(f"\n  {intent}{own.get(intent, '')}" for intent in facts["intents"]),
    }
    return "\n".join([summary(path, facts), "", *(f"{name}: {value}" for name, value in details.items())])
