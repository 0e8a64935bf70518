"""Boards that `ssh` or `adb` reaches."""

import select
import shlex
import subprocess
from abc import abstractmethod
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any, Self
from urllib.parse import urlsplit

from bitintent.core.errors import BitintentError
from bitintent.devices.transports.device import Device, Settings

_CONNECT_SECONDS = 10
_MARK = "bitintent-folder="
# One session lasts as long as the device is open. However that ends, it stops the running job and removes the folder.
_KEEPER = (
    'd=$(mktemp -d "${TMPDIR:-%s}/bitintent.XXXXXX") || exit 3; '
    'end() { read -r p <"$d/.job" && kill -s KILL "$p"; rm -rf "$d"; exit; }; '
    f'trap "end 2>/dev/null" HUP INT TERM PIPE; echo; echo "{_MARK}$d"; read -r _; end 2>/dev/null'
)


class Remote(Device):
    temporary_folder = "/tmp"

    @abstractmethod
    def _client(self, is_keeper: bool) -> list[str]:
        """The command here that runs its next argument in the device's shell."""

    def __enter__(self) -> Self:
        keeper: Any = self._start([*self._client(True), _for_any_shell(_KEEPER % self.temporary_folder)], bufsize=0)
        self._keeper, line = keeper, "\n"
        while line and not line.startswith(_MARK):  # a login may greet first
            if not select.select([self._keeper.stdout], [], [], 3 * _CONNECT_SECONDS)[0]:
                self.stop()
                raise BitintentError("it took the connection, but does not answer: check that its shell starts")
            line = self._keeper.stdout.readline().decode(errors="replace")
        if not line:
            errors = self._keeper.communicate()[1].decode(errors="replace")
            self._running.discard(self._keeper)
            raise BitintentError(self._explain(self._keeper.returncode, errors))
        self._folder = line.removeprefix(_MARK).rstrip("\r\n")
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._keeper.communicate(timeout=_CONNECT_SECONDS)
        self.stop()
        self._keeper.wait()

    def shell(self, script: str, given: bytes = b"") -> bytes:
        job = f"cd {shlex.quote(self._folder)} || exit; printf {_MARK}; exec 3<&0; "
        job += f"({script}) <&3 & echo $! >.job; wait $!; s=$?; : >.job; exit $s"
        return self._call([*self._client(False), _for_any_shell(job)], given).partition(_MARK.encode())[2]


class Ssh(Remote):
    """The user's own OpenSSH does all: its config, keys and host checks hold as they are."""

    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name, settings)
        try:
            parts = urlsplit(name)
            host = parts.netloc.rpartition("@")[2].removesuffix(f":{parts.port}").strip("[]")
        except ValueError as error:
            raise BitintentError(f"{name} is not an address like ssh://pi@kitchen:22") from error
        if not host or parts.password or parts.path.strip("/"):
            raise BitintentError("an SSH device is ssh://USER@HOST:PORT, with no password or path")
        self._address = [
            *(["-l", parts.username] if parts.username else []),
            *(["-p", str(parts.port)] if parts.port else []),
            "--",
            host,
        ]
        self._sockets = TemporaryDirectory(prefix="bitintent-", dir="/tmp")  # a socket's path must be short

    def _client(self, is_keeper: bool) -> list[str]:
        options = {
            "BatchMode": "yes",
            "ConnectTimeout": _CONNECT_SECONDS,
            "ServerAliveInterval": 3,
            "ServerAliveCountMax": 3,
            "ControlMaster": "yes" if is_keeper else "no",
            "ControlPath": f"{self._sockets.name}/ssh",
            "ControlPersist": "no",
            "ClearAllForwardings": "yes",
            "RemoteCommand": "none",
        }
        return [
            "ssh",
            "-T",
            *self.settings.ssh_options,
            *(f"-o{key}={value}" for key, value in options.items()),
            *self._address,
        ]

    def _explain(self, status: int, errors: str) -> str:
        said = super()._explain(status, errors)
        if status != 255:
            return said
        if "Permission denied" in errors:
            return f"{said} Put your key there with ssh-copy-id, and load it with ssh-add"
        if "Host key verification failed" in errors:
            return "its host key is unknown or has changed: connect once with ssh, and check the key"
        return (
            f"the connection failed or was lost ({said.strip()}): check that the board is on, and that ssh reaches it"
        )


class Adb(Remote):
    """Needs Android 7, from which `adb shell` passes bytes and exit statuses through."""

    temporary_folder = "/data/local/tmp"

    def _client(self, is_keeper: bool) -> list[str]:
        serial = self.name.removeprefix("adb://")
        return ["adb", *(["-s", serial] if serial else []), "shell", "-T"]

    def _explain(self, status: int, errors: str) -> str:
        said = super()._explain(status, errors)
        return f"{said}: see `adb devices`" if "adb: " in errors or said.startswith("error: ") else said


def _for_any_shell(script: str) -> str:
    """A login's shell may be fish or csh."""
    return f"exec sh -c {shlex.quote(script)}"
