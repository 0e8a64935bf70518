"""An export writes all of its files or none."""

import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bitintent import BitintentError
from bitintent.export import export_model
from bitintent.export.writing import write_all
from tests.support import need_module, python


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_file_that_does_not_fit_leaves_the_others_as_they_were(tmp_path):
    (tmp_path / "old.so").write_text("earlier")
    before = contents(tmp_path)
    code = """
from pathlib import Path
from bitintent.export.writing import write_all
write_all({Path("old.so"): b"new", Path("a/b/new.h"): b"new", Path("large.py"): bytes(10**6)})
"""

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    done = python(code, cwd=tmp_path, preexec_fn=limit_files, check=False)
    assert "cannot write large.py: File too large" in done.stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize("renames", range(5))
def test_an_interruption_between_any_two_renames_is_undone(tmp_path, monkeypatch, renames):
    files = {tmp_path / name: b"new" for name in ("first", "folder/second", "third")}
    for name in ("first", "third"):
        (tmp_path / name).write_text("earlier")
    before = contents(tmp_path)
    calls = []
    replace = Path.replace

    def interrupted(path, target):
        replace(path, target)
        calls.append(path)
        if len(calls) == renames + 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_all(files)
    assert contents(tmp_path) == before
    write_all(files)
    assert contents(tmp_path) == files | {tmp_path / "folder": False}


@pytest.mark.slow
def test_sigterm_during_a_native_export_leaves_no_file(home_bit, tmp_path, monkeypatch):
    need_module("ziglang")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    arguments = ("export", home_bit, "--to", "native", "--target", "android", "-o", tmp_path / "module")
    with subprocess.Popen([sys.executable, "-m", "bitintent", *arguments]) as export:
        while export.poll() is None and not list(tmp_path.glob("*/glue.c")):
            time.sleep(0.001)
        export.send_signal(signal.SIGTERM)
    assert export.returncode != 0
    assert contents(tmp_path) == {}


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("out", {}, "needs a --target"),
        ("a.so", {"target": "cortex-m4"}, r"a folder or a \.a file"),
        ("a.so", {"target": "android"}, "name a folder"),
        ("out", {"target": "wasm", "name": "a*/b"}, "must be a letter"),
        ("out", {"target": "wasm", "wrapper": ["javascript", "kotlin"]}, "goes with the .so of an Android"),
        ("out", {"target": "riscv32", "wrapper": "swift"}, "goes with an iOS"),
        ("out", {"target": "ios", "wrapper": "kotlin"}, "comes with its swift wrapper"),
        ("home.so", {"target": "linux-armv6", "wrapper": "kotlin"}, "name it libhome.so"),
        ("home.so", {"target": "linux-armv6", "wrapper": "python"}, "name it libhome.so"),
        ("out", {"target": "android", "package": "com.example\nval x"}, "must be names joined by dots"),
        ("out", {"target": "android", "package": "in.example"}, "keyword 'in'"),
        ("out", {"target": "ios", "package": "com.example"}, "is for --wrapper kotlin"),
        ("out", {"to": "tflite", "wrapper": "python"}, "goes with --to native"),
        ("out", {"to": "onnx"}, "export of encoder models. For hd, use --to tflite or"),
    ],
)
def test_a_wrong_request_writes_nothing(home, tmp_path, output, options, message):
    need_module("ziglang")
    with pytest.raises(BitintentError, match=message):
        export_model(home, tmp_path / output, **{"to": "native"} | options)
    assert not list(tmp_path.iterdir())
