"""Runs a job in a process of its own, so that its time counts its imports and no library meets another."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import bitintent
from bitintent.core.extras import require
from bitintent.data.examples import Example
from bitintent.devices.programs.worker import peak_memory

T = TypeVar("T")


def in_fresh_process(job: Callable[..., T], *arguments: Any, **options: Any) -> T:
    require("peers", "a benchmark", only="joblib")
    from joblib.externals.loky import ProcessPoolExecutor  # the standard one would run the caller's script again

    with ProcessPoolExecutor(1) as process:
        return process.submit(job, *arguments, **options).result()


def timed_training(options: dict[str, Any], examples: Sequence[Example], path: Path) -> dict[str, Any]:
    began = time.perf_counter()
    bitintent.train(examples, **options).save(path)
    return {"seconds": time.perf_counter() - began, "memory": peak_memory()}
