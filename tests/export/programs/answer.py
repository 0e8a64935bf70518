"""Answers sentences that come as a JSON list of strings and lists of bytes, as `answers.py` reads them."""

import json
import sys

import model


def scored(intent, confidence):
    return f"{model.INTENTS.index(intent) if intent else -1} {int(confidence * 1e6)} "


sys.stdout.reconfigure(encoding="utf-8")
print("".join(f"{intent}\t" for intent in model.INTENTS))
for given in json.load(sys.stdin):
    text = given if isinstance(given, str) else bytes(given)
    print(scored(*model.predict(text)))
