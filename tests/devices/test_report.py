import csv
import json

import pytest

from bitintent import BitintentError
from bitintent.devices import Budgets, Measurement, read_measurements, write_report
from bitintent.devices.measurement import Latency
from bitintent.devices.transports.finding import find_device
from tests.support import in_browser, need_module

NASTY = "=<script>alert(1)</script> $x$"
RESULTS = [
    Measurement("hd", "local", 10**6, 0.93, 0.93, latency_us=Latency(0.5), peak_rss_bytes=2 * 10**7, runtime="a"),
    Measurement(NASTY, "pi", 10**8, 0.9, 0.9, confusions=[(NASTY, None, 2)], latency_us=Latency(3000), runtime="b"),
    Measurement("hd", "qemu:cortex-a53", 10**6, 0.93, 0.93, instructions=9000, emulated=True, runtime="c"),
]


def test_the_pareto_front():
    need_module("matplotlib")
    from bitintent.devices.plotting import pareto_front

    assert pareto_front([(2, 0.8), (1, 0.7), (1, 0.9), (5, 0.9), (9, 0.95)]) == [(1, 0.9), (9, 0.95)]


def test_saved_results_come_back_and_a_spreadsheet_gets_no_formula(tmp_path):
    for name in ("a.json", "a.csv"):
        write_report(RESULTS, tmp_path / name)
    assert [each.latency_us for each in read_measurements(tmp_path / "a.json")] == [each.latency_us for each in RESULTS]
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert (rows[1]["artifact"], rows[1]["latency_us.p50"]) == (f"'{NASTY}", "3000")
    for damage, message in (
        ({"version": 99}, "newer"),
        ({"macro_f1": "high"}, "not a number"),
        ({"latency_us": 3}, "damaged"),
    ):
        (tmp_path / "b.json").write_text(json.dumps([json.loads((tmp_path / "a.json").read_text())[0] | damage]))
        with pytest.raises(BitintentError, match=message):
            read_measurements(tmp_path / "b.json")


@pytest.mark.slow
def test_the_page_stands_alone_and_keeps_names_as_text(tmp_path):
    write_report(RESULTS, tmp_path / "report.html")
    script = """async (page) => [await page.locator("script, link, img").count(), await page.textContent("svg"),
        await page.locator("#results td:first-child").allTextContents()]"""
    outside, plot, names = in_browser((tmp_path / "report.html").as_uri(), script)
    assert (outside, names) == (0, ["hd", NASTY, "hd"])
    assert "Pareto front" in plot and NASTY in plot


def test_budgets():
    assert Budgets(0.9, "0.001ms", "30MB").broken(RESULTS[:1]) == []
    assert Budgets(min_f1=0.92).broken(RESULTS) == [f"{NASTY} on pi: macro F1 is 0.9, and the limit is 0.92"]
    assert [line.rpartition(": ")[2] for line in Budgets(max_latency="2ms").broken(RESULTS)] == [
        "latency in µs is 3000, and the limit is 2000",
        "latency in µs is not measured, and the limit is 2000",
    ]


@pytest.mark.parametrize(
    ("before", "after", "flags"),
    [("0x50000", "0x50000", []), ("0x0", "0x40000", ["throttled"]), ("50005", "50005", ["throttled"])],
)
def test_throttling_during_a_run_is_flagged(before, after, flags):
    known = {
        "artifact": "a",
        "device": "pi",
        "emulated": False,
        "before": {"throttled": before},
        "after": {"throttled": after},
    }
    assert Measurement.of({"answers": [], "mean_us": 1, "runtime": ""}, (), (), **known).flags == flags


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ftp://pi", "is no device"),
        ("ssh://pi:secret@host", "no password"),
        ("ssh://pi:x", "not an address"),
        ("attic", "not in"),
        ("odd", "cannot have colour"),
    ],
)
def test_a_wrong_device_is_named(tmp_path, name, message):
    (tmp_path / "devices.toml").write_text('[odd]\naddress = "local"\ncolour = "red"\n')
    with pytest.raises(BitintentError, match=message):
        find_device(name, tmp_path / "devices.toml", {})
