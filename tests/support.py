"""What tests share, besides fixtures."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

import pytest

from bitintent import BitintentError
from bitintent.core.hub import fetch
from bitintent.core.predictor import to_utf8
from bitintent.data.examples import read_examples
from bitintent.loading.kinds import KINDS

ROOT = Path(__file__).parents[1]
HOME_TRAIN = ROOT / "examples/smart_home/train.csv"
HOME_TEST = ROOT / "examples/smart_home/test.csv"
TINY = "google/bert_uncased_L-2_H-128_A-2"
NETWORKS = [name for name, kind in KINDS.items() if kind.family == "lenet"]

# Several scripts, and labels that programs like to mistake for something else.
MIXED = [
    ("電気をつけて", "zebra"),
    ("電気をつけてください", "zebra"),
    ("включи свет", "zebra"),
    ("👍", "10"),
    ("👍 👍 yes", "10"),
    ("불 꺼 줘", "10"),
    ("काम", "2"),
    ("मुझे काम चाहिए", "2"),
    ("เปิดไฟหน่อย", "2"),
    ("कम", "None"),
    ("आवाज़ कम करो", "None"),
    ("أطفئ الضوء", "None"),
    ("Straße schließen", 'say "hi" \\ */ <b>é</b> ${x} %s ??/'),
    ("οδός κλειστή", 'say "hi" \\ */ <b>é</b> ${x} %s ??/'),
]


def need(present, what):
    """Skip a test whose tool or data is missing, unless this is CI, where that is a failure."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return present


def need_module(name):
    need(find_spec(name), f"the Python package {name}")


def need_program(name):
    return need(shutil.which(name), f"the program {name}")


def public_data(relative):
    path = Path(os.environ.get("BITINTENT_DATA", os.devnull), relative)
    need(path.exists(), f"{relative} in the folder that BITINTENT_DATA names")
    return path


def texts_of(data):
    return [example.text for example in read_examples(data)]


def run(*command, stdin=b"", check=True, **options):
    """Run a program. Its output comes back as text."""
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, check=False, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode(errors="replace")
    assert not check or done.returncode == 0, done.stderr + done.stdout
    return done


def cli(*arguments, **options):
    return run(sys.executable, "-m", "bitintent", *arguments, **options)


def python(code, *arguments, **options):
    return run(sys.executable, "-c", code, *arguments, **options)


def refusal(*arguments, **options):
    """The one line with which a command fails."""
    done = cli(*arguments, check=False, **options)
    assert done.returncode == 1, done.stderr
    (line,) = (line for line in done.stderr.splitlines() if line.strip() and "step/s]" not in line)  # no progress bars
    return line


def need_pretrained(model, name):
    try:
        fetch(model, name, cure="skip this test")
    except BitintentError as error:
        need(False, f"a pretrained model: {error}")


def need_tokenizer(name):
    if name != "semhash":
        need_module("spacy")
    if name == "wordpiece":
        need_pretrained("google-bert/bert-base-cased", "tokenizer.json")


def tool(relative):
    """A part of the folder that `.ci/tools` fills."""
    path = Path(os.environ.get("BITINTENT_TOOLS", os.devnull), relative)
    need(path.exists(), f"{relative} in the folder that BITINTENT_TOOLS names, from .ci/tools")
    return path


def arm_python(arch):
    """The command for Python in an emulated userland, arm64 or armhf."""
    root = tool(arch)
    qemu, cpu = {"arm64": ("qemu-aarch64-static", "cortex-a53"), "armhf": ("qemu-arm-static", "cortex-a7")}[arch]
    libraries = ":".join(str(path) for name in ("blas", "lapack") for path in root.glob(f"usr/lib/*/{name}"))
    environment = ("-E", f"PYTHONPATH={root / 'site'}", "-E", f"LD_LIBRARY_PATH={libraries}")
    return [need_program(qemu), "-cpu", cpu, "-L", root, *environment, root / "usr/bin/python3.11"]


def hex_lines(texts):
    return "".join(f"{to_utf8(text).hex()}\n" for text in texts).encode()


def intents_of(model, texts):
    return [answer.intent for answer in model.predict_many(texts)]


@contextmanager
def serving(folder):
    """An HTTP server on loopback. Gives its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def in_browser(url, script, given=None, screenshot=""):
    """Open a page in Chromium, and give what an async JavaScript function of `page` and `given` returns."""
    job = {
        "url": url,
        "script": script,
        "given": given,
        "screenshot": str(screenshot),
        "chromium": need_program("chromium"),
    }
    environment = os.environ | {"NODE_PATH": str(tool("node_modules"))}
    return json.loads(
        run(need_program("node"), ROOT / "tests/browse.cjs", stdin=json.dumps(job).encode(), env=environment).stdout
    )
