"""A model's description as text for a terminal."""

from typing import Any

from bitintent.cli.display import table
from bitintent.core.sizes import show_size


def summary(path: str, facts: dict[str, Any]) -> str:
    training = facts["training"]
    lines = [f"{path}: {facts['model']} model, {len(facts['intents'])} intents, {show_size(facts['size_bytes'])}"]
    if training.get("held_back"):
        lines.append(
            f"Accuracy on {training['held_back']} held-back examples: {training['held_back_accuracy']:.1%}. "
            f"The saved model learned from all {training['examples']}."
        )
    elif "examples" in training:
        lines.append(f"Learned from {training['examples']} examples, with none held back to measure accuracy.")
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


def description(path: str, facts: dict[str, Any]) -> str:
    details = {
        "Format": f"{facts['format']}, version {facts['format_version']}",
        "Reads": f"the first {facts['max_bytes']} bytes of a sentence",
        "Input": facts.get("input", "text"),
        "Threshold": f"{facts['threshold']:.3f}",
        "Intents": "".join(f"\n  {intent}" for intent in facts["intents"]),
    }
    return "\n".join([summary(path, facts), "", *(f"{name}: {value}" for name, value in details.items())])
