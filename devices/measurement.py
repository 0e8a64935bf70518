"""One record of how an artifact did on a device. `bench` and `compare` give it, and merge it from other machines."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from statistics import fmean, median
from typing import Any, Self

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath
from bitintent.core.modelfile import expect, reporting_damage
from bitintent.data.source import read_text
from bitintent.evaluation.metrics import Scores

RECORD_VERSION = 2
HOST_FIGURES = ("right", "refused", "wrong", "slot_f1", "exact_match")  # for our models, they come from `evaluate`
_NOISY = 0.15  # the spread past which times are flagged
_CONFUSIONS = 5


@dataclass(frozen=True)
class Latency:
    """Of one call, from text to intent, less what timing an empty call takes."""

    p50: float | None = None
    p90: float | None = None
    p99: float | None = None
    spread: float | None = None  # the range of the repeats' medians, as a share of their median
    cold: float | None = None  # the median after a pause, with the caches emptied
    mean: float | None = None


@dataclass(frozen=True)
class Measurement:
    """What was not measured is None. Under emulation that is every time, and memory."""

    artifact: str
    device: str
    size_bytes: int | None = None
    accuracy: float | None = None  # this and F1 are of the device's own answers
    macro_f1: float | None = None
    agreement: float | None = None  # of those answers with this machine's
    confusions: list[tuple[str, str | None, int]] = field(default_factory=list)
    latency_us: Latency = Latency()
    per_second: dict[str, float] = field(default_factory=dict)  # sentences in batches, by threads
    instructions: int | None = None  # a sentence, as QEMU counts them
    start_ms: float | None = None  # from the start of a process to its first answer
    load_ms: float | None = None
    peak_rss_bytes: int | None = None  # of that process
    above_runtime_bytes: int | None = None
    train_seconds: float | None = None
    runtime: str | None = None  # what ran it, and so where the figures come from
    emulated: bool = False
    facts: dict[str, str] = field(default_factory=dict)
    before: dict[str, str] = field(default_factory=dict)  # governor, clock, temperature and throttling
    after: dict[str, str] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)  # reasons to doubt the times
    error: str | None = None
    skipped: str | None = None  # why an entrant of `compare` cannot run on the device, which is no error
    data_name: str | None = None  # of the test data
    examples: int | None = None  # in the test data
    date: str | None = None  # of the measurement, as YYYY-MM-DD
    description: str | None = None  # a line on what the artifact or entrant is
    # Shares of the labelled examples at the model's stored threshold, where it has one. They add up to 1.
    right: float | None = None  # got their own intent
    refused: float | None = None  # got no intent
    wrong: float | None = None  # got an intent that is not theirs
    slot_f1: float | None = None  # span F1 with the predicted intent, before rejection
    exact_match: float | None = None  # the share of sentences with the intent and every slot right
    version: int = RECORD_VERSION

    @classmethod
    def of(cls, result: dict[str, Any], labels: Sequence[str], expected: Sequence[str | None], **known: Any) -> Self:
        """From what `worker` prints. `expected` are this machine's answers, and `known` the other fields."""
        answers = result["answers"]
        known = known | {"runtime": result["runtime"], "instructions": result.get("instructions")}
        known |= result.get("slot_scores", {})
        if answers and labels:
            scores = Scores.of(labels, answers)
            confusions = [(each.intent, each.predicted, each.count) for each in scores.confusions[:_CONFUSIONS]]
            known |= {"accuracy": scores.accuracy, "macro_f1": scores.macro_f1, "confusions": confusions}
        if answers and expected:
            known["agreement"] = fmean(got == wanted for got, wanted in zip(answers, expected, strict=True))
        if not known["emulated"]:
            known |= _times(result) if "rounds" in result else {"latency_us": Latency(mean=result["mean_us"])}
        return cls(**known, flags=_flags(known))


def _times(result: dict[str, Any]) -> dict[str, Any]:
    empty_call = median(result["clock"])
    rounds = np.maximum(np.array(result["rounds"]) - empty_call, 1) / 1000  # µs, as [repeat, sentence]
    medians = np.median(rounds, axis=1)
    figures = {
        "p50": np.percentile(rounds, 50),
        "p90": np.percentile(rounds, 90),
        "p99": np.percentile(rounds, 99),
        "spread": np.ptp(medians) / np.median(medians),
        "cold": (median(result["cold"]) - empty_call) / 1000,
        "mean": rounds.mean(),
    }
    return {
        "latency_us": Latency(**{name: round(float(figure), 3) for name, figure in figures.items()}),
        "per_second": {str(threads): round(1e9 * count / taken, 1) for threads, count, taken in result["batches"]},
        "start_ms": round(median(result["starts"]) / 1e6, 2),
        "load_ms": round(result["load"] / 1e6, 2) if "load" in result else None,
        "peak_rss_bytes": 1024 * result["peak_kb"],
        "above_runtime_bytes": 1024 * (result["peak_kb"] - result["bare_kb"]),
    }


def _flags(known: dict[str, Any]) -> list[str]:
    # A Pi's low four bits tell of throttling now, and the high ones of any since it started.
    before = int(known["before"].get("throttled", "0"), 16)
    after = int(known["after"].get("throttled", "0"), 16)
    flags = []
    if (before | after) & 0xF or after & ~before:
        flags.append("throttled")
    if (known.get("latency_us", Latency()).spread or 0) > _NOISY:
        flags.append("noisy")
    return flags


def read_measurements(path: StrPath) -> list[Measurement]:
    """Read the records that `bench` or `compare` saved as JSON, in this release or an earlier one.

    Args:
        path: A file written by `--json` or `-o results.json`.

    Returns:
        Its records, with None for what an earlier release did not measure.

    Example:
        >>> write_report(read_measurements("pi.json") + read_measurements("gpu.json"), "report.html")
    """
    with reporting_damage(str(path)):
        records = json.loads(read_text(path))
        if any(record["version"] > RECORD_VERSION for record in records):
            raise BitintentError(f"{path} is from a newer bitintent: upgrade to read it")
        return list(map(_from_record, records))


def _from_record(record: dict[str, Any]) -> Measurement:
    """It takes the current version, since it has the current keys when it is saved again."""
    record = record | {"latency_us": Latency(**record["latency_us"]), "version": RECORD_VERSION}
    found = Measurement(**record)
    figures = [*vars(found.latency_us).values(), *found.per_second.values()]
    figures += [getattr(found, each.name) for each in fields(found) if each.type in (int | None, float | None)]
    expect(all(isinstance(figure, int | float | None) for figure in figures), "a figure is not a number")
    texts = [getattr(found, each.name) for each in fields(found) if each.type in (str, str | None)]
    expect(all(isinstance(text, str | None) for text in texts), "a name is not text")
    return found
