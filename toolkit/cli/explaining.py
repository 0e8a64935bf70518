"""Answers with their runners-up, or with the reasons for them, as text and as JSON lines."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from bitintent.cli.streaming import NO_INTENT
from bitintent.core.predictor import Predictor


def ranked_line(model: Predictor, text: str, top: int | None, among: Sequence[str] | None, as_json: bool) -> str:
    """The answer at the threshold, chosen from `among` if it is given, and then the `top` best intents."""
    ranking = model.rank(text, top or 1, among)
    intent, confidence = ranking[0] if ranking else (None, 0.0)
    if intent is not None and confidence < model.threshold_of(intent):
        intent = None
    listed = ranking if top else []
    if as_json:
        answer: dict[str, Any] = {"text": text, "intent": intent, "confidence": confidence}
        if top:
            answer["ranking"] = _as_objects(listed)
        return json.dumps(answer) + "\n"
    fields = [intent or NO_INTENT, f"{confidence:.3f}", *(f"{name} {chance:.3f}" for name, chance in listed)]
    return "\t".join(fields) + "\n"


def explained(model: Predictor, text: str, as_json: bool) -> str:
    """A line of JSON, or a paragraph: the answer, why it was refused, what each word did, and the runners-up."""
    from bitintent.cli.display import one_line, table

    explanation = model.explain(text)
    if as_json:
        return json.dumps(asdict(explanation) | {"runners_up": _as_objects(explanation.runners_up)}) + "\n"
    figures = f"confidence {explanation.confidence:.3f}, threshold {explanation.threshold:g}"
    lines = [one_line(text)]
    if explanation.intent is not None:
        lines.append(f"Answer: {explanation.intent} ({figures})")
    elif explanation.top_intent is not None:
        lines.append(f"Answer: {NO_INTENT}. The nearest intent is {explanation.top_intent} ({figures})")
    else:
        lines.append(f"Answer: {NO_INTENT}")
    lines += map(one_line, explanation.reasons)
    if explanation.runners_up:
        lines.append("Runners-up: " + ", ".join(f"{name} {chance:.3f}" for name, chance in explanation.runners_up))
    if explanation.words:
        rows = [(each.word, each.note, f"{each.score:+.3f}", f"{each.confidence:+.3f}") for each in explanation.words]
        lines += ["", table(("word", "note", "adds to score", "adds to confidence"), rows, names=2)]
    return "\n".join(lines) + "\n\n"


def _as_objects(ranking: Sequence[tuple[str, float]]) -> list[dict[str, Any]]:
    return [{"intent": intent, "confidence": confidence} for intent, confidence in ranking]
