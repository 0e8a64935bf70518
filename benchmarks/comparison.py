"""Trains our models and the peers on the same data, and measures them alike in one run."""

import os
import pickle
import sys
from collections.abc import Iterable
from functools import cache, partial
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bitintent.benchmarks.peers.entrants import ENTRANTS, TRANSFORMER, Entrant, extra_with
from bitintent.core.errors import BitintentError
from bitintent.core.extras import install_line
from bitintent.core.files import StrPath
from bitintent.core.hub import short_name
from bitintent.core.progress import bar
from bitintent.data.examples import Data, Dataset, read_dataset
from bitintent.devices.artifacts import Artifact, Result, open_artifact, size_of
from bitintent.devices.measurement import Measurement
from bitintent.devices.measuring import Job, measure_all
from bitintent.devices.runtimes import BITINTENT, check_python, run_worker
from bitintent.devices.testdata import TestData
from bitintent.devices.transports.device import CannotRun, Device, Settings
from bitintent.devices.transports.finding import find_device
from bitintent.devices.transports.local import Local
from bitintent.evaluation.spans import SlotScores

__all__ = ["ENTRANTS", "TRANSFORMER", "compare"]
_TRAINING_SECONDS = 7 * 24 * 3600  # in effect no limit


def compare(
    data: Data,
    test: Data,
    *,
    only: Iterable[str] = (),
    transformer: str = TRANSFORMER,
    with_models: Iterable[StrPath] = (),
    devices: Iterable[str] = ("local",),
    devices_file: StrPath | None = None,
    progress: bool = False,
    **settings: Any,
) -> list[Measurement]:
    """Train each entrant on this machine, then measure each on every device.

    Args:
        data: The examples to train on. If they have slots, the entrants that find slots take part.
        test: The labelled sentences to measure on.
        only: Names among `ENTRANTS`, in place of the default ones.
        transformer: The pretrained model that `transformer` and `transformer-tagger` start from.
        with_models: Models of your own, as `bench` takes them. They are measured as they are, without training.
        devices: As in `bench`, as are `devices_file` and `settings`.
        progress: Whether to show a bar.

    Returns:
        A record for each entrant on each device. One that cannot run there has no figures, and `skipped` says why.

    Example:
        >>> compare("train.csv", "test.csv", only=["hd", "fasttext"], with_models=["my-bert"])
    """
    names = list(dict.fromkeys(only))
    if unknown := [name for name in names if name not in ENTRANTS]:
        raise BitintentError(f"there is no entrant {unknown[0]!r}: choose among {', '.join(ENTRANTS)}")
    found = {name: find_device(name, devices_file, settings) for name in devices}
    dataset = read_dataset(data)
    if len({row.label for row in dataset.rows}) < 2:
        raise BitintentError("comparing needs examples of at least two intents")
    tested = TestData.read(test)
    if tested.sentences is None:
        raise BitintentError("comparing needs sentences to test on: measure prepared inputs with bench")
    own_jobs = [_job_of(open_artifact(path, tested)) for path in with_models]
    if not names:
        has_slots = _has_slots(dataset)
        names = [name for name, each in ENTRANTS.items() if each.is_default and (has_slots or not each.finds_slots)]

    steps = len(names) + len(found) * (len(names) + len(own_jobs))
    with Local("local", Settings(timeout=_TRAINING_SECONDS)) as here, bar("comparing", steps, progress) as shown:
        contest = _Contest(dataset, tested, transformer, here, any(device.is_local for device in found.values()))
        jobs = []
        for name in names:
            jobs.append(contest.job(name))
            shown.update()
        return measure_all(jobs + own_jobs, found, shown.update)


