"""Feature selection: Weka's three filters for an ordinary class, computed in Python."""

from wekalr.selection.filters import cfs, info_gain, relieff

__all__ = ["cfs", "info_gain", "relieff"]
