"""Measures artifacts on devices."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath
from bitintent.data.examples import Data
from bitintent.devices.artifacts import open_artifact
from bitintent.devices.measurement import HOST_FIGURES, Measurement
from bitintent.devices.testdata import TestData
from bitintent.devices.transports.device import CannotRun, Device
from bitintent.devices.transports.finding import find_device
from bitintent.devices.transports.local import Local

Run = Callable[[Device], dict[str, Any]]  # gives what `worker` prints


class Job(NamedTuple):
    """One thing to measure on every device."""

    run: Run
    labels: Sequence[str]  # of the test data
    expected: Sequence[str | None]  # this machine's answers, or none
    fields: dict[str, Any]  # of its records, the same on every device
    is_optional: bool = False  # whether a device that cannot run it gives a skipped record, and not an error


def bench(
    artifacts: Iterable[StrPath],
    data: Data | None = None,
    *,
    devices: Iterable[str] = ("local",),
    devices_file: StrPath | None = None,
    **settings: Any,
) -> list[Measurement]:
    """Measure model files on devices. A failure on one becomes that record's `error`, and leaves the others.

    Args:
        artifacts: Models and their exports, users' text classifiers, or Keras, TFLite, LCE and ONNX networks.
        data: Labelled sentences, or an `.npz` file of a network's prepared inputs. Without it there is no F1, and
            latency is that of generated sentences or of constant input.
        devices: Addresses such as `local`, `qemu:cortex-a53`, `ssh://pi@kitchen` and `adb://SERIAL`, or names.
        devices_file: Defines the names. By default it is `~/.config/bitintent/devices.toml`.
        settings: The fields of `bitintent.devices.transports.device.Settings`, which outrank that file's.

    Returns:
        A record for each artifact on each device, by device.

    Example:
        >>> bench(["home.bit"], "test.csv", devices=["ssh://pi@kitchen"])[0].latency_us.p50
    """
    if isinstance(artifacts, str | os.PathLike) or isinstance(devices, str):
        raise TypeError("expected lists of artifacts and of devices, not one name")
    found = {name: find_device(name, devices_file, settings) for name in devices}
    test = TestData.read(data)
    opened = [open_artifact(path, test) for path in artifacts]
    return measure_all([Job(each.run, test.labels, each.expected, each.fields()) for each in opened], found)


def measure_all(
    jobs: Sequence[Job], devices: Mapping[str, Device], tick: Callable[[], object] = lambda: None
) -> list[Measurement]:
    """Each job on each device, by device. `tick` is called after each measurement."""

    def on(name: str) -> list[Measurement]:
        measurements = []
        try:
            with devices[name] as device:
                for job in jobs:
                    if device.is_stopped:
                        break
                    fields = job.fields | {"device": name}
                    measurements.append(measure(job.run, device, job.labels, job.expected, job.is_optional, **fields))
                    tick()
        except BitintentError as error:
            return [_unmeasured(job.fields | {"device": name}, error=str(error)) for job in jobs]
        return measurements

    # Boards run side by side. This machine's own turn comes when it has nothing else to do.
    boards = [name for name, device in devices.items() if not isinstance(device, Local)]
    with ThreadPoolExecutor(len(boards) or 1) as pool:
        try:
            results = dict(zip(boards, pool.map(on, boards), strict=True))
        except BaseException:
            for name in boards:
                devices[name].stop()
            raise
    return [each for name in devices for each in (results[name] if name in results else on(name))]


def measure(
    run: Run,
    on: Device,
    labels: Sequence[str],
    expected: Sequence[str | None],
    is_optional: bool = False,
    /,
    **known: Any,
) -> Measurement:
    """One record. `known` are the fields that the run cannot tell, and the other arguments are as in `Job`."""
    try:
        known |= {"facts": on.describe(), "emulated": on.is_emulated, "before": on.conditions()}
        result = run(on)
        return Measurement.of(result, labels, expected, **known, after=on.conditions())
    except BitintentError as error:
        if is_optional and isinstance(error, CannotRun):
            return _unmeasured(known, skipped=str(error))
        return _unmeasured(known, error=str(error))


def _unmeasured(known: dict[str, Any], **reason: Any) -> Measurement:
    """A record without the figures that this machine worked out, which would pass for the device's."""
    return Measurement(**{name: value for name, value in known.items() if name not in HOST_FIGURES}, **reason)
