"""Pictures of rankings, of what drives them, and of Weka's models.

They need the extra `report`.
"""

from wekalr.plots.explaining import importance, preferences
from wekalr.plots.roc_curves import roc
from wekalr.plots.trees import tree

__all__ = ["importance", "preferences", "roc", "tree"]
