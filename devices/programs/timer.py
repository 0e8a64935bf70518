"""A `.bit` model as one static timing program, which needs nothing on the board."""

import json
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

_ZIG_TARGETS = {
    "x86_64": ("x86_64-linux-none",),
    "aarch64": ("aarch64-linux-none",),
    "armv7": ("arm-linux-eabihf", "-marm"),
}
_COUNTED = 50  # sentences, since counting instructions is slow


def run_timer(model: KernelModel, texts: Sequence[str], device: Device) -> dict[str, Any]:
    """What `worker` would give."""
    require("native", "timing a .bit model on a device")
    (model := copy(model)).threshold = 0
    target = TARGETS[f"linux-{device.architecture}"]
    objects, mask = build_objects(model, "model", target), sum(1 << core for core in device.cores)

    def install(sentences: Sequence[str]) -> bytes:
        data = b"".join(struct.pack("<H", len(cut := to_utf8(text)[: model.max_bytes])) + cut for text in sentences)
        glue = compile_c(
            fill("devices.programs", "timer.c", sentences=len(sentences), input=len(data)),
            *_ZIG_TARGETS[device.architecture],
        )
        device.put("timer", link([glue, *objects], "timer", "model", target))
        return data

    data = install(texts)
    result = json.loads(device.run(["./timer"], struct.pack("<3I", not device.is_emulated, 0, mask) + data))
    result["answers"] = [(None, *model.intents)[number] for number in result.pop("numbers")]
    if device.counts_instructions:
        sample = texts[:: -(-len(texts) // _COUNTED)]
        data = install(sample)
        without, once = (
            device.count_instructions("./timer", struct.pack("<3I", 0, passes, 0) + data) for passes in (0, 1)
        )
        result["instructions"] = round((once - without) / len(sample))
    return result | {"runtime": f"native code for {device.architecture}"}
