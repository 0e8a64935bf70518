"""How the time and memory of `train` grow with the task, beside the time of fastText's fastest form."""

import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from bitintent.benchmarks.datasets import as_csv, load_dataset
from bitintent.benchmarks.fresh import in_fresh_process, timed_training
from bitintent.benchmarks.peers import fasttext_peer
from bitintent.benchmarks.reproducing import NOT_RUN, Request, Table
from bitintent.core.sizes import show_size
from bitintent.data.examples import Example

_TASKS = ("small", "banking77", "hwu64", "large")
_SMALL_INTENTS, _SMALL_EXAMPLES = 10, 15
_LARGE_INTENTS, _LARGE_EXAMPLES = 1000, 150
_LONG = 10  # seconds, past which a command is timed only once


def make_table(request: Request) -> Table:
    names, programs = request.pick(_TASKS, ["bitintent", "fasttext"])
    runs = request.runs or 5
    rows = []
    with TemporaryDirectory() as name_of_folder:
        folder = Path(name_of_folder)
        # This compiles the kernels, if they are not yet cached.
        in_fresh_process(timed_training, {}, [Example("on", "on"), Example("off", "off")], folder / "model")
        for name in names:
            examples = _examples(name, request)
            seconds = memory = peer_seconds = NOT_RUN
            if "bitintent" in programs:
                (folder / "train.csv").write_bytes(as_csv(examples))
                seconds = _time(["-m", "bitintent", "train", folder / "train.csv", "-o", folder / "model"], runs)
                memory = show_size(in_fresh_process(timed_training, {}, examples, folder / "model")["memory"])
            if "fasttext" in programs:
                lines = fasttext_peer.write_lines(examples, folder / "train.txt")
                peer_seconds = _time(["-P", fasttext_peer.__file__, "train", lines, folder / "peer"], runs)
            intents = {example.intent for example in examples}
            rows.append([name, str(len(examples)), str(len(intents)), seconds, memory, peer_seconds])
    title = f"Default training as a command, with its kernels cached. The best of {runs} runs."
    return Table(title, ["task", "sentences", "intents", "seconds", "memory", "fastText's seconds"], rows)


def _time(arguments: list[str | Path], runs: int) -> str:
    """The least time that Python takes with these arguments."""
    times: list[float] = []
    while len(times) < runs and min(times, default=0) < _LONG:
        began = time.perf_counter()
        subprocess.run([sys.executable, *arguments], capture_output=True, check=True)
        times.append(time.perf_counter() - began)
    return f"{min(times):.2f}"


def _examples(name: str, request: Request) -> list[Example]:
    """A data set's training sentences. The small task and the large one are made from CLINC150's."""
    if name not in ("small", "large"):
        return load_dataset(name, "train", request.data)
    clinc = load_dataset("clinc150", "train", request.data)
    rng = random.Random(0)
    intents = sorted({example.intent for example in clinc})
    by_intent = [[example for example in clinc if example.intent == intent] for intent in intents]
    if name == "small":
        return [example for own in rng.sample(by_intent, _SMALL_INTENTS) for example in own[:_SMALL_EXAMPLES]]
    # Each made-up intent is one of CLINC150's with a word of its own, and each sentence has one more at random.
    words = sorted({word for example in clinc for word in example.text.split()})
    return [
        Example(f"{rng.choice(by_intent[number % len(intents)]).text} {own} {rng.choice(words)}", f"intent_{number}")
        for number, own in enumerate(rng.sample(words, _LARGE_INTENTS))
        for _ in range(_LARGE_EXAMPLES)
    ]
