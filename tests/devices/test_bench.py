import json

import bitintent
from bitintent.devices import bench, read_measurements
from bitintent.loading.card import read_export
from tests.support import HOME_TEST, cli, refusal


def test_both_files_are_measured(home, home_bit, home_tflite):
    results = json.loads(cli("bench", home_bit, home_tflite, "--data", HOME_TEST, "--json").stdout)
    for result, path in zip(results, (home_bit, home_tflite), strict=True):
        assert (result["artifact"], result["device"], result["emulated"]) == (str(path), "local", False)
        assert result["macro_f1"] == bitintent.evaluate(home, HOME_TEST).macro_f1
        assert result["size_bytes"] == path.stat().st_size
        assert 0 < result["latency_us"]["p50"] <= result["latency_us"]["p90"] <= result["latency_us"]["p99"]


def test_memory_is_the_fresh_process_own_and_f1_needs_data(home_bit):
    (result,) = bench([home_bit])  # from a process that holds TensorFlow
    assert 5e6 < result.peak_rss_bytes < 60e6
    assert result.macro_f1 is None


def test_a_missing_artifact_is_named(tmp_path):
    assert "No such file" in refusal("bench", tmp_path / "gone.bit")


def test_a_strangers_file_is_timed_without_f1_and_a_budget_sets_the_status(home_tflite, tmp_path):
    flatbuffer = read_export(home_tflite.read_bytes(), "home").flatbuffer
    (tmp_path / "other.tflite").write_bytes(flatbuffer.replace(b"text\0", b"data\0"))
    done = cli(
        "bench", tmp_path / "other.tflite", "--data", HOME_TEST, "--min-f1", 0.5, "-o", tmp_path / "a.json", check=False
    )
    (result,) = read_measurements(tmp_path / "a.json")
    assert result.macro_f1 is None and result.latency_us.p50 > 0
    assert done.returncode == 1 and "macro F1 is not measured" in done.stderr
