"""Prints the commands in each line that is typed, with Python's standard library alone. See ../README.md."""

import sys

import home

for line in sys.stdin:
    commands = home.parse(line.rstrip("\n"))
    for command in commands:
        values = (f"{slot.name}={slot.value}" for slot in command.slots)
        print(command.intent, f"{command.confidence:.2f}", *values)
    if not commands:
        print("(none)", "-")
