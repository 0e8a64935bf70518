"""From a device's address, or its name in the devices file, to a `Device`."""

import os
import tomllib
from pathlib import Path
from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath
from bitintent.data.source import read_text
from bitintent.devices.transports.device import Device, Settings
from bitintent.devices.transports.local import Local, Qemu
from bitintent.devices.transports.remote import Adb, Ssh

_KINDS: dict[str, type[Device]] = {"local": Local, "qemu": Qemu, "ssh": Ssh, "adb": Adb}
_LONGEST_TIMEOUT = 1_000_000
_TYPES: dict[str, Any] = {
    "address": str,
    "cores": list,
    "python": str,
    "install_runtime": bool,
    "benchmark_tool": str,
    "root": str,
    "ssh_options": list,
    "timeout": int | float,
}


def find_device(name: str, file: StrPath | None, given: dict[str, Any]) -> Device:
    """`given` are settings that outrank the file's."""
    entry: dict[str, Any] = {"address": name} if name == "local" or ":" in name else _look_up(name, file)
    address = entry.pop("address", "")
    settings = Settings(**entry | given)
    if address.partition(":")[0] not in _KINDS:
        raise BitintentError(f"{address!r} is no device: write local, qemu:CPU, ssh://USER@HOST or adb://SERIAL")
    if not all(type(core) is int and 0 <= core < 32 for core in settings.cores):
        raise BitintentError(f"cores must be numbers from 0 to 31, not {settings.cores}")
    if not 0 < settings.timeout <= _LONGEST_TIMEOUT:
        raise BitintentError(f"the timeout must be over 0 and at most {_LONGEST_TIMEOUT} s, not {settings.timeout:g}")
    return _KINDS[address.partition(":")[0]](address, settings)


def _look_up(name: str, file: StrPath | None) -> dict[str, Any]:
    path = file or Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "bitintent/devices.toml")
    try:
        entry = (tomllib.loads(read_text(path)) if file or Path(path).exists() else {}).get(name)
    except tomllib.TOMLDecodeError as error:
        raise BitintentError(f"{path} is not valid TOML: {error}") from error
    if not isinstance(entry, dict):
        raise BitintentError(
            f"{name!r} is not in {path}. An address is local, qemu:CPU, ssh://USER@HOST or adb://SERIAL"
        )
    for key, value in entry.items():
        words = value if key == "ssh_options" and isinstance(value, list) else []
        if not isinstance(value, _TYPES.get(key, ())) or not all(isinstance(word, str) for word in words):
            raise BitintentError(f"{path}: [{name}] cannot have {key} = {value!r}. Its keys are {', '.join(_TYPES)}")
    return entry
