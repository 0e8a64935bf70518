"""Runs an export as an app would, without bitintent: `python run_tflite.py RUNTIME FILE`, hex lines in."""

import json
import sys
import zipfile
from importlib import import_module

import numpy as np

runtime, path = sys.argv[1:]
labels = zipfile.ZipFile(path).read("labels.txt").decode().splitlines()
run = import_module(f"{runtime}.interpreter").Interpreter(path).get_signature_runner()
size = run.get_input_details()["text"]["shape"][1]
answers = []
for line in sys.stdin:
    text = np.frombuffer(bytes.fromhex(line)[:size].ljust(size, b"\0"), np.uint8)
    (intent,) = run(text=text[None])["intent"]
    answers.append(labels[intent] if intent >= 0 else None)
print(json.dumps(answers))
