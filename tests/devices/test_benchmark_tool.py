import sys
from pathlib import Path

import pytest

import bitintent
from bitintent import BitintentError
from bitintent.data.examples import read_examples
from bitintent.devices import bench
from bitintent.devices.benchmark_tool import mean_microseconds
from bitintent.devices.installing import Python, for_32_bits
from bitintent.devices.runtimes import ONNX, TFLITE
from tests.support import HOME_TEST, ROOT, need_module, tool

RUNS = "count=9 first=90 curr=40 min=40 max=90 avg=52.5 std=9\ncount=50 first=4 curr=4 min=4 max=5 avg=4.25 std=1\n"


@pytest.mark.parametrize(
    ("printed", "mean"),
    [
        ("Inference timings in us: Init: 5, Warmup (avg): 9, Inference (avg): 1.5e+06", 1.5e6),
        ("Warmup (avg):         98.76 ms (5 runs)\nInference (avg):      85.25 ms (50 runs)", 85250),
        (RUNS + "Inference (avg):      0.00 ms (50 runs)", 4.25),
    ],
)
def test_both_tools_summaries_are_read_in_their_own_units(printed, mean):
    assert mean_microseconds(printed, "benchmark_model") == mean


def test_a_32_bit_board_gets_the_wheels_that_exist_or_a_cure():
    assert for_32_bits(TFLITE.wheels, Python("", "3.11", "2.36", ["numpy"])) == ["--no-deps", "tflite-runtime"]
    assert for_32_bits(ONNX.wheels, Python("", "3.13", "2.41", ["onnxruntime"])) == ["--no-deps", "tokenizers<1"]
    with pytest.raises(BitintentError, match=r"Python 3.13 on 32-bit ARM: measure the .bit model"):
        for_32_bits(TFLITE.wheels, Python("", "3.13", "2.41", ["numpy"]))


@pytest.mark.slow
def test_the_tool_gets_real_sentences_and_gives_f1(board, home_tflite, tmp_path):
    need_module("larq_compute_engine")
    stand_in = Path(__file__).with_name("benchmark_model.py")
    (tmp_path / "tool").write_text(f'#!/bin/sh\nexec {sys.executable} {stand_in} "$@"\n')
    examples = read_examples(HOME_TEST)[::15]
    files = [home_tflite, ROOT / "tests/released/1-binary-mlp.lce"]
    pi = board()
    settings = {"ssh_options": pi.options, "python": "no-python", "benchmark_tool": str(tmp_path / "tool")}
    for path, result in zip(files, bench(files, examples, devices=[pi.address], **settings), strict=True):
        assert (result.error, result.agreement, result.latency_us.mean) == (None, 1, 41.5)
        assert result.macro_f1 == bitintent.evaluate(path, examples).macro_f1


@pytest.mark.slow
def test_a_failing_tool_is_quoted(board, home_tflite, tmp_path):
    script = "#!/bin/sh\necho INFO: STARTING\necho 'ERROR: unresolved custom op' >&2\necho ERROR: failed\nexit 1\n"
    (tmp_path / "tool").write_text(script)
    pi = board()
    settings = {"devices": [pi.address], "ssh_options": pi.options, "python": "no-python"}
    (failed,) = bench([home_tflite], benchmark_tool=str(tmp_path / "tool"), **settings)
    assert failed.error.endswith("status 1: ERROR: unresolved custom op")
    (foreign,) = bench([home_tflite], benchmark_tool=str(tool("arm64/bin/tar")), **settings)
    assert "for another CPU" in foreign.error
