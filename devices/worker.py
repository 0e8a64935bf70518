"""Measures one artifact in a fresh process: `python worker.py MODE OPENER ARTIFACT`.

OPENER is `module:function`. Given the artifact's path, it returns a `predict` for one sentence, a
`predict_many`, and a function that gives a list of sentences their top intents.

`first` answers one line of standard input, then prints its peak memory. `time` reads a JSON list of
sentences and prints JSON. Little is imported, since that would count towards the start.
"""

import os
import sys
from time import perf_counter_ns as now

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Opened = tuple[Callable[[str], object], Callable[[list[str]], object], Callable[[list[str]], list[Any]]]

_BUDGET_NS = 10**9  # for each kind of timing, though every sentence is timed once


def open_bitintent(path: str) -> "Opened":
    import bitintent

    model = bitintent.load(path)

    def answer(texts: list[str]) -> list[str | None]:
        from bitintent.evaluation import top_intents

        return top_intents(model, texts)

    return model.predict, model.predict_many, answer


def peak_memory() -> int:
    if sys.platform == "linux":  # getrusage would count the parent's memory too
        with open("/proc/self/status") as lines:  # noqa: PTH123
            return next(1024 * int(line.split()[1]) for line in lines if line.startswith("VmHWM"))
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def time_calls(call: "Callable[[Any], object]", arguments: "list[Any]") -> list[int]:
    times = []
    for argument in arguments:
        start = now()
        call(argument)
        times.append(now() - start)
    return times


def repeat(call: "Callable[[Any], object]", arguments: "list[Any]") -> list[int]:
    """Nanoseconds for each call of as many passes as the budget allows, after a warm-up."""
    time_calls(call, arguments[:200])
    deadline, times = now() + _BUDGET_NS, time_calls(call, arguments)
    while now() < deadline and len(times) < 200_000:
        times += time_calls(call, arguments)
    return times


def main(mode: str, opener: str, artifact: str) -> None:
    module, _, name = opener.partition(":")
    function = getattr(__import__(module, fromlist=[name]), name) if module else globals()[name]
    predict, predict_many, answer = function(artifact)
    if mode == "first":
        predict(sys.stdin.buffer.readline().decode().strip())
        print(flush=True)
        print(peak_memory())
        return
    import json

    texts = json.load(sys.stdin)
    answers = answer(texts)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    clock = sorted(time_calls(id, texts[:1] * 1000))[500]
    times = {"calls": repeat(predict, texts), "batches": repeat(predict_many, [texts]), "clock": clock}
    print(json.dumps({"answers": answers, **times}))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:
        sys.exit(str(error) or repr(error))
