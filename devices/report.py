"""Measurements as a terminal's table, JSON, CSV, a plot, or one self-contained page."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import asdict
from html import escape
from pathlib import Path
from typing import Any

from bitintent.cli import display
from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.core.files import StrPath, check_output, write_file
from bitintent.core.sizes import show_size
from bitintent.devices.measurement import Measurement
from bitintent.export.templates import fill

Measurements = Sequence[Measurement]


def check_report(path: StrPath, *inputs: object) -> None:
    """Refuse, before the long work, a report that could not be written."""
    check_output(path, *inputs)
    if Path(path).suffix.lower() not in _WRITERS:
        raise BitintentError(f"cannot write {path}: a report's name ends in {', '.join(_WRITERS)}")
    if Path(path).suffix.lower() in (".html", ".svg"):
        require("peers", "a plot", only="matplotlib")


def write_report(measurements: Measurements, path: StrPath) -> None:
    """The suffix chooses the format."""
    check_report(path)
    write_file(path, _WRITERS[Path(path).suffix.lower()](measurements).encode(errors="replace"))


def as_table(measurements: Measurements) -> str:
    columns = _columns(measurements)
    return display.table(list(columns), zip(*columns.values(), strict=True), names=2)


def _columns(measurements: Measurements) -> dict[str, list[str | None]]:
    """Those in which any cell has something."""
    makers: dict[str, tuple[Callable[[Measurement], Any], Callable[[Any], str]]] = {
        "artifact": (lambda each: each.artifact, str),
        "device": (lambda each: each.device, str),
        "accuracy": (lambda each: each.accuracy, "{:.2%}".format),
        "macro F1": (lambda each: each.macro_f1, "{:.4f}".format),
        "p50 µs": (lambda each: each.latency_us.p50, _figure),
        "p90 µs": (lambda each: each.latency_us.p90, _figure),
        "p99 µs": (lambda each: each.latency_us.p99, _figure),
        "mean µs": (lambda each: None if each.latency_us.p50 else each.latency_us.mean, _figure),
        "cold µs": (lambda each: each.latency_us.cold, _figure),
        "batch µs": (lambda each: 1e6 / rate if (rate := each.per_second.get("1")) else None, _figure),
        "instructions": (lambda each: each.instructions, str),
        "start ms": (lambda each: each.start_ms, _figure),
        "memory": (lambda each: each.peak_rss_bytes, show_size),
        "size": (lambda each: each.size_bytes, show_size),
        "training s": (lambda each: each.train_seconds, "{:.1f}".format),
        "notes": (_notes, str),
    }
    columns = {
        name: [None if (value := get(each)) is None else show(value) for each in measurements]
        for name, (get, show) in makers.items()
    }
    return {name: cells for name, cells in columns.items() if any(cells)}


def _figure(value: float) -> str:
    return f"{value:.2f}" if value < 10 else f"{value:.1f}" if value < 100 else f"{value:.0f}"


def _notes(each: Measurement) -> str | None:
    notes = (
        ["emulated"] * each.emulated + each.flags + ["not measured"] * (each.error is not None or each.runtime is None)
    )
    if each.agreement is not None and each.agreement < 1:
        notes.append(f"{each.agreement:.2%} agree")
    return ", ".join(map(str, notes)) or None


def _as_csv(measurements: Measurements) -> str:
    rows = []
    for each in measurements:
        row: dict[str, Any] = {}
        for key, value in asdict(each).items():
            row |= (
                {f"{key}.{inner}": part for inner, part in value.items()} if isinstance(value, dict) else {key: value}
            )
        # A spreadsheet would run text that opens as a formula does.
        rows.append({_as_text(key): _as_text(value) for key, value in row.items()})
    writer = csv.DictWriter(text := io.StringIO(), list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def _as_svg(measurements: Measurements) -> str:
    from bitintent.devices.plotting import plot

    return plot(measurements)


def _as_html(measurements: Measurements) -> str:
    columns = _columns(measurements)
    confusions = [(each.artifact, each.device, *confusion) for each in measurements for confusion in each.confusions]
    devices = [
        (each.artifact, each.device, each.runtime or each.error, *map(_listed, (each.facts, each.before, each.after)))
        for each in measurements
    ]
    return fill(
        "devices",
        "report.html",
        plot=_as_svg(measurements),
        results=_html_table(list(columns), list(zip(*columns.values(), strict=True))),
        confusions=_html_table(["artifact", "device", "intent", "mistaken for", "times"], confusions),
        devices=_html_table(["artifact", "device", "runtime", "machine", "before", "after"], devices),
    )


def _listed(facts: dict[str, str]) -> str:
    return ", ".join(f"{key}: {value}" for key, value in facts.items())


def _html_table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        return (
            "<tr>"
            + "".join(f"<{tag}>{escape('-' if cell in (None, '') else str(cell))}</{tag}>" for cell in cells)
            + "</tr>\n"
        )

    return f"<table>{line('th', headers)}{''.join(line('td', row) for row in rows)}</table>" if rows else "<p>None.</p>"


_WRITERS: dict[str, Callable[[Measurements], str]] = {
    ".html": _as_html,
    ".json": display.as_json,
    ".csv": _as_csv,
    ".svg": _as_svg,
}
