"""Stands in for benchmark_model and lce_benchmark_model, which have to be built from source.

It takes the flags and prints the summary as TensorFlow's benchmark_tflite_model.cc does, and runs the real runtime.
"""

import sys
from pathlib import Path

import numpy as np

from bitintent.loading.networks import TfliteNetwork

flags = dict(argument.removeprefix("--").split("=", 1) for argument in sys.argv[1:])
network = TfliteNetwork("graph", Path(flags["graph"]).read_bytes())
assert network.is_lce == (flags.get("use_indirect_bgemm") == "true")
files = dict(pair.split(":") for pair in flags["input_layer_value_files"].split(","))
example = []
for port, name, shape in zip(
    network.inputs, flags["input_layer"].split(","), flags["input_layer_shape"].split(":"), strict=True
):
    example.append(np.fromfile(files[name], port.dtype).reshape([int(size) for size in shape.split(",")]))
if "output_filepath" in flags:
    with Path(flags["output_filepath"]).open("wb") as output:
        for index in range(len(network.outputs)):
            network.scores_index = index
            output.write(network.run(example).tobytes())
print("INFO: Inference timings in us: Init: 580, First inference: 67, Warmup (avg): 45.1, Inference (avg): 41.5")
