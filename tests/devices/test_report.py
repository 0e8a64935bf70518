import csv
import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from bitintent import BitintentError
from bitintent.devices import Budgets, Measurement, read_measurements, write_report
from bitintent.devices.columns import show_bytes, show_time
from bitintent.devices.measurement import Latency
from bitintent.devices.page import verdict
from bitintent.devices.plotting import pareto_front
from bitintent.devices.transports.finding import find_device
from tests.support import in_browser

NASTY = "=<script>alert(1)</script> $x$"
RESULTS = [
    Measurement("hd", "local", 10**6, 0.93, 0.93, latency_us=Latency(0.5), peak_rss_bytes=2 * 10**7, runtime="a"),
    Measurement(NASTY, "pi", 10**8, 0.9, 0.9, confusions=[(NASTY, None, 2)], latency_us=Latency(3000), runtime="b"),
    Measurement("hd", "qemu:cortex-a53", 10**6, 0.93, 0.93, instructions=9000, emulated=True, runtime="c"),
]


def test_the_pareto_front():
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


def test_figures_have_the_digits_that_repeat():
    assert list(map(show_bytes, (64_020_000, 1_234_567, 487_300, 10**6))) == ["64 MB", "1.2 MB", "487 KB", "1 MB"]
    assert list(map(show_time, (0.523, 52.3, 999.7, 3140, 2.5e6))) == ["0.52 µs", "52 µs", "1 ms", "3.1 ms", "2.5 s"]


def test_the_verdict_names_what_meets_the_budgets_or_else_what_is_best():
    small, large = replace(RESULTS[0], examples=200), replace(RESULTS[1], artifact="big", device="local", macro_f1=0.96)
    assert verdict([small, large], Budgets(min_f1=0.95)) == "big meets the budgets, and the other one does not."
    assert verdict([small, large], Budgets(min_f1=0.5)) == "hd and big meet the budgets."
    assert verdict([small, large], Budgets(0.95, "1ms")) == "No model meets the budgets."
    assert verdict([small, large], None) == (
        "big has the best macro F1 (96.0%); hd is the fastest (0.5 µs) and is the smallest (1 MB)."
    )
    assert verdict([small], None) == "hd has a macro F1 of 93%, answers in 0.5 µs and takes 1 MB."


@pytest.mark.parametrize("results", [[], [Measurement("a", "pi", error="no answer")], RESULTS[2:], RESULTS])
def test_a_page_and_a_picture_are_written_whatever_was_measured(tmp_path, results):
    write_report(results, tmp_path / "a.html", Budgets())
    write_report(results, tmp_path / "a.svg")
    assert "budgets" not in (tmp_path / "a.html").read_text()
    names = {element.text for element in ElementTree.parse(tmp_path / "a.svg").iter()}
    assert all(each.artifact in names for each in results if each.macro_f1)


@pytest.mark.slow
def test_the_page_stands_alone_and_keeps_names_as_text(tmp_path):
    results = [replace(each, description=NASTY, data_name=NASTY, examples=100) for each in RESULTS]
    write_report(results, tmp_path / "report.html", Budgets(max_latency="1ms"))
    script = """async (page) => {
        await page.setViewportSize({ width: 360, height: 700 });
        return [await page.locator("script, link, img").count(), await page.textContent("svg"),
            await page.textContent("h1"), await page.locator("#quality tbody tr").nth(1).innerText(),
            await page.evaluate(() => document.documentElement.scrollWidth)];
    }"""
    outside, plot, heading, row, width = in_browser((tmp_path / "report.html").as_uri(), script)
    assert (outside, heading, width) == (0, "hd on local meets the budgets, and the other 2 do not.", 360)
    assert "Pareto front" in plot and NASTY in plot
    assert row.startswith(NASTY) and "83% to 94%" in row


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
