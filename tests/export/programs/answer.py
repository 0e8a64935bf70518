"""Answers sentences that come as a JSON list of strings and lists of bytes, as `answers.py` reads them."""

import json
import sys

import model


def hexes(*numbers):
    return "".join(f"{round(number):x} " for number in numbers)


def scored(answer):
    return hexes(model.INTENTS.index(answer.intent) if answer.intent else -1, answer.confidence * 1e6)


sys.stdout.reconfigure(encoding="utf-8")
print("".join(f"{intent}\t" for intent in model.INTENTS))
for given in json.load(sys.stdin):
    text = given if isinstance(given, str) else bytes(given)
    line = scored(model.predict(text))
    for among in (None, model.INTENTS[1::2]):
        line += "rank " + "".join(map(scored, model.rank(text, 2, among)))
    for command in model.parse(text):
        line += "command " + scored(command) + hexes(command.start, command.end)
        for name, _, value, start, end in command.slots:
            line += "slot " + hexes(*name.encode(), start, end)
            line += "text " + hexes(*value.encode()) if isinstance(value, str) else "number " + hexes(value * 1000)
    print(line)
