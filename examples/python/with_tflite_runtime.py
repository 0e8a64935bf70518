"""Prints the intent of each line that is typed: `python with_tflite_runtime.py home.tflite`. See ../README.md."""

import sys
import zipfile

import numpy as np

try:
    from ai_edge_litert.interpreter import Interpreter
except ImportError:  # LiteRT has no wheel for a 32-bit system, where its predecessor serves up to Python 3.11
    from tflite_runtime.interpreter import Interpreter

intents = zipfile.ZipFile(sys.argv[1]).read("labels.txt").decode().splitlines()
run = Interpreter(sys.argv[1]).get_signature_runner()
size = run.get_input_details()["text"]["shape"][1]

for line in sys.stdin.buffer:
    answer = run(text=np.frombuffer(line.rstrip(b"\r\n")[:size].ljust(size, b"\0"), np.uint8)[None])
    intent = answer["intent"][0]
    confidence = answer["confidence"][0]
    print(f"{intents[intent] if intent >= 0 else '(none)'} {confidence:.2f}")
