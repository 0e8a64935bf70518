"""Runs a model's file on a device, and measures it."""

from typing import TYPE_CHECKING

from bitintent.lazy import lazy_names

if TYPE_CHECKING:
    from bitintent.devices.measurement import Measurement
    from bitintent.devices.measuring import bench

__all__ = ["Measurement", "bench"]
__getattr__ = lazy_names(__name__, {"Measurement": "measurement", "bench": "measuring"})
