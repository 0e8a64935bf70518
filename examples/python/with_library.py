"""Prints the intent of each line that is typed, with Python's standard library alone. See ../README.md."""

import sys

import home

for line in sys.stdin:
    answer = home.predict(line.rstrip("\n"))
    print(f"{answer.intent or '(none)'} {answer.confidence:.2f}")
