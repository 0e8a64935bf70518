"""Installs bitintent into .venv, then trains, exports and measures models of smart-home commands."""

import os
import subprocess
import sys
import venv
from pathlib import Path

SCRIPTS = Path(".venv", "Scripts" if os.name == "nt" else "bin")
TRAIN = "examples/smart_home/train.csv"
TEST = "examples/smart_home/test.csv"

# Run inside .venv, this prints nothing, or why a part is missing there.
WHY_MISSING = """
from bitintent.core import extras
try:
    extras.{}
except extras.BitintentError as error:
    print(error)
"""


def main() -> None:
    os.chdir(Path(__file__).parent)
    install()

    bitintent("train", TRAIN, "-o", "home.bit")
    bitintent("predict", "home.bit", "switch the lamp off", "will it rain tonight", "who wrote Hamlet")
    bitintent("parse", "home.bit", "dim the hall to forty percent and lock up", "don't lock the door")
    bitintent("evaluate", "home.bit", TEST)
    models = ["home.bit"]
    if is_installed("require_litert()"):
        bitintent("export", "home.bit", "--to", "tflite", "-o", "home.tflite")
        models.append("home.tflite")

    if is_installed("require('train', 'training a binary network')"):
        bitintent("train", TRAIN, "--model", "binary-lenet", "-o", "binary.bit")
        models.append("binary.bit")
        if is_installed("require_lce()"):
            bitintent("export", "binary.bit", "--to", "lce", "-o", "binary-lce.tflite")
            models.append("binary-lce.tflite")
    bitintent("bench", *models, "--data", TEST)


def install() -> None:
    if not any(SCRIPTS.glob("pip*")):
        venv.create(".venv", with_pip=True, symlinks=os.name != "nt")
    print("Installing into .venv. With Larq, which needs TensorFlow, that takes a few minutes.", flush=True)
    python("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", ".[train,dev]")


def is_installed(requirement: str) -> bool:
    """Whether a call of `bitintent.core.extras` passes. If not, one line says why."""
    command = [SCRIPTS / "python", "-c", WHY_MISSING.format(requirement)]
    if reason := subprocess.check_output(command, text=True).strip():
        print(f"\nSkipped: {reason}", flush=True)
    return not reason


def bitintent(*arguments: str) -> None:
    print(f"\n$ bitintent {subprocess.list2cmdline(arguments)}", flush=True)
    python("-m", "bitintent", *arguments)


def python(*arguments: str) -> None:
    """Run .venv's Python. If it fails it has said why, so this just stops."""
    if status := subprocess.call([SCRIPTS / "python", *arguments]):
        sys.exit(status)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("bitintent needs Python 3.11 or later.")
    main()
