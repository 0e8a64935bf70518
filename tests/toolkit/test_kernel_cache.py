"""When cached machine code is used, and when it is compiled again."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from bitintent.jit import cpu, loader
from tests.support import ROOT, need_program, python, run

KERNEL = """
import os
from numba import cfunc
from toy.elsewhere import ANSWER

def entry_points():
    with open(os.environ["COMPILES"], "a") as log:
        log.write("x")
    return {"answer": cfunc("int32()", _nrt=False, error_model="numpy")(lambda: ANSWER)}
"""
ASK = """
import ctypes, sys
from bitintent.jit import loader
loader._SECONDS_BEFORE_NOTICE = 0.01
print(ctypes.CFUNCTYPE(ctypes.c_int32)(loader.entry_points("toy.kernel")["answer"])())
"""
PREDICT = "import sys, bitintent; print(bitintent.load(sys.argv[1]).predict('fan on').intent)"


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A folder with a kernel that returns a constant from another module, and counts its compilations."""
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/kernel.py").write_text(KERNEL)
    (tmp_path / "toy/elsewhere.py").write_text("ANSWER = 7")
    (tmp_path / "toy/unused.py").write_text("")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("BITINTENT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("COMPILES", str(tmp_path / "compiles"))
    return tmp_path


def compiles(toy):
    return len((toy / "compiles").read_text())


def test_only_a_change_to_an_imported_source_compiles_again(toy):
    assert python(ASK).stdout == "7\n"
    (toy / "toy/unused.py").write_text("CHANGED = True")
    assert (python(ASK).stdout, compiles(toy)) == ("7\n", 1)
    (toy / "toy/elsewhere.py").write_text("ANSWER = 1234")
    assert (python(ASK).stdout, compiles(toy)) == ("1234\n", 2)

    (cached,) = (toy / "cache").iterdir()
    sources = [path for path, _ in loader.Code.from_bytes(cached.read_bytes()).sources]
    for ending in ("numba/_version.py", "llvmlite/_version.py", "jit/compiler.py", "jit/optimizing.py"):
        assert any(path.endswith(ending) for path in sources)


def test_threads_and_processes_that_ask_at_once_share_one_compilation(toy, monkeypatch):
    monkeypatch.syspath_prepend(toy)
    with ThreadPoolExecutor(6) as pool:
        threads = [pool.submit(loader.compiled_code, "toy.kernel", "host", cpu.family()) for _ in range(3)]
        processes = [pool.submit(python, ASK) for _ in range(3)]
    assert [each.result().names for each in threads] == [["answer"]] * 3
    assert [(each.result().stdout, each.result().stderr) for each in processes] == [("7\n", "")] * 3
    assert compiles(toy) == 1


def test_a_slow_compilation_is_announced_once_on_a_terminal(toy):
    on_terminal = "import pty, sys; pty.spawn([sys.executable, '-c', sys.argv[1]])"
    assert python(on_terminal, ASK).stdout.splitlines() == [
        "Compiling for this CPU. Later runs start from the cache.",
        "7",
    ]
    assert python(on_terminal, ASK).stdout.splitlines() == ["7"]


@pytest.mark.slow
@pytest.mark.skipif(os.uname().machine != "x86_64", reason="emulates older x86 CPUs")
def test_a_warm_cache_serves_an_emulated_cpu_its_own_code(tmp_path, monkeypatch):
    monkeypatch.setenv("BITINTENT_CACHE", str(tmp_path))
    qemu = need_program("qemu-x86_64-static")
    valgrind = need_program("valgrind")
    for emulator in ([], [qemu, "-cpu", "Haswell"], [qemu, "-cpu", "Nehalem"], [valgrind, "--tool=none"]):
        assert run(*emulator, sys.executable, "-c", PREDICT, ROOT / "tests/released/1-hd.bit").stdout == "fan_on\n"
