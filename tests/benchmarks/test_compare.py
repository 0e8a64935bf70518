import json

import pytest

from tests.support import HOME_TEST, HOME_TRAIN, TINY, cli, need_module


@pytest.mark.slow
def test_the_peers_are_trained_and_measured_beside_us(tmp_path):
    for module in ("fasttext", "model2vec", "torch"):
        need_module(module)
    arguments = ("compare", HOME_TRAIN, "--test", HOME_TEST, "--transformer", TINY, "-o", tmp_path / "report.html")
    results = {result["artifact"]: result for result in json.loads(cli(*arguments, "--json").stdout)}
    on_gpu = results.pop("transformer-gpu")
    assert (on_gpu["runtime"] is None) == ("not measured" in (tmp_path / "report.html").read_text())
    assert len(results) == 8 and min(result["accuracy"] for result in results.values()) > 0.6
    assert results["fasttext-quantized"]["size_bytes"] <= 10**6
