"""Prints the intent of each line that is typed: `python with_tflite_runtime.py home.tflite`. See ../README.md."""

import sys
import zipfile

import numpy as np
from tflite_runtime.interpreter import Interpreter  # LiteRT's is ai_edge_litert.interpreter

intents = zipfile.ZipFile(sys.argv[1]).read("labels.txt").decode().splitlines()
run = Interpreter(sys.argv[1]).get_signature_runner()
size = run.get_input_details()["text"]["shape"][1]

for line in sys.stdin.buffer:
    answer = run(text=np.frombuffer(line[:size].ljust(size, b"\0"), np.uint8)[None])
    (intent,), (confidence,) = answer["intent"], answer["confidence"]
    print(f"{intents[intent] if intent >= 0 else '(none)'} {confidence:.2f}")
