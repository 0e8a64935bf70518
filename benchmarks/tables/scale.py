"""How training's time and memory grow with the task."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

from bitintent.benchmarks.datasets import load_dataset
from bitintent.benchmarks.fresh import in_fresh_process, timed_training
from bitintent.benchmarks.reproducing import Request, Table
from bitintent.core.sizes import show_size
from bitintent.data.examples import Example


def make_table(request: Request) -> Table:
    clinc, rng = load_dataset("clinc150", "train", request.data), random.Random(0)
    intents = sorted({intent for _, intent in clinc})
    words = sorted({word for text, _ in clinc for word in text.split()})
    by_intent = [[text for text, intent in clinc if intent == name] for name in intents]
    # Each made-up intent is one of CLINC150's with a word of its own, and each sentence has one more at random.
    large = [
        Example(f"{rng.choice(by_intent[number % len(intents)])} {own} {rng.choice(words)}", f"intent_{number}")
        for number, own in enumerate(rng.sample(words, 1000))
        for _ in range(150)
    ]
    tasks = {
        "banking77-200": rng.sample(load_dataset("banking77", "train", request.data), 200),
        "banking77": load_dataset("banking77", "train", request.data),
        "clinc150": clinc,
        "large": large,
    }
    rows = []
    with TemporaryDirectory() as folder:
        for name in request.pick(list(tasks))[0]:
            done = in_fresh_process(timed_training, {}, tasks[name], Path(folder, "model"))
            counts = (len(tasks[name]), len({intent for _, intent in tasks[name]}))
            rows.append([name, *map(str, counts), f"{done['seconds']:.1f}", show_size(done["memory"])])
    return Table(
        "Default training in a fresh process, imports included.",
        ["task", "sentences", "intents", "seconds", "memory"],
        rows,
    )
