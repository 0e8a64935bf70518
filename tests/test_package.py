import json
import os
import shlex
import shutil
import sys
import zipfile

import pytest

from tests.support import HOME_TEST, HOME_TRAIN, ROOT, cli, need_program, python, run, tool

FOLDERS = {"toolkit": "bitintent", **{name: f"bitintent/{name}" for name in ("export", "devices", "benchmarks")}}
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of what is here now, committed or not."""
    folder = tmp_path_factory.mktemp("source")
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.py", "setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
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
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", wheel)
    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    assert python("import bitintent; print(bitintent.__file__)", **there).stdout.startswith(str(tmp_path))
    cli("train", HOME_TRAIN, "--teacher", "none", "-o", "home.bit", **there)
    cli("export", "home.bit", "--to", "tflite", "-o", "home.tflite", **there)
    (result,) = json.loads(cli("bench", "home.tflite", "--data", HOME_TEST, "--json", **there).stdout)
    assert (tmp_path / "home.bit").read_bytes() == home.to_bytes()
    assert result["macro_f1"] > 0.9


def test_the_plain_install_teaches_and_exports_with_numpy_2(plain, tmp_path):
    command = plain / "bin/bitintent"
    assert run(plain / "bin/python", "-c", "import numpy; print(numpy.__version__)").stdout.startswith("2.")
    run(command, "teach", HOME_TRAIN, "-o", "home.bit", cwd=tmp_path)
    run(command, "export", "home.bit", "--to", "tflite", "-o", "home.tflite", cwd=tmp_path)
    assert run(command, "predict", "home.tflite", "lock the door", cwd=tmp_path).stdout.startswith("lock_door\t")


def test_the_plain_install_says_which_python_trains_and_how_to_add_an_extra(plain, home_bit, tmp_path):
    command = plain / "bin/bitintent"
    assert "Python 3.11 and 3.12" in run(command, "train", HOME_TRAIN, "-o", tmp_path / "new.bit", check=False).stderr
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
