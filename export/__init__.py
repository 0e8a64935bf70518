"""Writes a model in the forms that devices and apps run."""

from typing import TYPE_CHECKING

from bitintent.core.lazy import lazy_names

if TYPE_CHECKING:
    from bitintent.export.exporting import export_model

__all__ = ["export_model"]
__getattr__ = lazy_names(__name__, {"export_model": "exporting"})
