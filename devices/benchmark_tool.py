"""Runs a TFLite or LCE file in the `benchmark_model` or `lce_benchmark_model` that the user built for the device.

The tool times one input a run. `--input_layer_value_files` gives it that input, and `--output_filepath` takes all the
outputs' bytes, one after another.
"""

import math
import re
from statistics import fmean
from typing import Any

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.files import read_file
from bitintent.core.modelfile import MAX_MODEL_BYTES
from bitintent.devices.transports.device import CannotRun, Device, architecture_of
from bitintent.loading.networks import Port, TfliteNetwork

_TIMED_EXAMPLES = 5
_TIMING = "--warmup_min_secs=0.1 --min_secs=0.4"
_ONE_RUN = "--warmup_runs=1 --warmup_min_secs=0 --num_runs=1 --min_secs=0"
_NUMBER = r"(\d+(?:\.\d+)?(?:e[+-]?\d+)?)"
_SUMMARY = re.compile(rf"Inference \(avg\): +{_NUMBER}( ms)?")  # TensorFlow's is in µs, and LiteRT's says ms
_RUN_STATISTICS = re.compile(rf"count=\d+ .*\bavg={_NUMBER}")  # in µs, for the warm-up and then for the timed runs
_IGNORED_INPUT = re.compile(r"Unconsumed cmdline flags.*--input_layer_value_files")


def run_tool(
    network: TfliteNetwork, flatbuffer: bytes, rows: list[np.ndarray] | None, device: Device
) -> dict[str, Any]:
    """A result like `worker`'s, whose answers are each example's scores.

    `rows` has an array for each of the network's inputs. Without it the tool draws random input, and gives no answers.
    """
    name = "lce_benchmark_model" if network.is_lce else "benchmark_model"
    _install(name, device)
    device.put("artifact", flatbuffer)
    command = "./tool --graph=artifact --num_threads=1"
    if network.is_lce:
        command += " --use_indirect_bgemm=true"  # the fastest setting, and the one that `local` runs
    if rows is None:
        mean = mean_microseconds(_run(f"{command} {_TIMING}", device), name)
        return {"answers": [], "mean_us": mean, "runtime": f"{name}: a mean, on random input, without tokenizing"}

    for number, array in enumerate(rows):
        device.put(f"rows{number}", array.tobytes())
    command = " && ".join([*_select_example(rows), f"{command} {_input_flags(rows)}"])
    count = len(rows[0])
    timed = range(0, count, math.ceil(count / _TIMED_EXAMPLES))
    printed = [_run(f"row={row}; {command} {_TIMING}", device) for row in timed]
    mean = round(fmean(mean_microseconds(each, name) for each in printed), 3)
    if _IGNORED_INPUT.search(printed[0]):
        return {"answers": [], "mean_us": mean, "runtime": f"{name}: a mean, on random input, as this build takes none"}
    runtime = f"{name}: a mean over {len(timed)} examples, without tokenizing"
    return {"answers": _scores(network, command, count, device), "mean_us": mean, "runtime": runtime}


def mean_microseconds(printed: str, name: str) -> float:
    """The mean time of an inference, from what the tool printed."""
    summary = _SUMMARY.search(printed)
    if not summary:
        raise BitintentError(f"the benchmark tool printed no 'Inference (avg)', as {name} does: {_cause(printed)}")
    if not summary[2]:
        return float(summary[1])
    exact = _RUN_STATISTICS.findall(printed)  # the summary is rounded to 10 µs
    return float(exact[-1]) if exact else 1000 * float(summary[1])


def _install(name: str, device: Device) -> None:
    path = device.settings.benchmark_tool
    if not path:
        raise CannotRun(f"there this file runs only in {name}: give a build of it with --benchmark-tool")
    tool = read_file(path, MAX_MODEL_BYTES)
    if tool.startswith(b"\x7fELF") and architecture_of(tool) != device.architecture.replace("armv6", "armv7"):
        raise BitintentError(f"{path} is for another CPU: give one built for {device.architecture}")
    device.put("tool", tool)


def _select_example(rows: list[np.ndarray]) -> list[str]:
    """Shell commands that copy the example numbered `$row` into a file for each input."""
    return [
        f"dd if=rows{number} of=input{number} bs={array[0].nbytes} skip=$row count=1 2>/dev/null"
        for number, array in enumerate(rows)
    ]


def _input_flags(rows: list[np.ndarray]) -> str:
    """The tool matches inputs by their order. Their own names could hold the flags' separators."""
    names = [f"input{number}" for number in range(len(rows))]
    shapes = ":".join(",".join(map(str, array.shape[1:])) for array in rows)
    files = ",".join(f"{name}:{name}" for name in names)
    return f"--input_layer={','.join(names)} --input_layer_shape={shapes} --input_layer_value_files={files}"


def _scores(network: TfliteNetwork, command: str, count: int, device: Device) -> list[np.ndarray]:
    """Each example's scores, from a run of its own. None at all if this build of the tool writes no outputs."""
    step = f"{command} {_ONE_RUN} --output_filepath=output >log 2>&1 || {{ cat log; exit 1; }}"
    step += "; [ -e output ] || break; cat output >>outputs; rm output; row=$((row + 1))"
    _run(f"rm -f output; : >outputs; row=0; while [ $row -lt {count} ]; do {step}; done", device)
    written = device.get("outputs")
    if not written:
        return []
    sizes = list(map(_size_in_bytes, network.outputs))
    if len(written) != count * sum(sizes):
        raise BitintentError(f"the benchmark tool wrote {len(written)} bytes of outputs, not {count * sum(sizes)}")
    start = sum(sizes[: network.scores_index])
    records = np.frombuffer(written, np.uint8).reshape(count, -1)
    scores = records[:, start : start + sizes[network.scores_index]].copy()
    return list(scores.view(network.outputs[network.scores_index].dtype))


def _size_in_bytes(port: Port) -> int:
    return port.dtype.itemsize * math.prod(size or 1 for size in port.shape)


def _run(script: str, device: Device) -> str:
    """What a script printed on both streams. If it fails, that is where the tool says why."""
    printed, _, status = (
        device.shell(f'({script}) 2>&1; echo "status=$?"').decode(errors="replace").rpartition("status=")
    )
    if status.strip() != "0":
        raise BitintentError(f"the benchmark tool failed with status {status.strip()}: {_cause(printed)}")
    return printed


def _cause(printed: str) -> str:
    """The first error, since later ones follow from it, or else the last line."""
    lines = printed.strip().splitlines() or ["it printed nothing"]
    return next((line for line in lines if "error" in line.lower()), lines[-1]).strip()[:300]
