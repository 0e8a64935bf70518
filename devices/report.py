"""Measurements as a terminal's table, JSON, CSV, a plot, or one self-contained page."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bitintent.cli import display
from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath, check_output, write_file
from bitintent.devices import columns
from bitintent.devices.budgets import Budgets
from bitintent.devices.measurement import Measurement
from bitintent.devices.page import as_page
from bitintent.devices.plotting import make_plots
from bitintent.evaluation.report.plots import as_picture
from bitintent.evaluation.spreadsheets import as_csv

Measurements = Sequence[Measurement]

_WRITERS: dict[str, Callable[[Measurements, Budgets | None], str]] = {
    ".html": as_page,
    ".json": lambda measurements, _: display.as_json(measurements),
    ".csv": lambda measurements, _: as_csv(_flat_rows(measurements)),
    ".svg": lambda measurements, _: as_picture(make_plots(measurements)),
}


def check_report(path: StrPath, *inputs: object) -> None:
    """Refuse, before the long work, a report that could not be written."""
    check_output(path, *inputs)
    if Path(path).suffix.lower() not in _WRITERS:
        raise BitintentError(f"cannot write {path}: a report's name ends in {', '.join(_WRITERS)}")


def write_report(measurements: Measurements, path: StrPath, budgets: Budgets | None = None) -> None:
    """Write measurements to a file.

    Args:
        measurements: What `bench`, `compare` or `read_measurements` gave.
        path: Its ending chooses the format: `.html`, `.json`, `.csv` or `.svg`.
        budgets: A page opens by saying which models meet these.

    Example:
        >>> write_report(bench(["home.bit"], "test.csv"), "report.html", Budgets(min_f1=0.9))
    """
    check_report(path)
    write = _WRITERS[Path(path).suffix.lower()]
    write_file(path, write(measurements, budgets).encode(errors="replace"))


def as_table(measurements: Measurements) -> str:
    shown = columns.filled([*columns.QUALITY, *columns.COSTS], measurements)
    rows = [[each.artifact, each.device, *(column.cell(each) for column in shown)] for each in measurements]
    return display.table(["artifact", "device", *(column.name for column in shown)], rows, names=2)


def _flat_rows(measurements: Measurements) -> list[list[Any]]:
    """A header, and a row for each measurement. A field that is a mapping gives a column for each of its keys."""
    records = []
    for each in measurements:
        record: dict[str, Any] = {}
        for key, value in asdict(each).items():
            if isinstance(value, dict):
                record |= {f"{key}.{inner}": part for inner, part in value.items()}
            else:
                record[key] = value
        records.append(record)
    header = list(dict.fromkeys(key for record in records for key in record))
    return [header, *([record.get(key) for key in header] for record in records)]
