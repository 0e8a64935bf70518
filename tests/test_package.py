"""Installing: the wheel, the plain install from a git URL, and the quick start."""

import json
import os
import shlex
import shutil
import sys
import zipfile

import pytest

import bitintent
from bitintent.benchmarks.datasets import as_csv
from bitintent.data.examples import read_examples
from bitintent.export.parity import odd_texts
from bitintent.training.options import TEACHER
from tests.support import (
    HOME_TEST,
    HOME_TRAIN,
    ROOT,
    arm_python,
    cli,
    hex_lines,
    intents_of,
    need_program,
    python,
    run,
    texts_of,
    tool,
)

FOLDERS = {"toolkit": "bitintent", **{name: f"bitintent/{name}" for name in ("export", "devices", "benchmarks")}}
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of what is here now, committed or not."""
    folder = tmp_path_factory.mktemp("source")
    for name in (*FOLDERS, "examples"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.py", "setup.cfg", "pyproject.toml", "README.md", "LICENSE", "quickstart.sh", "quickstart.py"):
        shutil.copy(ROOT / name, folder)
    git = (need_program("git"), "-C", folder, "-c", "user.name=bitintent", "-c", "user.email=")
    for command in (["init"], ["add", "."], ["commit", "-m", "Copy the source"]):
        run(*git, *command)
    return folder


@pytest.fixture(scope="module")
def wheel(source):
    run(sys.executable, "-m", "build", "--wheel", source)
    return next(source.glob("dist/*.whl"))


@pytest.fixture(scope="module")
def plain(source, tmp_path_factory):
    """An environment of Python 3.13 with the plain install, from a git URL."""
    venv = tmp_path_factory.mktemp("plain")
    run(tool("python3.13/bin/python"), "-m", "venv", venv)
    run(venv / "bin/pip", "install", "--no-compile", f"git+{source.as_uri()}")
    return venv


def offline(*command, **options):
    """Run a command in a network namespace of its own, which reaches nothing."""
    return run(need_program("unshare"), "--net", "--map-root-user", *command, **options)


def test_the_wheel_holds_every_file_under_one_name(wheel):
    expected = {
        f"{package}/{path.relative_to(ROOT / name)}"
        for name, package in FOLDERS.items()
        for path in (ROOT / name).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name} == expected


def test_the_wheel_does_the_main_job_outside_the_checkout(wheel, home, tmp_path):
    """It borrows this environment's other packages."""
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path, wheel)
    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path)}}
    assert python("import bitintent; print(bitintent.__file__)", **there).stdout.startswith(str(tmp_path))
    cli("train", HOME_TRAIN, "-o", "home.bit", **there)
    cli("export", "home.bit", "--to", "tflite", "-o", "home.tflite", **there)
    (result,) = json.loads(cli("bench", "home.tflite", "--data", HOME_TEST, "--json", **there).stdout)
    assert (tmp_path / "home.bit").read_bytes() == home.to_bytes()
    assert result["macro_f1"] > 0.9


def test_the_plain_install_trains_offline_with_numpy_2(plain, tmp_path):
    command = plain / "bin/bitintent"
    versions = run(plain / "bin/pip", "freeze").stdout
    assert "numpy==2." in versions and "tensorflow" not in versions and "onnxruntime" not in versions
    offline(command, "train", HOME_TRAIN, "-o", "home.bit", cwd=tmp_path)
    offline(command, "export", "home.bit", "--to", "tflite", "-o", "home.tflite", cwd=tmp_path)
    result = json.loads(offline(command, "evaluate", "home.tflite", HOME_TEST, "--json", cwd=tmp_path).stdout)
    assert result["accuracy"] > 0.9


TRAIN_UNDER_QEMU = """
import json, platform, sys, bitintent
sys.executable = sys.argv[1]  # the package starts it to compile, and that must go through QEMU too
model = bitintent.train(sys.argv[2])
model.save("home.bit")
answers = model.predict_many(map(bytes.fromhex, sys.stdin))
print(json.dumps([platform.machine(), [answer.intent for answer in answers]]))
"""


def test_the_plain_install_trains_offline_on_aarch64(source, tmp_path):
    platforms = [f"--platform=manylinux{libc}_aarch64" for libc in ("_2_28", "_2_27", "_2_26", "2014")]
    there = ("--target", tmp_path / "site", "--only-binary=:all:", "--python-version=3.11", *platforms)
    run(sys.executable, "-m", "pip", "install", *there, f"git+{source.as_uri()}")
    qemu = [f"PYTHONPATH={tmp_path}/site" if "PYTHONPATH=" in str(part) else str(part) for part in arm_python("arm64")]
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(qemu)} "$@"\n')
    launcher.chmod(0o755)

    environment = {"BITINTENT_CACHE": str(tmp_path / "cache"), "PATH": os.environ["PATH"]}
    texts = texts_of(HOME_TEST) + odd_texts(["fan on"], 256, 200)
    # Without the slots, whose kernels would take QEMU minutes to compile.
    (tmp_path / "train.csv").write_bytes(as_csv(read_examples(HOME_TRAIN)))
    command = (launcher, "-c", TRAIN_UNDER_QEMU, launcher, tmp_path / "train.csv")
    done = offline(*command, stdin=hex_lines(texts), cwd=tmp_path, env=environment)
    model = bitintent.load(tmp_path / "home.bit")
    assert json.loads(done.stdout) == ["aarch64", intents_of(model, texts)]
    assert bitintent.evaluate(model, HOME_TEST).accuracy > 0.9


def test_the_quick_start_says_why_it_skips_larq(source, tmp_path):
    run(need_program("git"), "clone", source, tmp_path)
    environment = os.environ | {"PYTHON": str(tool("python3.13/bin/python"))}
    lines = run(tmp_path / "quickstart.sh", env=environment).stdout.splitlines()
    (skipped,) = (line for line in lines if line.startswith("Skipped"))
    assert "Python 3.11 and 3.12" in skipped
    assert [
        line.split()[2] for line in lines if line.startswith("$")
    ] == "train predict parse evaluate export bench".split()


def test_the_plain_install_says_which_python_has_larq_and_how_to_add_an_extra(plain, home_bit, tmp_path):
    command = plain / "bin/bitintent"
    train = (command, "train", HOME_TRAIN, "-o", tmp_path / "new.bit")
    *_, line = run(*train, "--model", "binary-mlp", check=False).stderr.splitlines()  # after any progress bar
    assert "Python 3.11 and 3.12" in line
    *_, line = run(*train, "--teacher", TEACHER, check=False).stderr.splitlines()  # after any progress bar
    assert "the 'onnx' extra" in line
    export = (command, "export", home_bit, "--to", "native", "--target", "wasm", "-o", tmp_path)
    pip, *arguments = shlex.split(run(*export, check=False).stderr.partition("Run: ")[2])
    run(plain / "bin" / pip, *arguments)
    assert "home.wasm" in run(*export).stdout


def test_predicting_needs_no_writable_package_folder_or_home(plain, home_bit, tmp_path):
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    bound_by_modes = [need_program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    run("chmod", "-R", "a-w", plain, tmp_path)
    try:
        done = run(*bound_by_modes, plain / "bin/bitintent", "predict", home_bit, "fan on", env=environment)
    finally:
        run("chmod", "-R", "u+w", plain, tmp_path)
    assert (done.stdout.split()[0], done.stderr, list(tmp_path.iterdir())) == ("fan_on", "", [])
