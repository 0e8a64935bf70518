"""Runs the commands and snippets that the docs show. Those that need a board or a corpus are marked `text`."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, arm_python, need_module, need_program, run

pytestmark = pytest.mark.slow
PAGES = sorted([ROOT / "README.md", ROOT / "examples/README.md", *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def run_page(home_bit, tmp_path):
    need_module("ziglang")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(home_bit, tmp_path)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def run_blocks(page):
        for language, code in BLOCK.findall(page.read_text()):
            run(*(("sh", "-ec") if language == "sh" else (sys.executable, "-c")), code, cwd=tmp_path, env=environment)
        return tmp_path

    return run_blocks


@pytest.mark.parametrize("page", [page for page in PAGES if page.parent.name != "examples"], ids=lambda page: page.name)
def test_a_pages_blocks_run_and_its_links_lead_somewhere(run_page, page):
    run_page(page)
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())  # a slot is marked as a link is
    links = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_examples_build_and_answer(run_page):
    need_program("arm-none-eabi-gcc")
    folder = run_page(ROOT / "examples/README.md")
    shutil.copy(folder / "examples/python/with_library.py", folder / "build/pi")
    for command in (
        [need_program("qemu-aarch64-static"), "build/pi/ask"],
        [*arm_python("arm64"), "build/pi/with_library.py"],
        [*arm_python("armhf"), "examples/python/with_tflite_runtime.py", "build/home.tflite"],
    ):
        assert run(*command, stdin=b"fan on\nqwzzkx plrt\n", cwd=folder).stdout.split()[::2] == ["fan_on", "(none)"]