class _Contest:
    """Makes the entrants' files in the folder of `here`, and the jobs that measure them."""

    def __init__(self, dataset: Dataset, test: TestData, transformer: str, here: Local, measures_here: bool) -> None:
        self._dataset = dataset
        self._test = test
        self._transformer = os.fspath(Path(transformer).resolve()) if Path(transformer).is_dir() else transformer
        self._here = here
        self._measures_here = measures_here
        self._seconds: dict[str, float] = {}  # that each made entrant took, with its source's

    def job(self, name: str) -> Job:
        entrant = ENTRANTS[name]
        start = self._start_of(ENTRANTS[entrant.source] if entrant.source else entrant)
        origin = f", from {short_name(start)}" if start and entrant.is_trained else ""
        fields = {"artifact": name, "description": entrant.description + origin, **self._test.fields()}
        try:
            self._check_can_run(entrant)
            path = self._make(name)
            fields["train_seconds"] = round(self._seconds[path.name], 1) if entrant.is_trained else None
            if entrant.runtime == BITINTENT:
                job = _job_of(open_artifact(path, self._test))
                return job._replace(fields=job.fields | fields)
        except BitintentError as error:
            return Job(partial(_fail, error), (), (), fields, is_optional=True)
        fields["size_bytes"] = size_of(path)
        return Job(partial(self._run_peer, entrant, path), self._test.labels, (), fields, is_optional=True)

    def _check_can_run(self, entrant: Entrant) -> None:
        for module in entrant.needs:
            if not find_spec(module):
                raise CannotRun(f"this machine lacks {module}. For it, run: {install_line(extra_with(module))}")
        if entrant.finds_slots and not _has_slots(self._dataset):
            raise CannotRun("the training data marks no slots")
        if entrant.needs_gpu and not (self._measures_here and _gpu_name()):
            raise CannotRun("it needs a CUDA GPU, on local")

    def _start_of(self, entrant: Entrant) -> str | None:
        return self._transformer if entrant.start == TRANSFORMER else entrant.start

    def _make(self, name: str) -> Path:
        """The entrant's file, which is made only once."""
        entrant = ENTRANTS[name]
        source = self._make(entrant.source) if entrant.source else None
        if source and not entrant.make:
            return source
        path = self._here.folder / name
        if name not in self._seconds:
            options = {"start": self._start_of(entrant)} if entrant.start else {}
            order = pickle.dumps((entrant.maker, (self._dataset, path), options))
            printed = self._here.run([sys.executable, "-m", "bitintent.benchmarks.peers.making"], order)
            self._seconds[name] = float(printed.split()[-1]) + (self._seconds[source.name] if source else 0)
        return path

    def _run_peer(self, entrant: Entrant, path: Path, device: Device) -> Result:
        texts = list(map(entrant.prepare, self._test.texts))
        if device.is_local:
            result = run_worker(entrant.runtime, str(path), texts, device, entrant.is_trained)
        elif entrant.runtime.wheels:
            check_python(device)
            device.put("artifact", path.read_bytes())
            runtime = entrant.runtime._replace(wheels=tuple(map(_pinned, entrant.runtime.wheels)))
            result = run_worker(runtime, "artifact", texts, device)
        elif entrant.make == "transformer_peer:fine_tune":
            check_python(device)
            result = open_artifact(path, self._test).run(device)
        else:
            raise CannotRun(f"it runs only in {entrant.runtime.imported}, on local")
        if entrant.needs_gpu:
            result["runtime"] += f", on {_gpu_name()}"
        return self._with_slot_scores(result) if entrant.finds_slots else result

    def _with_slot_scores(self, result: Result) -> Result:
        """A tagger's answer is a pair of an intent and slots."""
        sentences = self._test.sentences
        answers = [intent for intent, _ in result["answers"]]
        if sentences is None or not _has_slots(sentences):
            return result | {"answers": answers}
        marked = [[(span.name, span.start, span.end) for span in row.spans] for row in sentences.rows]
        found = [[(name, start, end) for name, start, end in slots] for _, slots in result["answers"]]
        scores = SlotScores.of(self._test.labels, marked, answers, found)
        return result | {"answers": answers, "slot_scores": vars(scores)}


def _job_of(artifact: Artifact) -> Job:
    return Job(artifact.run, artifact.data.labels, artifact.expected, artifact.fields(), is_optional=True)


def _fail(error: BitintentError, _: Device) -> Result:
    raise error


def _has_slots(dataset: Dataset) -> bool:
    return any(row.spans for row in dataset.rows)


def _pinned(package: str) -> str:
    """A requirement for this machine's version of a package, since a peer's pickle may open in no other."""
    try:
        return f"{package}=={version(package)}"
    except PackageNotFoundError:  # its module came from another distribution
        return package


@cache
def _gpu_name() -> str | None:
    cuda = import_module("torch").cuda
    return cuda.get_device_name() if cuda.is_available() else None
