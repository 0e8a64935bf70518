"""What an exported `.tflite` says of itself. See docs/format.md.

TFLite's metadata standard keeps associated files in a zip archive that follows the flatbuffer. Ours holds
the labels, and a card with all else that `load` needs.
"""

import io
import json
import zipfile
import zlib
from typing import Any, NamedTuple, Self

from bitintent.core.errors import BitintentError, Foreign
from bitintent.core.modelfile import FORMAT_VERSION, Tensor, check_version, expect, pack, unpack
from bitintent.models.head import check_intents
from bitintent.models.model import Model

LABELS_FILE = "labels.txt"
SLOTS_FILE = "slots.txt"  # the slots' names, in a file whose graph finds spans
CARD_FILE = "bitintent.json"
TENSORS_FILE = "text.safetensors"  # what turns text into the graph's input. The wrappers refuse a file that has it
RANKING_FILE = "ranking.safetensors"  # what `load` needs to rank and explain


class Export(NamedTuple):
    flatbuffer: bytes
    intents: tuple[str, ...]
    card: dict[str, Any]
    files: dict[str, bytes]  # besides the labels and the card

    @classmethod
    def of(cls, model: Model, form: str, given: str, flatbuffer: bytes, tensors: dict[str, Tensor]) -> Self:
        """An export of `model` in the format `form`, whose input is as `given` says."""
        if form == "lce":  # its graph gives only scores, so the judge goes beside it
            if model.head.decoys:
                raise BitintentError("a model that has forgotten an intent has no LCE export: train it again without")
            tensors = tensors | model.judge.tensors()
        files = {TENSORS_FILE: pack({}, tensors)} if tensors else {}
        return cls(flatbuffer, model.intents, model.card(form, given), files)

    def tensors(self) -> dict[str, Tensor]:
        tensors: dict[str, Tensor] = {}
        for name in (TENSORS_FILE, RANKING_FILE):
            if name in self.files:
                tensors |= unpack(self.files[name], name)[1]
        return tensors

    def slot_names(self) -> tuple[str, ...]:
        """The slots, as the output `spans` numbers them. A file without that output has none."""
        return tuple(self.files.get(SLOTS_FILE, b"").decode().split("\n")[:-1])

    def describe(self) -> dict[str, Any]:
        return self.card | {"intents": self.intents, "size_bytes": len(self.to_bytes())}

    def to_bytes(self) -> bytes:
        card = {**self.card, "format_version": FORMAT_VERSION, "crc32": zlib.crc32(self.flatbuffer)}
        files = {
            LABELS_FILE: "".join(f"{intent}\n" for intent in self.intents).encode(),
            CARD_FILE: json.dumps(card, sort_keys=True).encode(),
            **self.files,
        }
        data = io.BytesIO(self.flatbuffer)
        with zipfile.ZipFile(data, "a") as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), content)  # stored, as mobile libraries need, and undated
        return data.getvalue()


def read_export(data: bytes, name: str) -> Export:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = archive.infolist()
            stored = [entry for entry in entries[:8] if entry.compress_type == zipfile.ZIP_STORED]
            files = {entry.filename: archive.read(entry) for entry in stored}
    except (zipfile.BadZipFile, EOFError, RuntimeError):
        files = {}
    if CARD_FILE not in files:
        if b"LceBconv2d" in data:
            raise Foreign(
                f"{name} has Larq Compute Engine's ops, which stock runtimes lack, and no record of its input: "
                "run it in that engine, or export a bitintent model with --to tflite"
            )
        raise Foreign(f"{name} is cut short, or is a TFLite file that bitintent did not export")
    card = json.loads(files.pop(CARD_FILE))
    check_version(card["format_version"], name)
    flatbuffer = data[: entries[0].header_offset]
    expect(card.pop("crc32") == zlib.crc32(flatbuffer), "its checksum is wrong")
    intents = tuple(files.pop(LABELS_FILE).decode().split("\n")[:-1])
    check_intents(intents)
    return Export(flatbuffer, intents, card, files)
