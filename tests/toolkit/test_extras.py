"""What works, and what is said, where an optional part is missing."""

import configparser
import platform
import sys

import pytest
from packaging.requirements import Requirement

from bitintent.core import extras
from tests.support import ROOT, python

RELEASED = ROOT / "tests/released"
WITHOUT_LITERT = "import sys; sys.modules['ai_edge_litert'] = None; from bitintent.cli.root import main; main()"


def installed(section, option, system, machine, version):
    """The packages of a list in setup.cfg that pip would take on such a machine."""
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    there = {"sys_platform": system, "platform_machine": machine, "python_version": version}
    requirements = map(Requirement, setup[section][option].strip().splitlines())
    return {each.name for each in requirements if not each.marker or each.marker.evaluate(there)}


@pytest.mark.parametrize(
    ("system", "machine", "version", "litert", "larq", "lce"),
    [
        ("linux", "x86_64", "3.11", True, True, True),
        ("linux", "aarch64", "3.12", True, True, False),
        ("linux", "aarch64", "3.13", True, False, False),
        ("linux", "x86_64", "3.15", False, False, False),
        ("linux", "riscv64", "3.13", False, False, False),
        ("darwin", "arm64", "3.12", True, True, True),
        ("darwin", "x86_64", "3.13", False, False, False),
        ("win32", "AMD64", "3.12", True, True, True),
        ("win32", "ARM64", "3.12", True, False, False),
    ],
)
def test_only_what_has_a_wheel_is_asked_for(system, machine, version, litert, larq, lce, monkeypatch):
    assert ("ai-edge-litert" in installed("options", "install_requires", system, machine, version)) == litert
    train = installed("options.extras_require", "train", system, machine, version)
    assert (bool(train), "larq" in train, "larq-compute-engine" in train) == (larq, larq, lce)

    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", tuple(map(int, version.split("."))))
        patch.setattr(platform, "machine", lambda: machine)
        reason = extras.why_no_larq()
    assert (reason is None) == larq


@pytest.mark.parametrize("name", ["1-hd.bit", "1-binary-mlp.bit"])
def test_one_bit_models_answer_without_litert(name):
    assert python(WITHOUT_LITERT, "predict", RELEASED / name, "fan on").stdout.startswith("fan_on\t")


@pytest.mark.parametrize(
    "arguments",
    [
        ["predict", RELEASED / "1-hd.tflite", "fan on"],
        ["predict", RELEASED / "1-text-lenet.bit", "fan on"],
        ["export", RELEASED / "1-binary-mlp.bit", "--to", "tflite", "-o", "home.tflite"],
        ["export", RELEASED / "1-hd.bit", "--to", "mediapipe", "-o", "home.tflite"],
    ],
)
def test_what_needs_litert_says_so_in_one_line(arguments, tmp_path):
    (line,) = python(WITHOUT_LITERT, *arguments, cwd=tmp_path, check=False).stderr.splitlines()
    assert line.endswith("pip install ai-edge-litert")
