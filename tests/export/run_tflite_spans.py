"""Reads an export's spans as an app would: `python run_tflite_spans.py RUNTIME FILE`, hex lines in."""

import json
import sys
import zipfile
from importlib import import_module

import numpy as np

runtime, path = sys.argv[1:]
labels, slots = (zipfile.ZipFile(path).read(name).decode().splitlines() for name in ("labels.txt", "slots.txt"))
run = import_module(f"{runtime}.interpreter").Interpreter(path).get_signature_runner()
size = run.get_input_details()["text"]["shape"][1]
for line in sys.stdin:
    outputs = run(text=np.frombuffer(bytes.fromhex(line)[:size].ljust(size, b"\0"), np.uint8)[None])
    spans = [(slots[number], start, end) for number, start, end in outputs["spans"].tolist() if number >= 0]
    top = labels[outputs["scores"].argmax()] if outputs["confidence"][0] > 0 else None
    print(json.dumps([top, spans]))
