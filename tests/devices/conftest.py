"""A real OpenSSH server on loopback, whose logins land on this machine or in an ARM userland under QEMU."""

import getpass
import shlex
import socket
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support import HOME_TRAIN, TINY, need, need_module, need_pretrained, need_program, run, tool


class Board(NamedTuple):
    address: str
    options: list[str]
    home: Path  # also its temporary folder
    server: subprocess.Popen


@pytest.fixture
def board(tmp_path):
    """Starts one. `shell` is the command that runs a login's script, which is its last argument."""
    need(Path("/usr/sbin/sshd").exists(), "OpenSSH's server")
    Path("/run/sshd").mkdir(exist_ok=True)
    servers = []

    def start(arch=None, shell="sh -c"):
        (home := tmp_path / f"it's a $board {len(servers)}").mkdir()
        (keys := tmp_path / f"keys{len(servers)}").mkdir()
        for name in ("host", "user"):
            run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", keys / name)
        if arch:
            qemu = {"arm64": "qemu-aarch64", "armhf": "qemu-arm"}[arch]
            need_program(f"{qemu}-static")
            enter = [Path(__file__).with_name("enter.sh"), tool(arch), qemu, tmp_path]
            shell = shlex.join(["unshare", "-Urm", "sh", *map(str, enter)])
        login = f'export HOME={shlex.quote(str(home))}; export TMPDIR="$HOME"; echo Welcome\n'
        (keys / "login").write_text(f'{login}{shell} "$SSH_ORIGINAL_COMMAND"\n')
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        settings = {
            "ListenAddress": f"127.0.0.1:{port}",
            "HostKey": keys / "host",
            "AuthorizedKeysFile": keys / "user.pub",
            "StrictModes": "no",
            "PasswordAuthentication": "no",
            "PidFile": "none",
            "ForceCommand": f". {keys / 'login'}",
        }
        (keys / "sshd").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
        (keys / "known").write_text(f"[127.0.0.1]:{port} {(keys / 'host.pub').read_text()}")
        (keys / "config").write_text(
            f"IdentityFile {keys / 'user'}\nIdentitiesOnly yes\nUserKnownHostsFile {keys / 'known'}\n"
        )
        servers.append(subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", keys / "sshd"]))
        for _ in range(200):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.02)
        return Board(f"ssh://{getpass.getuser()}@127.0.0.1:{port}", ["-F", str(keys / "config")], home, servers[-1])

    yield start
    for server in servers:
        server.terminate()
        server.wait()


class OwnClassifier(NamedTuple):
    folder: Path
    onnx: Path


@pytest.fixture(scope="session")
def own_classifier(tmp_path_factory):
    """A fine-tuned BERT as transformers saves it, and as PyTorch exports it, with its weights in a second file."""
    need_module("torch")
    need_pretrained(TINY, "config.json")
    import torch

    from bitintent.benchmarks.peers.transformer_peer import fine_tune
    from bitintent.loading.pytorch import load_model

    folder = tmp_path_factory.mktemp("classifier")
    fine_tune(HOME_TRAIN, folder, TINY)
    network, tokenizer = load_model(folder, "AutoModelForSequenceClassification", attn_implementation="eager")
    example = dict(tokenizer(["turn it on"], return_tensors="pt"))
    (folder / "onnx").mkdir()
    shapes = {name: {1: "tokens"} for name in example}
    torch.onnx.export(network, (), folder / "onnx/model.onnx", kwargs=example, dynamic_shapes=shapes)
    return OwnClassifier(folder, folder / "onnx/model.onnx")
