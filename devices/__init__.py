"""Runs a model's file on a device, and measures it."""

from typing import TYPE_CHECKING

from bitintent.core.lazy import lazy_names

if TYPE_CHECKING:
    from bitintent.devices.budgets import Budgets
    from bitintent.devices.measurement import Measurement, read_measurements
    from bitintent.devices.measuring import bench
    from bitintent.devices.report import write_report

__all__ = ["Budgets", "Measurement", "bench", "read_measurements", "write_report"]
__getattr__ = lazy_names(
    __name__,
    {
        "Budgets": "budgets",
        "Measurement": "measurement",
        "bench": "measuring",
        "read_measurements": "measurement",
        "write_report": "report",
    },
)
