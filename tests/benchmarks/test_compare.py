import json

import pytest

from tests.support import HOME_TEST, HOME_TRAIN, cli, need_module


@pytest.mark.slow
def test_fasttext_is_trained_and_measured_beside_us():
    need_module("fasttext")
    results = json.loads(cli("compare", HOME_TRAIN, "--test", HOME_TEST, "--json").stdout)
    results = {result["artifact"]: result for result in results}
    assert {"hd", "hd-tflite", "fasttext", "fasttext-quantized"} <= set(results)
    assert min(result["accuracy"] for result in results.values()) > 0.6
    assert results["fasttext-quantized"]["size_bytes"] <= 10**6
