"""Runs a command beside a real adb daemon, whose shell has Android's mksh and toybox. It appears as emulator-5554.

The daemon gives a root shell to anyone who reaches it, on every interface and over vsock, which no network namespace
separates. So it runs in a chroot, in network, mount and process namespaces of its own that end with the command, and
under a filter that makes `socket(AF_VSOCK)` fail. Each of those is checked first, and the daemon is not started if one
is missing. The command, and with it the adb client and its server, runs in the same namespaces.
"""

import ctypes
import errno
import os
import platform
import signal
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

UNSHARE = ("unshare", "-n", "-m", "-p", "-f", "--mount-proc", "--kill-child")
SERIAL = "emulator-5554"
_PORT = 5555
_PR_GET_PDEATHSIG = 2
_PR_SET_SECCOMP = 22
_FILTERED = errno.EKEYREJECTED  # which `socket` gives for no other reason
_SYSTEM_CALLS = {"x86_64": (0xC000003E, 41), "aarch64": (0xC00000B7, 198)}  # the audit architecture, and `socket`
_libc = ctypes.CDLL(None, use_errno=True)


def confined(root, storage, *command, unshare=UNSHARE):
    """The command line that runs `command` beside a daemon in `root`, with the folder `storage` as its /data."""
    return [*unshare, sys.executable, "-P", __file__, *_namespaces(), root, storage, *command]


def missing_namespaces(outside):
    """`outside` is the network and mount namespaces of the process that ran `unshare`."""
    network, mount = _namespaces()
    death_signal = ctypes.c_int()
    _libc.prctl(_PR_GET_PDEATHSIG, ctypes.byref(death_signal))
    checks = {
        "a network namespace": network != outside[0] and [name for _, name in socket.if_nameindex()] == ["lo"],
        "a mount namespace": mount != outside[1],
        "a process namespace": os.getpid() == 1,
        "its own /proc": str(Path("/proc/self").readlink()) == "1",
        "--kill-child": death_signal.value == signal.SIGKILL,
    }
    return [name for name, holds in checks.items() if not holds]


def missing_in_daemon(root_status):
    """Asked in the very process that is about to become the daemon."""
    no_such_type = 15  # so that no socket is made even where the filter is absent
    is_filtered = _libc.socket(socket.AF_VSOCK, no_such_type, 0) == -1 and ctypes.get_errno() == _FILTERED
    checks = {"a chroot": os.path.samestat(Path("/").stat(), root_status), "the vsock filter": is_filtered}
    return [name for name, holds in checks.items() if not holds]


def forbid_vsock():
    """A seccomp filter, which every child inherits and none can lift."""
    architecture, socket_call = _SYSTEM_CALLS[platform.machine()]
    load, if_equal, give = 0x20, 0x15, 0x06
    program = [  # an operation, the instructions to skip if true and if false, and a value
        (load, 0, 0, 4),  # the architecture: another one's calls have other numbers, and are all refused
        (if_equal, 0, 4, architecture),
        (load, 0, 0, 0),  # the call's number
        (if_equal, 0, 3, socket_call),
        (load, 0, 0, 16),  # its first argument
        (if_equal, 0, 1, socket.AF_VSOCK),
        (give, 0, 0, 0x50000 | _FILTERED),  # SECCOMP_RET_ERRNO
        (give, 0, 0, 0x7FFF0000),  # SECCOMP_RET_ALLOW
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    filter_mode = ctypes.c_ulong(2)
    if _libc.prctl(_PR_SET_SECCOMP, filter_mode, struct.pack("HP", len(program), ctypes.addressof(code))):
        raise OSError(ctypes.get_errno(), "cannot install the seccomp filter")


def _namespaces():
    return [str(Path("/proc/self/ns", kind).readlink()) for kind in ("net", "mnt")]


def _refuse_without(missing):
    if missing:
        print(f"adbd is not started without {', '.join(missing)}", file=sys.stderr, flush=True)
        os._exit(1)


def _furnish(root, storage):
    """Makes `root` look like a phone. The mounts exist only in this namespace."""
    (storage / "local/tmp").mkdir(parents=True, exist_ok=True)
    for arguments in (
        ("-t", "proc", "proc", root / "proc"),
        ("-t", "tmpfs", "tmpfs", root / "tmp"),
        ("--bind", storage, root / "data"),
        ("--bind", root / "usr/bin/mksh", root / "usr/bin/dash"),
    ):
        subprocess.run(["mount", *arguments], check=True)
    (programs := root / "tmp/bin").mkdir()
    for name in subprocess.check_output(["chroot", root, "toybox"], text=True).split():
        (programs / name).symlink_to("/usr/bin/toybox")
    for name in ("sh", "dd"):  # Debian builds toybox without the dd that Android has
        (programs / name).symlink_to(f"/usr/bin/{name}")
    subprocess.run(["chroot", root, "ip", "link", "set", "lo", "up"], check=True)


def _start_daemon(root):
    root_status = root.stat()
    if (daemon := os.fork()) == 0:
        try:
            os.chroot(root)
            os.chdir("/")
            _refuse_without(missing_in_daemon(root_status))
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            os.execve("/usr/sbin/adbd", ["adbd"], {"PATH": "/tmp/bin", "TMPDIR": "/data/local/tmp"})
        finally:
            os._exit(1)
    while os.waitpid(daemon, os.WNOHANG) == (0, 0):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", _PORT)) == 0:
                return
        time.sleep(0.05)
    sys.exit("adbd ended before it listened")


def main(network, mount, root, storage, *command):
    root = Path(root).resolve()
    _refuse_without(missing_namespaces([network, mount]) + (["a chroot"] if root == Path("/") else []))
    forbid_vsock()
    _furnish(root, Path(storage))
    _start_daemon(root)
    (client := root / "tmp/client").mkdir()
    (client / "adb").write_text('#!/bin/sh\nexec chroot "$ADB_ROOT" env -i HOME=/tmp /usr/bin/adb "$@"\n')
    (client / "adb").chmod(0o755)
    environment = os.environ | {"PATH": f"{client}:{os.environ['PATH']}", "ADB_ROOT": str(root)}
    sys.exit(subprocess.run(command, env=environment, check=False).returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])
