"""How `worker` opens a network that takes prepared inputs. It stands alone, so that it can be copied to a board.

The working folder has `rows.json`, which names an `.npy` file for each input and the number of the scores' output.
A "sentence" is the number of a row in those files, as text, and its answer is the row's scores. The files are mapped,
not read, so they add nothing to the start and little to the memory.
"""

import json
import sys
from pathlib import Path

import numpy as np

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from bitintent.devices.programs.worker import Opened


def open_tflite(path: str) -> "Opened":
    arrays, scores_index = _read_rows()
    litert = sys.modules.get("ai_edge_litert.interpreter") or sys.modules["tflite_runtime.interpreter"]
    interpreter = litert.Interpreter(path, num_threads=1)
    inputs = [port["index"] for port in interpreter.get_input_details()]
    for place, index in enumerate(inputs):
        interpreter.resize_tensor_input(index, arrays[place].shape[1:])
    interpreter.allocate_tensors()
    output = interpreter.get_output_details()[scores_index]["index"]

    def run(example: "list[Any]") -> "Any":
        for place, index in enumerate(inputs):
            interpreter.set_tensor(index, example[place])
        interpreter.invoke()
        return interpreter.get_tensor(output)

    return _by_row(run, arrays)


def open_onnx(path: str) -> "Opened":
    import onnxruntime

    arrays, scores_index = _read_rows()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    names = [port.name for port in session.get_inputs()]
    output = [session.get_outputs()[scores_index].name]
    return _by_row(lambda example: session.run(output, {name: example[at] for at, name in enumerate(names)})[0], arrays)


def open_in_bitintent(path: str) -> "Opened":
    """For Keras and LCE, which only this machine has."""
    from bitintent.loading.networks import open_network

    return _by_row(open_network(path).run, _read_rows()[0])


def _read_rows() -> "tuple[list[Any], int]":
    notes = json.loads(Path("rows.json").read_bytes())
    return [np.asarray(np.load(name, mmap_mode="r")) for name in notes["inputs"]], notes["scores"]


def _by_row(run: "Callable[[list[Any]], Any]", arrays: "list[Any]") -> "Opened":
    def score(row: str) -> "Any":
        return run([array[int(row)] for array in arrays])

    def score_many(rows: "list[str]") -> "list[Any]":
        return list(map(score, rows))

    return score, score_many, lambda rows: [scores.ravel().tolist() for scores in score_many(rows)]
