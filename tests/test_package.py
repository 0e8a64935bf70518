import shutil
import sys
import zipfile

import pytest

from tests.support import ROOT, run

FOLDERS = {"toolkit": "bitintent", **{name: f"bitintent/{name}" for name in ("export", "devices", "benchmarks")}}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for name in FOLDERS:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    run(sys.executable, "-m", "build", "--wheel", source)
    return next(source.glob("dist/*.whl"))


@pytest.mark.slow
def test_the_wheel_holds_every_file_under_one_name(wheel):
    expected = {
        f"{package}/{path.relative_to(ROOT / name)}"
        for name, package in FOLDERS.items()
        for path in (ROOT / name).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name} == expected


@pytest.mark.slow
def test_the_plain_install_predicts_and_names_the_extra_for_training(wheel, home_bit, home_tflite, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", "--no-compile", wheel)
    command = tmp_path / "venv/bin/bitintent"
    for model in (home_bit, home_tflite):
        assert run(command, "predict", model, "fan on", cwd=tmp_path).stdout.startswith("fan_on\t")
    done = run(command, "train", ROOT / "examples/smart_home/train.csv", "-o", tmp_path / "new.bit", check=False)
    assert 'pip install ".[train]"' in done.stderr
