"""Pictures of rankings and of what drives them. They need the extra `report`."""

from wekalr.plots.explaining import importance, preferences

__all__ = ["importance", "preferences"]
