import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import bitintent
from bitintent import BitintentError
from bitintent.benchmarks import compare
from bitintent.devices import bench
from bitintent.devices.transports.finding import find_device
from bitintent.export import export_model
from tests.support import HOME_TEST, HOME_TRAIN, cli, need_module, run, tool

pytestmark = pytest.mark.slow


def on(board, *artifacts, **settings):
    return bench(artifacts, HOME_TEST, devices=[board.address], ssh_options=board.options, **settings)


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def test_a_bit_model_needs_nothing_on_the_board_and_leaves_nothing(board, home, tmp_path):
    home.save(path := tmp_path / "it's; $(a) model.bit")
    (result,) = on(pi := board(), path, cores=[0])
    assert (result.error, result.emulated, result.agreement) == (None, False, 1)
    assert result.macro_f1 == bitintent.evaluate(home, HOME_TEST).macro_f1
    assert 0 < result.latency_us.p50 <= result.latency_us.p99 and result.latency_us.cold > 0
    assert list(result.per_second) == ["1"] and 0 < result.above_runtime_bytes < result.peak_rss_bytes < 5e6
    assert result.facts["word_bits"] == "64" and result.runtime.startswith("native")
    assert not list(pi.home.iterdir())


def test_every_kind_gets_its_f1_from_emulated_aarch64(
    board, net, home_bit, home_tflite, encoder_onnx, own_classifier, tmp_path
):
    net("binary-lenet").save(tmp_path / "lenet.bit")
    lenet = export_model(net("binary-lenet"), tmp_path / "lenet.tflite", to="tflite").path
    pi = board("arm64")
    in_onnxruntime = [encoder_onnx, own_classifier.onnx, own_classifier.folder]
    files = [home_bit, tmp_path / "lenet.bit", home_tflite, lenet, *in_onnxruntime]
    assert "--install-runtime" in on(pi, home_tflite, python="python3.11")[0].error
    for path, result in zip(files, on(pi, *files, python="python3.11", install_runtime=True), strict=True):
        assert (result.error, result.emulated, result.latency_us.p50, result.peak_rss_bytes) == (None, True, None, None)
        assert result.macro_f1 == pytest.approx(
            bitintent.evaluate(path, HOME_TEST).macro_f1, abs=0.005 if path in in_onnxruntime else 0
        )
    assert [path.name for path in pi.home.iterdir()] == [".bitintent-runtime"]


def test_a_32_bit_userland_gets_32_bit_code(board, home_bit, home_tflite, encoder_onnx):
    bit, tflite, onnx = on(
        board("armhf"), home_bit, home_tflite, encoder_onnx, python="python3.11", install_runtime=True
    )
    assert (bit.error, tflite.error) == (None, None)
    assert (bit.facts["word_bits"], bit.agreement, tflite.agreement) == ("32", 1, 1)
    assert "no wheel for 32-bit" in onnx.error


def test_qemu_gives_parity_and_instructions_but_no_time(home_bit, home_tflite, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tool("arm64/site")))
    bit, tflite = bench([home_bit, home_tflite], HOME_TEST, devices=["qemu:cortex-a53"], root=str(tool("arm64")))
    assert (bit.emulated, bit.agreement, tflite.agreement, bit.latency_us.p50) == (True, 1, 1, None)
    assert 1000 < bit.instructions < 10_000


def test_a_pi_zero_gets_code_for_its_cpu(home_bit):
    (result,) = bench([home_bit], HOME_TEST, devices=["qemu:arm1176"])
    assert (result.error, result.agreement, result.facts["userland"]) == (None, 1, "armv6")


def test_a_failed_device_leaves_the_others_results(board, home_bit, tmp_path):
    pi = board()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        entries = {
            "off": (f"ssh://127.0.0.1:{closed.getsockname()[1]}", pi.options),
            "stranger": (pi.address, [*pi.options, "-oPubkeyAuthentication=no"]),
            "unknown": (pi.address, [*pi.options, f"-oUserKnownHostsFile={os.devnull}"]),
            "kitchen": (pi.address, pi.options),
        }
        lines = [
            f"[{name}]\naddress = {address!r}\nssh_options = {options!r}\n"
            for name, (address, options) in entries.items()
        ]
        (tmp_path / "devices.toml").write_text("".join(lines))
        devices = [f"--device={name}" for name in entries]
        done = cli("bench", home_bit, *devices, "--devices-file", tmp_path / "devices.toml", "--json", check=False)
    off, stranger, unknown, kitchen = json.loads(done.stdout)
    assert "board is on" in off["error"] and "ssh-copy-id" in stranger["error"] and "host key" in unknown["error"]
    assert (kitchen["error"], kitchen["device"], done.returncode, len(done.stderr.splitlines())) == (
        None,
        "kitchen",
        1,
        3,
    )


def test_a_full_disk_is_named(board, home_bit):
    pi = board(shell="ulimit -f 100; sh -c")
    assert "free some room" in on(pi, home_bit)[0].error
    assert not list(pi.home.iterdir())


@pytest.mark.parametrize("fault", ["drop", "hang", "slow"])
def test_a_lost_connection_or_a_stuck_job_leaves_no_process(board, fault):
    pi = board()

    def work():
        with find_device(
            pi.address, None, {"ssh_options": pi.options, "timeout": 2 if fault == "slow" else 60}
        ) as device:
            device.run(["sh", "-c", "echo $$ >pid; exec sleep 120"])

    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(work)
        assert eventually(lambda: any(path.stat().st_size for path in pi.home.glob("*/pid")))
        sleeper = Path("/proc", next(pi.home.glob("*/pid")).read_text().strip(), "cmdline")
        session = Path(f"/proc/{pi.server.pid}/task/{pi.server.pid}/children").read_text().split()
        if fault != "slow":
            run("kill", {"drop": "-KILL", "hang": "-STOP"}[fault], *session)
        with pytest.raises(BitintentError, match="--timeout" if fault == "slow" else "was lost"):
            job.result(40)
    if fault == "hang":
        run("kill", "-CONT", *session)
    assert eventually(lambda: not (sleeper.exists() and sleeper.read_bytes()) and not list(pi.home.iterdir()))


def test_sigterm_leaves_nothing_on_the_board(board, home_bit, tmp_path):
    pi = board()
    (tmp_path / "devices.toml").write_text(f"[pi]\naddress = {pi.address!r}\nssh_options = {pi.options!r}\n")
    command = [sys.executable, "-m", "bitintent", "bench", home_bit, "--device=pi", "--devices-file", "devices.toml"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while process.poll() is None and not list(pi.home.glob("*/timer")):
            time.sleep(0.01)
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert eventually(lambda: not list(pi.home.iterdir()))


def test_compare_measures_on_a_board_what_can_run_there(board):
    need_module("sklearn")
    pi = board()
    settings = {"devices": [pi.address], "ssh_options": pi.options}
    names = ["hd", "tfidf-svm", "transformer-gpu"]
    hd, tfidf, on_gpu = compare(HOME_TRAIN, HOME_TEST, only=names, python=sys.executable, **settings)
    assert (hd.device, hd.agreement) == (pi.address, 1) and hd.runtime.startswith("native")
    assert tfidf.error is None and tfidf.accuracy > 0.8 and tfidf.latency_us.p50 > 0
    assert (on_gpu.error, on_gpu.accuracy) == (None, None) and "GPU" in on_gpu.skipped
    (without,) = compare(HOME_TRAIN, HOME_TEST, only=["tfidf-svm"], python="no-python", **settings)
    assert without.error is None and "--python" in without.skipped
