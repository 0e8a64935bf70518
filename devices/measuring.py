"""Measures artifacts on devices."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath
from bitintent.data.examples import Data, read_columns
from bitintent.devices.artifacts import Artifact
from bitintent.devices.measurement import Measurement
from bitintent.devices.transports.device import Device
from bitintent.devices.transports.finding import find_device
from bitintent.devices.transports.local import Local
from bitintent.evaluation.metrics import top_intents


def bench(
    artifacts: Iterable[StrPath],
    data: Data | None = None,
    *,
    devices: Iterable[str] = ("local",),
    devices_file: StrPath | None = None,
    **settings: Any,
) -> list[Measurement]:
    """Measure model files on each device. A failure on one becomes that record's `error`, and leaves the others.

    With no `data` there is no F1, and latency is that of generated sentences. `settings` are those of
    `bitintent.devices.device.Settings`.
    """
    found = {name: find_device(name, devices_file, settings) for name in devices}
    opened, stopped = list(map(Artifact.open, artifacts)), Event()
    given, labels = read_columns(data) if data is not None else ([], [])
    texts = [given or _sentences_for(artifact) for artifact in opened]
    expected = [top_intents(each.model, own) if each.model else [] for each, own in zip(opened, texts, strict=True)]

    def on(name: str) -> list[Measurement]:
        try:
            with found[name] as device:
                return [
                    measure(
                        partial(each.run, own),
                        device,
                        labels,
                        answers,
                        artifact=each.path,
                        device=name,
                        size_bytes=len(each.data),
                    )
                    for each, own, answers in zip(opened, texts, expected, strict=True)
                    if not stopped.is_set()
                ]
        except BitintentError as error:
            return [Measurement(each.path, name, len(each.data), error=str(error)) for each in opened]

    # Boards run side by side. This machine's own turn comes when it has nothing else to do.
    boards = [name for name, device in found.items() if not isinstance(device, Local)]
    with ThreadPoolExecutor(len(boards) or 1) as pool:
        try:
            results = dict(zip(boards, pool.map(on, boards), strict=True))
        except BaseException:
            stopped.set()
            for name in boards:
                found[name].stop()
            raise
    return [each for name in found for each in results.get(name) or on(name)]


def measure(
    run: Callable[[Device], dict[str, Any]],
    on: Device,
    labels: Sequence[str],
    expected: Sequence[str | None],
    /,
    **known: Any,
) -> Measurement:
    """`run` gives what `worker` does. `known` are the record's fields that it cannot tell."""
    try:
        known |= {"facts": on.describe(), "emulated": on.is_emulated, "before": on.conditions()}
        result = run(on)
        return Measurement.of(result, labels, expected, **known, after=on.conditions())
    except BitintentError as error:
        return Measurement(**known, error=str(error))


def _sentences_for(artifact: Artifact) -> list[str]:
    topics = artifact.model.intents if artifact.model else ["the weather"]
    return [f"could you help me with {topic.replace('_', ' ')} today" for topic in topics]
