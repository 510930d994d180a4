"""Pictures of rankings, of what drives them, and of Weka's models.

They need the extra `report`.
"""

from wekalr.plots.abstaining import abstention
from wekalr.plots.class_curves import precision_recall, roc
from wekalr.plots.explaining import importance, preferences
from wekalr.plots.trees import tree

__all__ = ["abstention", "importance", "precision_recall", "preferences", "roc", "tree"]
