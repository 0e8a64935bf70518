"""A `.bit` model as one static timing program, which needs nothing on the board."""

import json
import math
import struct
from collections.abc import Sequence
from copy import copy
from typing import Any

from bitintent.core.extras import require
from bitintent.core.predictor import to_utf8
from bitintent.devices.transports.device import Device
from bitintent.export.native.linking import compile_c, link
from bitintent.export.native.objects import build_objects
from bitintent.export.native.targets import TARGETS
from bitintent.export.templates import fill
from bitintent.models.kernel_model import KernelModel

_COUNTED = 50  # sentences, since counting instructions is slow


def run_timer(model: KernelModel, texts: Sequence[str], device: Device) -> dict[str, Any]:
    """A result like `worker`'s, whose answers are the top intents before rejection."""
    require("native", "timing a .bit model on a device")
    model = copy(model)
    model.threshold = 0
    model.thresholds = {}
    target = TARGETS[f"linux-{device.architecture}"]
    objects = build_objects(model, "model", target)
    # A system call's number goes in r7, which Thumb code keeps for its frame pointer.
    options = [*target.glue, "-marm"] if target.is_32_bit else target.glue

    def install(sentences: Sequence[str]) -> bytes:
        """Put the program there, built for these sentences. Gives them as it reads them."""
        cut = [to_utf8(text)[: model.max_bytes] for text in sentences]
        packed = b"".join(struct.pack("<H", len(text)) + text for text in cut)
        source = fill("devices.programs", "timer.c", sentences=len(sentences), input=len(packed))
        device.put("timer", link([compile_c(source, *options), *objects], "timer", "model", target))
        return packed

    packed = install(texts)
    result = json.loads(device.run(["./timer"], _job(is_timed=not device.is_emulated, cores=device.cores) + packed))
    result["answers"] = [model.intents[number - 1] if number else None for number in result.pop("numbers")]
    if device.counts_instructions:
        sample = texts[:: math.ceil(len(texts) / _COUNTED)]
        packed = install(sample)
        baseline = device.count_instructions("./timer", _job() + packed)
        with_a_pass = device.count_instructions("./timer", _job(extra_passes=1) + packed)
        result["instructions"] = round((with_a_pass - baseline) / len(sample))
    return result | {"runtime": f"native code for {device.architecture}"}


def _job(is_timed: bool = False, extra_passes: int = 0, cores: Sequence[int] = ()) -> bytes:
    """The start of the program's input."""
    return struct.pack("<3I", is_timed, extra_passes, sum(1 << core for core in set(cores)))
