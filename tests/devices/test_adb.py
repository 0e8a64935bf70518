"""The real adb client, server and daemon. See android.py for how the daemon is confined."""

import json
import os
import sys

import pytest

import bitintent
from tests.devices import android
from tests.support import HOME_TEST, ROOT, need, need_module, python, run, tool

pytestmark = pytest.mark.slow
TOOL = '#!/bin/sh\necho "Inference timings in us: Init: 9, Inference (avg): 41.5" >&2\n'


@pytest.fixture(autouse=True)
def as_root():
    need(sys.platform == "linux" and os.geteuid() == 0, "root on Linux, for namespaces")


@pytest.mark.parametrize(
    ("dropped", "missing"),
    [
        (["-n"], "a network namespace"),
        (["-p"], "a process namespace"),
        (["-m", "--mount-proc"], "a mount namespace"),
        (["--mount-proc"], "its own /proc"),
        (["--kill-child"], "--kill-child"),
    ],
)
def test_the_harness_refuses_to_start_unconfined(tmp_path, dropped, missing):
    unshare = [word for word in android.UNSHARE if word not in dropped]
    done = run(*android.confined(tmp_path, tmp_path, "true", unshare=unshare), check=False)  # that root has no daemon
    assert done.returncode == 1 and "is not started without" in done.stderr and missing in done.stderr
    assert not list(tmp_path.iterdir())


def test_the_harness_tells_whether_the_filter_and_the_chroot_are_there(tmp_path):
    code = (
        "import os, sys; from tests.devices.android import *; root = os.stat(sys.argv[1])\n"
        "print(missing_in_daemon(root)); forbid_vsock()\n"
        "print(missing_in_daemon(root)); os.chroot(sys.argv[1])\n"
        "print(missing_in_daemon(root))"
    )
    printed = python(code, tmp_path, cwd=ROOT).stdout.splitlines()
    assert printed == ["['a chroot', 'the vsock filter']", "['a chroot']", "[]"]


def test_a_phone_is_measured_with_no_server_running(home, home_bit, home_tflite, tmp_path):
    need_module("ziglang")
    (tmp_path / "tool").write_text(TOOL)
    (tmp_path / "devices.toml").write_text(
        f"[plain]\naddress = 'adb://{android.SERIAL}'\n"
        f"[timed]\naddress = 'adb://'\nbenchmark_tool = '{tmp_path / 'tool'}'\n"
        "[absent]\naddress = 'adb://other'\n"
    )
    bench = [sys.executable, "-m", "bitintent", "bench", home_bit, home_tflite, "--data", HOME_TEST, "--json"]
    bench += ["--devices-file", tmp_path / "devices.toml", "--device=plain", "--device=timed", "--device=absent"]
    done = run(*android.confined(tool("android"), tmp_path / "phone", *bench), check=False, timeout=300)
    bit, tflite, _, timed, absent, _ = json.loads(done.stdout or pytest.fail(done.stderr))
    assert (bit["error"], bit["agreement"], bit["emulated"]) == (None, 1, False)
    assert bit["macro_f1"] == bitintent.evaluate(home, HOME_TEST).macro_f1 and bit["latency_us"]["p50"] > 0
    assert "--benchmark-tool" in tflite["error"]
    assert (timed["error"], timed["latency_us"]["mean"], timed["macro_f1"]) == (None, 41.5, None)
    assert "'other' not found" in absent["error"] and "adb devices" in absent["error"]
    assert not list((tmp_path / "phone/local/tmp").iterdir())
