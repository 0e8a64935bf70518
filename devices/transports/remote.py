"""Boards that `ssh` or `adb` reaches."""

import shlex
import subprocess
import sys
from abc import abstractmethod
from contextlib import ExitStack, suppress
from tempfile import TemporaryDirectory
from threading import Timer
from typing import Any, Self
from urllib.parse import urlsplit

from bitintent.core.errors import BitintentError
from bitintent.devices.transports.device import Device, Settings

_CONNECT_SECONDS = 10
_SSH_FAILED = 255  # its own exit status, as against the remote command's
_MARK = "bitintent-folder="  # what follows it is ours, and what precedes it is a login's greeting
# The keeper is a session that lasts as long as the device is open. It makes the folder, and waits for its input to
# end. However it ends, it kills the running job, whose process number is in the file .job, and removes the folder.
_KEEPER = (
    'folder=$(mktemp -d "${TMPDIR:-%s}/bitintent.XXXXXX") || exit 3; '
    'end() { read -r job <"$folder/.job" && kill -s KILL "$job"; rm -rf "$folder"; exit; }; '
    'trap "end 2>/dev/null" HUP INT TERM PIPE; '
    f'echo; echo "{_MARK}$folder"; read -r _; end 2>/dev/null'
)


class Remote(Device):
    temporary_folder = "/tmp"

    @abstractmethod
    def _client(self, is_keeper: bool) -> list[str]:
        """The command here that runs its next argument in the device's shell."""

    @abstractmethod
    def _prepare(self, cleanup: ExitStack) -> None:
        """Do what the client needs before its first connection."""

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            self._prepare(cleanup)
            keeper = self._start([*self._client(True), _for_any_shell(_KEEPER % self.temporary_folder)])
            cleanup.callback(self._dismiss, keeper)
            self._folder = self._await_folder(keeper)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def shell(self, script: str, given: bytes = b"") -> bytes:
        # A job in the background has no input unless it is handed one, here as descriptor 3.
        job = f"cd {shlex.quote(self._folder)} || exit; printf {_MARK}; exec 3<&0; "
        job += f"({script}) <&3 & echo $! >.job; wait $!; status=$?; : >.job; exit $status"
        return self._call([*self._client(False), _for_any_shell(job)], given).partition(_MARK.encode())[2]

    def _await_folder(self, keeper: Any) -> str:
        timer = Timer(3 * _CONNECT_SECONDS, self.stop)
        timer.start()
        try:
            for line in keeper.stdout:
                if line.startswith(_MARK.encode()):
                    return line.decode(errors="replace").removeprefix(_MARK).rstrip("\r\n")
        finally:
            timer.cancel()
        if self.is_stopped:
            raise BitintentError("it took the connection, but does not answer: check that its shell starts")
        errors = keeper.stderr.read().decode(errors="replace")
        raise BitintentError(self._explain(keeper.wait(), errors))

    def _dismiss(self, keeper: Any) -> None:
        try:
            with suppress(subprocess.TimeoutExpired):
                keeper.communicate(timeout=_CONNECT_SECONDS)
        finally:
            self._kill_all()
            keeper.wait()
            self._running.discard(keeper)


class Ssh(Remote):
    """The user's own OpenSSH connects, so their config, keys and host checks apply."""

    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name, settings)
        try:
            parts = urlsplit(name)
            host = parts.netloc.rpartition("@")[2].removesuffix(f":{parts.port}").strip("[]")
        except ValueError as error:
            raise BitintentError(f"{name} is not an address like ssh://pi@kitchen:22") from error
        if not host or parts.password or parts.path.strip("/"):
            raise BitintentError("an SSH device is ssh://USER@HOST:PORT, with no password or path")
        self._address = ["--", host]
        if parts.username:
            self._address[:0] = ["-l", parts.username]
        if parts.port:
            self._address[:0] = ["-p", str(parts.port)]
        self._socket: str | None = None  # through which commands share the keeper's connection

    def _prepare(self, cleanup: ExitStack) -> None:
        if sys.platform != "win32":  # OpenSSH for Windows cannot share a connection
            folder = TemporaryDirectory(prefix="bitintent-", dir="/tmp")  # a socket's path must be short
            self._socket = f"{cleanup.enter_context(folder)}/ssh"

    def _client(self, is_keeper: bool) -> list[str]:
        options = {
            "BatchMode": "yes",
            "ConnectTimeout": _CONNECT_SECONDS,
            "ServerAliveInterval": 3,
            "ServerAliveCountMax": 3,
            "ClearAllForwardings": "yes",
            "RemoteCommand": "none",
        }
        if self._socket:
            options["ControlMaster"] = "yes" if is_keeper else "no"
            options["ControlPath"] = self._socket
            options["ControlPersist"] = "no"
        flags = [f"-o{key}={value}" for key, value in options.items()]
        return ["ssh", "-T", *self.settings.ssh_options, *flags, *self._address]

    def _explain(self, status: int, errors: str) -> str:
        said = super()._explain(status, errors)
        if status != _SSH_FAILED:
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
    how_to_get_python = "Android has none, so measure a .bit model, or a .tflite with --benchmark-tool"

    def _prepare(self, cleanup: ExitStack) -> None:
        """A server that has just started calls every device offline, until it has shaken hands with it."""
        waiting = self._start([*self._adb(), "wait-for-device"])
        try:
            with suppress(subprocess.TimeoutExpired):  # the keeper's own failure then names the cause
                waiting.communicate(timeout=_CONNECT_SECONDS)
        finally:
            waiting.kill()  # the client alone: a server that it started stays, as after any adb command
            waiting.wait()
            self._running.discard(waiting)

    def _adb(self) -> list[str]:
        serial = self.name.removeprefix("adb://")
        return ["adb", "-s", serial] if serial else ["adb"]

    def _client(self, is_keeper: bool) -> list[str]:
        return [*self._adb(), "shell", "-T"]

    def _explain(self, status: int, errors: str) -> str:
        for line in errors.splitlines():
            if line.startswith(("adb: ", "error: ")):
                return f"{line.strip()}: see `adb devices`"
        return super()._explain(status, errors)


def _for_any_shell(script: str) -> str:
    """A login's shell may be fish or csh."""
    return f"exec sh -c {shlex.quote(script)}"
